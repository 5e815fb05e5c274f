"""What the editor can play. Each may take long, and so runs beside the controls."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_motion import open_loop
from lbf_motion.checks import describe, speed_findings
from lbf_motion.editor.editing import Version
from lbf_motion.interpolation import interpolate
from lbf_motion.repair import repair
from lbf_motion.staging import stage
from lbf_skills.keyframes import Keyframe
from lbf_skills.motion import Motion

Progress = Callable[[float], None]
PROBE = 2.0  # s; a longer way is too fast only where IK jumps, which it does at any pace


class Film(NamedTuple):
    qpos: Array  # a row a tick
    caption: str
    good: bool = True
    warnings: tuple[str, ...] = ()


def drawn(version: Version, report: Progress) -> Film:
    motion = interpolate(version.skill, version.poses)
    return Film(motion.qpos, "as drawn, without physics", warnings=_too_fast(version, motion))


def held(version: Version, report: Progress) -> Film:
    skill, pose = version.skill, version.poses[version.selected]
    return _judged("held still", *open_loop.hold(pose.qpos[None], stage(skill), skill.head_force))


def played(version: Version, report: Progress) -> Film:
    skill = version.skill
    motion = interpolate(skill, version.poses)
    film = _judged("open loop", open_loop.play(motion, stage(skill), skill.head_force))
    return film._replace(warnings=_too_fast(version, motion))


def repaired(version: Version, report: Progress) -> Film:
    skill = version.skill
    if skill.gait:
        raise InputError("a gait is steered, so it has no one path to repair")
    motion = interpolate(skill, version.poses)
    mended = repair(motion, stage(skill), skill.head_force, report=report)
    return _judged("repaired", open_loop.compare(mended, motion))


def way_here(version: Version) -> list[str]:
    """What is too fast between the selected keyframe and the one before."""
    first = max(0, version.selected - 2)
    near = slice(first, version.selected + 2)  # the neighbours shape a smooth path
    if any(pose.short for pose in version.poses[near]):
        return []
    gaps = np.diff([keyframe.time for keyframe in version.skill.keyframes[near]]).clip(max=PROBE)
    keyframes = [Keyframe(time=time) for time in (0, *gaps.cumsum())]
    skill = version.skill.model_copy(update={"keyframes": keyframes, "gait": None})
    findings = speed_findings(skill, version.poses[near], interpolate(skill, version.poses[near]))
    return [finding.text for finding in findings if first + finding.keyframe == version.selected]


def _too_fast(version: Version, motion: Motion) -> tuple[str, ...]:
    findings = speed_findings(version.skill, version.poses, motion)
    return tuple(f"{label(version, finding.keyframe)}: {finding.text}" for finding in findings)


def label(version: Version, index: int) -> str:
    return f"#{index + 1} at {describe(version.skill, index)}"


def _judged(title: str, outcome: open_loop.Playback) -> Film:
    return Film(outcome.qpos, f"{title}: {outcome.summary}", not outcome.problem)


PREVIEWS = {"Play": drawn, "Hold pose": held, "Run": played, "Repair": repaired}
