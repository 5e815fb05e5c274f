"""A skill being edited: its keyframes, their history, and the draft that outlives a crash.

Keyframes are written as changes to one another. An edit still moves no other pose, except those
that are `like` it or `mirror` it: any that would move is spelt out anew.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lbf_common.errors import InputError
from lbf_common.files import read_yaml, validate, write_atomic, write_keeping_old
from lbf_motion.editor.document import Document, Item
from lbf_motion.editor.moves import Moves
from lbf_motion.editor.spelling import spell
from lbf_motion.ik import Solver
from lbf_motion.posing import Posed, Poser
from lbf_motion.staging import stage
from lbf_skills.keyframes import Interpolation
from lbf_skills.skill import Skill

NEW_GAP = 0.5  # s before a new keyframe
SAME = np.r_[[5e-4] * 3, [1e-3] * 4, [4e-3] * 30]  # of qpos


class Version(NamedTuple):
    document: Document
    skill: Skill
    poses: tuple[Posed, ...]
    selected: int = 0


class Editing:
    def __init__(self, path: Path, skill: Skill) -> None:
        if skill.turn:
            raise InputError(f"{path}: a `turn` has no keyframes; edit those of {skill.turn.gait}")
        self.path, self.solver, self._skill = path.resolve(), Solver(), skill
        self.draft = self.path.with_name(f".{self.path.name}.draft")
        self.moves, self._poser = Moves(stage(skill), self.solver), Poser(skill, self.solver)
        self._on_disk = self.path.read_bytes()
        self._history, self._at = [self._load(self.path)], 0
        self._saved = self._history[0].document
        if self.draft.exists():  # if the file has been changed since, it is one `redo` away
            self._history.append(self._load(self.draft))
            self._at = int(self.draft.stat().st_mtime >= self.path.stat().st_mtime)

    @property
    def now(self) -> Version:
        return self._history[self._at]

    @property
    def pose(self) -> Posed:
        return self.now.poses[self.now.selected]

    @property
    def unsaved(self) -> bool:
        return str(self.now.document) != str(self._saved)

    def select(self, index: int) -> None:
        self._history[self._at] = self.now._replace(
            selected=int(np.clip(index, 0, len(self.now.poses) - 1))
        )

    def set_pose(self, pose: Posed) -> None:
        items, poses, index = self._parts()
        poses[index], moved = pose, {items[index].keyframe.name}
        items[index] = self._spelt(items[index], pose, poses[index - 1] if index else None)
        following = set()
        for i, item in enumerate(items[index + 1 :], index + 1):
            if (item.keyframe.like or item.keyframe.mirror) in moved - {""}:
                following.add(i)
                moved.add(item.keyframe.name)
        self._commit(items, poses, index, following)

    def add(self) -> None:
        """A copy of the selected pose after it. Planted limbs stay planted."""
        items, poses, index = self._parts()
        pose = replace(self.pose, placed=self.moves.planted(self.pose))
        items[index + 1 :] = [item.at(item.keyframe.time + NEW_GAP) for item in items[index + 1 :]]
        new = Item.of({"time": round(items[index].keyframe.time + NEW_GAP, 3)})
        items.insert(index + 1, self._spelt(new, pose, self.pose))
        poses.insert(index + 1, pose)
        self._commit(items, poses, index + 1)

    def remove(self) -> None:
        items, poses, index = self._parts()
        if len(items) == 2:
            raise InputError("a motion needs two keyframes")
        del items[index], poses[index]
        items = [item.at(item.keyframe.time - items[0].keyframe.time) for item in items]
        self._commit(items, poses, max(0, index - 1))

    def move(self, step: int) -> None:
        """Change places with the keyframe before or after. The times stay."""
        items, poses, i = self._parts()
        if 0 <= (j := i + step) < len(items):
            items[i], items[j] = (
                items[j].at(items[i].keyframe.time),
                items[i].at(items[j].keyframe.time),
            )
            poses[i], poses[j] = poses[j], poses[i]
            self._commit(items, poses, j)

    def retime(self, time: float) -> None:
        """Later keyframes move along with it."""
        items, poses, index = self._parts()
        delay = time - items[index].keyframe.time
        items[index:] = [item.at(item.keyframe.time + delay) for item in items[index:]]
        self._commit(items, poses, index)

    def rename(self, name: str) -> None:
        items, poses, index = self._parts()
        old, others = items[index].keyframe.name, [item.keyframe.name for item in items]
        if name and name != old and name in others:
            raise InputError(f"another keyframe is named {name!r}")
        data = {"time": 0, "name": name} | items[index].data | {"name": name}
        items[index] = items[index].rewritten({k: v for k, v in data.items() if v != ""})
        for i, item in enumerate(items):
            if keys := [key for key in ("like", "mirror") if name and item.data.get(key) == old]:
                items[i] = item.rewritten(item.data | {keys[0]: name})
        self._commit(items, poses, index)

    def interpolate(self, interpolation: Interpolation) -> None:
        document, skill = self.now[:2]
        skill = skill.model_copy(update={"interpolation": interpolation})
        self._push(self.now._replace(document=document.interpolated(interpolation), skill=skill))

    def undo(self, steps: int = 1) -> None:
        """Or, with -1, redo."""
        self._at = int(np.clip(self._at - steps, 0, len(self._history) - 1))
        self._keep_draft()

    def save(self) -> bool:
        """True if something else had changed the file; that version is then kept beside it."""
        changed = self.path.exists() and self.path.read_bytes() != self._on_disk
        self._on_disk = str(self.now.document).encode()
        (write_keeping_old if changed else write_atomic)(self.path, self._on_disk)
        self._saved = self.now.document
        self._keep_draft()
        return changed

    def _load(self, path: Path) -> Version:
        skill = self._like(read_yaml(path, Skill))
        try:
            document = Document.read(path.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: save it as UTF-8") from error
        return Version(document, skill, tuple(self._poser.pose_all(skill.keyframes)))

    def _like(self, edited: Skill) -> Skill:
        changes = {"keyframes": edited.keyframes, "interpolation": edited.interpolation}
        return self._skill.model_copy(update=changes)

    def _parts(self) -> tuple[list[Item], list[Posed], int]:
        return list(self.now.document.items), list(self.now.poses), self.now.selected

    def _spelt(self, item: Item, pose: Posed, previous: Posed | None) -> Item:
        kept = {key: item.data[key] for key in ("time", "name") if key in item.data}
        return item.rewritten(kept | spell(pose, previous or self._poser.start, self.solver))

    def _commit(
        self,
        items: list[Item],
        wanted: Sequence[Posed],
        selected: int,
        following: set[int] | None = None,
    ) -> None:
        """`following` are the keyframes that may end up elsewhere than `wanted`."""
        keyframes, poses = [item.keyframe for item in items], list[Posed]()
        for i, (item, target) in enumerate(zip(items, wanted, strict=True)):
            base = item.keyframe.like or item.keyframe.mirror
            pose = None
            if not base or any(earlier.name == base for earlier in keyframes[:i]):
                pose = self._poser.pose(item.keyframe, *self._poser.origins(keyframes, poses))
            if not pose or not (i in (following or ()) or _same(pose, target)):
                previous = poses[-1] if poses else self._poser.start
                items[i] = self._spelt(item, target, previous)
                keyframes[i] = items[i].keyframe
                pose = self._poser.pose(keyframes[i], previous, previous)
            poses.append(pose)
        edited = validate({**dict(self.now.skill), "keyframes": keyframes}, Skill, "")
        document = replace(self.now.document, items=tuple(items))
        self._push(Version(document, self._like(edited), tuple(poses), selected))

    def _push(self, version: Version) -> None:
        self._at += 1
        self._history[self._at :] = [version]
        self._keep_draft()

    def _keep_draft(self) -> None:
        if self.unsaved:
            write_atomic(self.draft, str(self.now.document).encode())
        else:
            self.draft.unlink(missing_ok=True)


def _same(first: Posed, second: Posed) -> bool:
    qpos = second.qpos.copy()
    qpos[3:7] *= np.copysign(1, qpos[3:7] @ first.qpos[3:7])  # q and -q are one attitude
    return bool((np.abs(first.qpos - qpos) < SAME).all())
