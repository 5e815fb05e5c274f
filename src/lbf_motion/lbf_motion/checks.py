"""What is wrong with a motion, keyframe by keyframe.

A fault is something that no training can mend. A note marks what repair and training will have to
make up for: a motion may well pass through poses that it could not stay in.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import GROUPS, JOINTS, RATE_HZ, TICK
from lbf_motion.ik import Solver
from lbf_motion.interpolation import heading_for, interpolate
from lbf_motion.open_loop import hold, play
from lbf_motion.posing import Posed, Poser
from lbf_motion.staging import stage
from lbf_motion.statics import Stance, Statics
from lbf_skills.control import MAX_JOINT_STEP
from lbf_skills.motion import Motion
from lbf_skills.skill import Skill

PRESSED, BURIED = 0.008, 0.03  # m of overlap that is worth a note, and that is a fault
WORSE = 0.004  # m deeper than at either keyframe, for the way between them to count
RANGE_SLACK = 0.01  # rad
BATCH = 32  # keyframes that are held at once
MANY = 4  # keyframes with the same finding, from which it is said once
NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Finding(NamedTuple):
    keyframe: int
    text: str
    fault: bool = False


class Verdict(NamedTuple):
    findings: list[Finding]
    drawn: Array  # qpos: of each tick; or of each keyframe, if they cannot be joined
    played: Array | None  # and as physics has it


def check(skill: Skill, report: Callable[[float], None] = lambda done: None) -> Verdict:
    """`report` is told roughly what share is done."""
    solver, boxes = Solver(), stage(skill)
    posed, statics, findings = (
        Poser(skill, solver).pose_all(skill.keyframes),
        Statics(boxes),
        list[Finding](),
    )
    poses = np.array([pose.qpos for pose in posed])
    for i, pose in enumerate(posed):
        findings += pose_findings(skill, i, pose, statics.examine(pose.qpos), solver)
    if not (skill.gait or skill.turn):  # a cycle never stays in its keyframes
        for first in range(0, len(poses), BATCH):
            report(0.1 + 0.2 * first / len(poses))
            held = enumerate(hold(poses[first : first + BATCH], boxes, skill.head_force), first)
            findings += [Finding(i, f"held still, {h.problem}") for i, h in held if h.problem]
    if any(pose.short for pose in posed):
        return Verdict(sorted(findings), poses, None)
    motion = interpolate(skill, posed)
    report(0.75)
    played = play(motion, boxes, skill.head_force)
    findings += speed_findings(skill, posed, motion)
    findings += path_findings(skill, motion, statics)
    if played.problem:
        text = f"played open loop, {played.summary}"
        findings.append(Finding(int(heading_for(skill, played.seconds)), text))
    return Verdict(sorted(findings), motion.qpos, played.qpos)


def pose_findings(
    skill: Skill, index: int, pose: Posed, stance: Stance, solver: Solver
) -> Iterator[Finding]:
    """Those that take no simulation."""
    if pose.short:
        yield Finding(index, pose.short, fault=True)
    joints = pose.qpos[7:]
    for i in np.flatnonzero(np.abs(joints - joints.clip(solver.lower, solver.upper)) > RANGE_SLACK):
        reach = f"{solver.lower[i]:.2f} to {solver.upper[i]:.2f}"
        yield Finding(index, f"{JOINTS[i]} is {joints[i]:.2f}, outside {reach} rad", fault=True)
    yield from (Finding(index, *found) for found in _overlaps(stance, skill))
    if not stance.balanced:
        yield Finding(
            index, "not in balance" if len(stance.support) else "nothing bears its weight"
        )
    elif (load := stance.load.max()) > 1:
        yield Finding(index, f"{JOINTS[stance.load.argmax()]} needs {load:.0%} of its torque")
    for end, key, wanted in (
        (0, "start", skill.start),
        (len(skill.keyframes) - 1, "end", skill.end),
    ):
        gravity = -Rotation.from_quat(pose.qpos[3:7], scalar_first=True).as_matrix()[2]
        if index == end and (found := skill.known_poses.recognise(gravity, joints)) != wanted:
            text = f"`{key}` is {wanted}, but this is {found or 'no known pose'}"
            yield Finding(index, text, fault=True)


def speed_findings(skill: Skill, posed: Sequence[Posed], motion: Motion) -> Iterator[Finding]:
    """On the way from each keyframe to the next: the fastest joint, if no servo could follow."""
    speeds = np.abs(np.diff(motion.qpos[:, 7:], axis=0, prepend=motion.qpos[:1, 7:])) * RATE_HZ
    stretches = heading_for(skill, np.arange(len(motion)) * TICK)
    for index in np.unique(stretches[speeds.max(axis=1) > MAX_JOINT_STEP * RATE_HZ]).tolist():
        fastest = speeds[stretches == index].max(axis=0)
        joint = JOINTS[fastest.argmax()]
        text = f"on the way here, {joint} turns at {fastest.max():.0f} rad/s, faster than any servo"
        side, part = joint.partition("_")[0], "hand" if joint in JOINTS[GROUPS["arm"]] else "foot"
        if f"{side}_{part}" in posed[index].placed:
            text += f", while {side}_{part} is held to a straight line"
        yield Finding(index, text)


def path_findings(skill: Skill, motion: Motion, statics: Statics) -> Iterator[Finding]:
    """On the way from each keyframe to the next: the worst overlap."""
    stretches = heading_for(skill, np.arange(len(motion)) * TICK)
    for index in np.unique(stretches).tolist():
        ticks = np.flatnonzero(stretches == index)
        stances = [statics.examine(motion.qpos[tick]) for tick in ticks[2:-2:4]]
        ends = [statics.examine(motion.qpos[tick]) for tick in (max(0, ticks[0] - 1), ticks[-1])]
        if (
            stances
            and _deepest(worst := max(stances, key=_deepest)) > max(map(_deepest, ends)) + WORSE
        ):
            yield from (
                Finding(index, f"on the way here, {t}", f) for t, f in _overlaps(worst, skill)
            )


def summarise(skill: Skill, findings: list[Finding]) -> list[str]:
    """A line for each. Many that differ only in their numbers share one, with the largest."""
    alike = defaultdict[tuple[str, bool], list[Finding]](list)
    for finding in findings:
        alike[NUMBER.sub("", finding.text), finding.fault].append(finding)
    lines = []
    for (_, fault), group in alike.items():
        label, indices = "FAULT" if fault else "note ", [finding.keyframe for finding in group]
        if len(group) < MANY:
            lines += [(i, f"{label}  keyframe at {describe(skill, i)}: {t}") for i, t, _ in group]
            continue
        worst = max(group, key=lambda found: [abs(float(n)) for n in NUMBER.findall(found.text)])
        line = f"{label}  {len(group)} keyframes at {_stretches(skill, indices)} s: {worst.text}"
        varies = len({finding.text for finding in group}) > 1
        lines.append((indices[0], line + f" (most, at {describe(skill, worst.keyframe)})" * varies))
    return [line for _, line in sorted(lines)]


def _stretches(skill: Skill, indices: list[int]) -> str:
    """The times of these keyframes, with neighbours joined: 0.2-1.4, 3."""
    runs = np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1)
    ends = [sorted({run[0], run[-1]}) for run in runs]
    return ", ".join("-".join(f"{skill.keyframes[i].time:g}" for i in both) for both in ends)


def describe(skill: Skill, index: int) -> str:
    keyframe = skill.keyframes[index]
    return f"{keyframe.time:g} s" + f" ({keyframe.name})" * bool(keyframe.name)


def _deepest(stance: Stance) -> float:
    return max((contact.depth for contact in stance.contacts), default=0.0)


def _overlaps(stance: Stance, skill: Skill) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a fault."""
    if _deepest(stance) > PRESSED:
        _, link, other, depth = max(stance.contacts, key=lambda contact: contact.depth)
        yield f"{link} is {1000 * depth:.0f} mm inside {other or 'the terrain'}", depth > BURIED
    if not skill.head_force and any(c.link == "head" and not c.other for c in stance.contacts):
        yield "the head touches the terrain", True
