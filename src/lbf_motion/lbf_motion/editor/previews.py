"""What the editor can play. Each may take long, and so runs beside the controls."""

from collections.abc import Callable
from typing import NamedTuple

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_motion import rehearsal
from lbf_motion.editor.editing import Version
from lbf_motion.interpolation import interpolate
from lbf_motion.repair import repair
from lbf_motion.staging import stage

Progress = Callable[[float], None]


class Film(NamedTuple):
    qpos: Array  # a row a tick
    caption: str
    good: bool = True


def drawn(version: Version, report: Progress) -> Film:
    return Film(interpolate(version.skill, version.poses).qpos, "as drawn, without physics")


def held(version: Version, report: Progress) -> Film:
    skill, pose = version.skill, version.poses[version.selected]
    return _judged("held still", *rehearsal.hold(pose.qpos[None], stage(skill), skill.head_force))


def played(version: Version, report: Progress) -> Film:
    skill = version.skill
    motion = interpolate(skill, version.poses)
    return _judged("open loop", rehearsal.play(motion, stage(skill), skill.head_force))


def repaired(version: Version, report: Progress) -> Film:
    skill = version.skill
    if skill.gait:
        raise InputError("a gait is steered, so it has no one path to repair")
    motion = interpolate(skill, version.poses)
    mended = repair(motion, stage(skill), skill.head_force, report=report)
    return _judged("repaired", rehearsal.compare(mended, motion))


def _judged(title: str, outcome: rehearsal.Rehearsal) -> Film:
    return Film(outcome.qpos, f"{title}: {outcome.summary}", not outcome.problem)


PREVIEWS = {"Play": drawn, "Hold pose": held, "Run": played, "Repair": repaired}
