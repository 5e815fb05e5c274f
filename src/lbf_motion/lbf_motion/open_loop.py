"""Playing commands open loop, on the nominal robot and the bridge's physics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ, TICK, load_robot
from lbf_sim.fleet import FineFleet, Member
from lbf_sim.referee import HEAD_FORCE
from lbf_sim.terrain import Box
from lbf_skills.motion import Motion
from lbf_skills.sensed import heading, turn

HOLD_TICKS = RATE_HZ
ASTRAY, TILTED = 0.06, 0.45  # m and rad from the keyframes at which the robot has lost them
MOVED, TIPPED = 0.03, 0.25  # m and rad within which it holds a pose
FALLEN = np.radians(45)  # from the attitude drawn, with the torso lower than drawn
WAYS = (("backward", "forward"), ("to the right", "to the left"), ("down", "up"))


class Playback(NamedTuple):
    qpos: Array  # (T, 37)
    problem: str  # empty if it went as drawn
    seconds: float  # at which that began

    @property
    def summary(self) -> str:
        return self.problem or "it goes as drawn"


def compare(repaired: Motion, drawn: Motion) -> Playback:
    """Repair may give up some ground, but not its balance."""
    return _judge(repaired.qpos, np.zeros(len(drawn)), drawn.qpos, 0.0, (2 * ASTRAY, TILTED))


def play(motion: Motion, boxes: Sequence[Box], head_force: float) -> Playback:
    qpos, forces = _simulate(motion.qpos[:1], motion.commands[:, None], boxes)
    return _judge(qpos[:, 0], forces[:, 0], motion.qpos, head_force, (ASTRAY, TILTED))


def hold(poses: Array, boxes: Sequence[Box], head_force: float) -> list[Playback]:
    """Each of `poses` (n, 37), let go from rest with its joint angles as the command."""
    qpos, forces = _simulate(poses, np.tile(poses[:, 7:], (HOLD_TICKS, 1, 1)), boxes)
    return [
        _judge(qpos[:, i], forces[:, i], pose, head_force, (MOVED, TIPPED))
        for i, pose in enumerate(poses)
    ]


def _simulate(starts: Array, commands: Array, boxes: Sequence[Box]) -> tuple[Array, Array]:
    """The state before each tick's command, and the force on the head."""
    fleet = FineFleet([Member(load_robot(), boxes)] * len(starts))
    fleet.reset(np.arange(fleet.size), starts)
    qpos, forces = [], []
    for in_flight in (starts[:, 7:], *commands[:-1]):  # a command takes a tick to arrive
        qpos.append(fleet.qpos.copy())
        forces.append(fleet.forces[:, 1])
        fleet.step(in_flight)
    return np.array(qpos), np.array(forces)


def _judge(
    qpos: Array, head: Array, drawn: Array, head_force: float, limits: tuple[float, float]
) -> Playback:
    """Names the first mishap, by what comes of it within a second. Directions are the robot's."""
    drawn = np.broadcast_to(drawn, qpos.shape)
    real, meant = (Rotation.from_quat(rows[:, 3:7], scalar_first=True) for rows in (qpos, drawn))
    error, facing = real * meant.inv(), heading(meant.as_matrix())
    drift, up = turn(qpos[:, :3] - drawn[:, :3], -facing), turn(error.apply([0, 0, 1]), -facing)
    away, angle = np.linalg.norm(drift, axis=1), error.magnitude()
    knocked = head > max(head_force, HEAD_FORCE)
    if not (wrong := knocked | (away > limits[0]) | (angle > limits[1])).any():
        return Playback(qpos, "", 0.0)
    first = int(wrong.argmax())
    soon, when = slice(first, first + HOLD_TICKS), f"{first * TICK:.2f} s"
    if knocked[soon].any():
        problem = f"the head is knocked at {(first + knocked[soon].argmax()) * TICK:.2f} s"
    elif angle[tick := first + angle[soon].argmax()] > limits[1]:
        tips = np.arccos(up[tick, 2].clip(max=1)) > angle[tick] / 2
        size = f"{np.degrees(angle[tick]):.0f}°"
        how = f"tips {size} {_way(up[tick, :2])}" if tips else f"turns {size}"
        problem = f"the torso {how}, from {when}"
    else:
        tick = first + away[soon].argmax()
        problem = f"the torso drifts {1000 * away[tick]:.0f} mm {_way(drift[tick])}, from {when}"
    for tick in np.flatnonzero((up[:, 2] < np.cos(FALLEN)) & (drift[:, 2] < -MOVED))[:1]:
        fell, later = f"fell {_way(up[tick, :2])} at", f"{tick * TICK:.2f} s"
        problem = f"{fell} {when}" if tick < soon.stop else f"{problem}; it {fell} {later}"
    return Playback(qpos, problem, first * TICK)


def _way(vector: Array) -> str:
    axis = int(np.abs(vector).argmax())
    return WAYS[axis][int(vector[axis] > 0)]
