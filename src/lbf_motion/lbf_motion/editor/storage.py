"""A skill's file while it is edited: its lock, its hidden draft, and copies of what would be lost.

A draft's name holds a digest of the file that it was made from. Times cannot tell that: a checkout
or a copy changes them at will.
"""

import fcntl
import os
import re
from hashlib import sha256
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.files import write_atomic, writing


class Storage:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.saved = self.path.read_bytes()  # as we last read or wrote it
        self._lock = _lock(self._hidden("lock"), path)

    def close(self) -> None:
        self._hidden("lock").unlink(missing_ok=True)
        os.close(self._lock)

    @property
    def draft(self) -> Path:
        """Of the file as it is saved."""
        return self._hidden(f"{_digest(self.saved)}.draft")

    def drafts(self) -> list[Path]:
        """Of the file as it is or was, the latest last."""
        name = re.compile(re.escape(f".{self.path.name}.") + r"(\w+\.)?draft")
        found = (file for file in self.path.parent.iterdir() if name.fullmatch(file.name))
        return sorted(found, key=lambda file: file.stat().st_mtime)

    def set_aside(self, draft: Path) -> Path:
        """Give a draft a name that the user can see, and that no later draft will take."""
        with writing(draft):
            return draft.replace(self._beside("unsaved", draft.read_bytes()))

    def keep_draft(self, content: bytes, outdated: bool) -> None:
        """`outdated` if `content` was made from another file than the saved one."""
        draft = self._hidden("draft") if outdated else self.draft
        if unsaved := content != self.saved:
            write_atomic(draft, content)
        for other in self.drafts():
            if not (unsaved and other == draft):
                other.unlink()

    def save(self, content: bytes, outdated: bool) -> Path | None:
        """If the file holds changes that `content` lacks, they are kept in the copy returned."""
        there, copy = self.path.read_bytes() if self.path.exists() else b"", None
        if there and content == self.saved:
            return None
        if there and there != content and (outdated or there != self.saved):
            write_atomic(copy := self._beside("replaced", there), there)
        try:
            write_atomic(self.path, content)
        except InputError:
            if copy:
                copy.unlink()
            raise
        self.saved = content
        return copy

    def _hidden(self, ending: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{ending}")

    def _beside(self, label: str, content: bytes) -> Path:
        return self.path.with_name(f"{self.path.name}.{label}-{_digest(content)}")


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:8]


def _lock(path: Path, edited: Path) -> int:
    """A file of its own, since saving replaces the skill's. The lock ends with the process."""
    with writing(edited):
        descriptor = os.open(path, os.O_CREAT | os.O_RDONLY, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise InputError(f"{edited}: is open in another editor; use that one, or end it") from None
    if os.fstat(descriptor).st_nlink:
        return descriptor
    os.close(descriptor)  # the editor that held it has just ended, and removed it
    return _lock(path, edited)
