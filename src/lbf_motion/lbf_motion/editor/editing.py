"""A skill being edited: its keyframes, and their history.

A keyframe is written as changes to the one before, so an edit may move later poses while their text
stays as it is. With `pinned`, their text is changed instead, so that they stay where they are.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lbf_common.errors import InputError
from lbf_common.files import validate
from lbf_common.yaml_text import load_yaml
from lbf_motion.editor.document import Document, Item, Source, placed_after
from lbf_motion.editor.moves import Moves
from lbf_motion.editor.pose_to_keys import keys_for_pose, without
from lbf_motion.editor.storage import Storage
from lbf_motion.ik import Solver
from lbf_motion.posing import Posed, Poser
from lbf_motion.staging import stage
from lbf_skills.keyframes import MAX_SECONDS, Interpolation, Keyframe
from lbf_skills.skill import Skill

NEW_GAP, LEAST_GAP = 0.5, 0.02  # s before a new keyframe, and before any
STILL = 0.002  # m; a pose of which no corner moves further has stayed where it was


class Version(NamedTuple):
    document: Document
    skill: Skill
    poses: tuple[Posed, ...]
    selected: int = 0
    carried: tuple[float, ...] = ()  # m by which its edit moved each other pose that it moved


def check_editable(name: object, skill: Skill) -> None:
    if skill.turn:
        raise InputError(f"{name}: a `turn` has no keyframes; edit those of {skill.turn.gait}")


class Editing:
    """Holds the file's lock until it is closed."""

    def __init__(self, path: Path, skill: Skill) -> None:
        check_editable(path, skill)
        self.solver, self._skill, self.pinned = Solver(), skill, False
        self.moves, self._poser = Moves(stage(skill), self.solver), Poser(skill, self.solver)
        self.storage = Storage(path)
        self._history, self._at = [self._load(self.storage.saved, path)], 0
        self._outdated: Source | None = None  # a draft that the file has changed since
        self.greeting = self._recover()

    def close(self) -> None:
        self.storage.close()

    @property
    def now(self) -> Version:
        return self._history[self._at]

    @property
    def pose(self) -> Posed:
        return self.now.poses[self.now.selected]

    @property
    def unsaved(self) -> bool:
        return self.now.document.content != self.storage.saved

    def select(self, index: int) -> None:
        selected = int(np.clip(index, 0, len(self.now.poses) - 1))
        self._history[self._at] = self.now._replace(selected=selected, carried=())

    def set_pose(self, pose: Posed) -> None:
        items, poses, index = self._parts()
        poses[index] = pose
        self._commit(items, poses, index, posed={index})

    def add(self) -> None:
        """A copy of the selected pose after it. Planted limbs stay planted."""
        items, poses, index = self._parts()
        items.insert(index + 1, Item.of({"time": items[index].keyframe.time}))
        poses.insert(index + 1, replace(self.pose, placed=self.moves.planted(self.pose)))
        self._commit(_delayed(items, index + 1, NEW_GAP), poses, index + 1, posed={index + 1})

    def remove(self) -> None:
        items, poses, index = self._parts()
        if len(items) == 2:
            raise InputError("a motion needs two keyframes")
        del items[index], poses[index]
        self._commit(_delayed(items, 0, -items[0].keyframe.time), poses, max(0, index - 1))

    def move(self, step: int) -> None:
        """Change places with the keyframe before or after. The times stay."""
        items, poses, i = self._parts()
        if 0 <= (j := i + step) < len(items):
            items[i], items[j] = (
                items[j].at(items[i].keyframe.time),
                items[i].at(items[j].keyframe.time),
            )
            poses[i], poses[j] = poses[j], poses[i]
            self._commit(items, poses, j, posed={i, j})

    def retime(self, time: float) -> None:
        """Later keyframes move along with it."""
        items, poses, index = self._parts()
        if not index:
            raise InputError("the first keyframe is always at 0 s")
        if time < (earliest := round(items[index - 1].keyframe.time + LEAST_GAP, 6)):
            raise InputError(
                f"it must arrive after the keyframe before: at {earliest:g} s or later"
            )
        self._commit(_delayed(items, index, time - items[index].keyframe.time), poses, index)

    def rename(self, name: str) -> None:
        """Keyframes that are `like` it or `mirror` it take the new name."""
        items, poses, index = self._parts()
        name, old = name.strip(), items[index].keyframe.name
        if name == old:
            return
        if not name.isprintable():
            raise InputError("a name cannot hold tabs, or characters that do not print")
        if name and name in [item.keyframe.name for item in items]:
            raise InputError(f"another keyframe is named {name!r}")
        data = placed_after("time", items[index].data, "name", name)
        items[index] = items[index].rewritten(data if name else without(data, "name"))
        for i, item in enumerate(items[index + 1 :] if old else [], index + 1):
            if _base(item.keyframe) == old:
                if not name:
                    raise InputError(f"it needs a name, since keyframe #{i + 1} copies it")
                key = "like" if item.keyframe.like else "mirror"
                items[i] = item.rewritten(item.data | {key: name})
            if item.keyframe.name == old:  # from here on, the name means this one
                break
        self._commit(items, poses, index)

    def interpolate(self, interpolation: Interpolation) -> None:
        document = replace(self.now.document, interpolation=interpolation)
        self._push(Version(document, self._skill_of(document), *self.now[2:4]))

    def undo(self, steps: int = 1) -> None:
        """Or, with -1, redo."""
        self._at = int(np.clip(self._at - steps, 0, len(self._history) - 1))
        self.select(self.now.selected)
        self._keep_draft()

    def save(self) -> Path | None:
        """If something else had changed the file, that version is kept in the copy returned."""
        document = self.now.document
        if self.unsaved and load_yaml(document.content, "the edited text") != document.data:
            raise InputError("the edits do not fit this file's layout, so it is left as it was")
        outdated = document.source is self._outdated
        copy = self.storage.save(document.content, outdated)
        if outdated:
            self._outdated = None
        self._keep_draft()
        return copy

    def _recover(self) -> str:
        """Take up what an earlier editor left unsaved, and say what became of it."""
        said, storage = "", self.storage
        for draft in storage.drafts():
            try:
                version = self._load(draft.read_bytes(), draft)
            except InputError:
                said = f"unsaved changes no longer fit; they are in {storage.set_aside(draft).name}"
                continue
            if version.document.content == storage.saved:
                draft.unlink()
            elif draft == storage.draft:
                self._history[1:], self._at = [version], 1
                said = "unsaved changes were restored; Undo drops them"
            else:
                self._history[1:], self._at, self._outdated = [version], 0, version.document.source
                said = "the file has changed since your unsaved edits; Redo brings them back"
                said += f", and they are kept in {storage.set_aside(draft).name}"
        return said

    def _load(self, content: bytes, path: Path) -> Version:
        document = Document.read(content, str(path))
        if {k.pose for k in document.keyframes} - {None, *self._skill.known_poses.by_name}:
            raise InputError(f"{path}: it names a pose that is no longer there")
        poses = tuple(self._poser.pose_all(document.keyframes))
        return Version(document, self._skill_of(document), poses)

    def _skill_of(self, document: Document) -> Skill:
        changes = {"keyframes": document.keyframes, "interpolation": document.interpolation}
        return self._skill.model_copy(update=changes)

    def _parts(self) -> tuple[list[Item], list[Posed], int]:
        return list(self.now.document.items), list(self.now.poses), self.now.selected

    def _commit(
        self, items: list[Item], wanted: Sequence[Posed], selected: int, posed: Collection[int] = ()
    ) -> None:
        """The keyframes in `posed` are rewritten to give their `wanted` poses."""
        keyframes, poses, carried = list[Keyframe](), list[Posed](), list[float]()

        def pose_of(keyframe: Keyframe) -> Posed:
            return self._poser.pose(keyframe, *self._poser.origins([*keyframes, keyframe], poses))

        for i, (item, target) in enumerate(zip(items, wanted, strict=True)):
            base = _base(item.keyframe)
            if orphan := bool(base) and all(earlier.name != base for earlier in keyframes):
                item = item.rewritten(without(item.data, "like", "mirror"))
            distance = self._apart(pose := pose_of(item.keyframe), target)
            if orphan or i in posed or (self.pinned and distance > STILL):
                keys = keys_for_pose(
                    item.data, target, lambda k: pose_of(Item.of(k).keyframe), self.solver
                )
                items[i] = item.rewritten(keys)
                pose = pose_of(items[i].keyframe)
            elif distance > STILL:
                carried.append(distance)
            poses.append(pose)
            keyframes.append(items[i].keyframe)
        document = replace(self.now.document, items=tuple(items))
        validate({**dict(self._skill), "keyframes": keyframes}, Skill, "")
        skill = self._skill_of(document)
        self._push(Version(document, skill, tuple(poses), selected, tuple(carried)))

    def _apart(self, first: Posed, second: Posed) -> float:
        if first is second:
            return 0.0
        gaps = self.solver.corners(first.qpos) - self.solver.corners(second.qpos)
        return float(np.linalg.norm(gaps, axis=1).max())

    def _push(self, version: Version) -> None:
        if version.document.content != self.now.document.content:
            self._at += 1
            self._history[self._at :] = [version]
            self._keep_draft()

    def _keep_draft(self) -> None:
        document = self.now.document
        self.storage.keep_draft(document.content, document.source is self._outdated)


def _base(keyframe: Keyframe) -> str:
    return keyframe.like or keyframe.mirror or ""


def _delayed(items: list[Item], first: int, seconds: float) -> list[Item]:
    if (end := items[-1].keyframe.time + seconds) > MAX_SECONDS:
        raise InputError(f"the motion would end at {end:g} s; the limit is {MAX_SECONDS:g} s")
    return items[:first] + [item.delayed(seconds) for item in items[first:]]
