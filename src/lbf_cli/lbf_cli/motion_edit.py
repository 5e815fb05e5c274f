"""Edit a skill's keyframes in the browser."""

from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from lbf_cli.skill_file import find_skill
from lbf_common.errors import InputError
from lbf_common.files import check_output, write_atomic
from lbf_common.interrupts import stop_requests

if TYPE_CHECKING:
    from lbf_motion.editor.editing import Editing

NEW_SKILL = b"""version: 1
kind: manual
start: standing
end: standing

keyframes:
  - {time: 0.0, name: rest, pose: standing}
  - {time: 1.0, pose: standing, feet: {}}
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="NAME.yaml; it is made if it is new"
    )
    text = "begin the new file as a copy of this shipped skill, or this file"
    parser.add_argument("--like", metavar="SKILL", help=text)


def run(args: Namespace) -> int:
    from lbf_skills.catalogue import SUFFIXES

    path = args.file.expanduser()
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: expected NAME.yaml; for a shipped skill, add --like SKILL")
    if args.like and path.exists():
        raise InputError(f"{path}: exists already; leave out --like, or choose another name")

    from lbf_motion.editor.app import Editor

    with (
        closing(_open(path, args.like)) as editing,
        stop_requests() as stops,
        closing(Editor(editing)) as editor,
    ):
        print(f"Editing {path} at {editor.scene.server.url}; Ctrl-C ends it.", flush=True)
        while not stops:
            editor.step()
    if editing.unsaved:
        print(f"Unsaved changes are kept, and come back when you edit {path} again.")
    return 0


def _open(path: Path, like: str | None) -> "Editing":
    """A new file that cannot be edited is not left behind."""
    from lbf_motion.editor.editing import Editing

    content = _copy_of(like) if like else NEW_SKILL
    check_output(path)
    with ExitStack() as on_failure:
        if not path.exists():
            write_atomic(path, content)
            on_failure.callback(path.resolve().unlink)
        editing = Editing(path, find_skill(str(path))[1])
        on_failure.pop_all()
    return editing


def _copy_of(like: str) -> bytes:
    from lbf_motion.editor.editing import check_editable
    from lbf_skills.catalogue import load_catalogue

    name, skill = find_skill(like)
    check_editable(like, skill)
    return (load_catalogue().files[name] if name == like else Path(like).expanduser()).read_bytes()
