"""Playing commands open loop, on the nominal robot and the bridge's physics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ, TICK, load_robot
from lbf_sim.fleet import FineFleet, Member
from lbf_sim.referee import HEAD_FORCE
from lbf_sim.terrain import Box
from lbf_skills.motion import Motion

HOLD_TICKS = RATE_HZ
ASTRAY, TILTED = 0.06, 0.45  # m and rad from the keyframes at which the robot has lost them
MOVED, TIPPED = 0.03, 0.25  # m and rad within which it holds a pose


class Rehearsal(NamedTuple):
    qpos: Array  # (T, 37)
    problem: str  # empty if it went as drawn
    seconds: float  # at which that began

    @property
    def summary(self) -> str:
        return f"{self.problem} at {self.seconds:.2f} s" if self.problem else "it goes as drawn"


def compare(repaired: Motion, drawn: Motion) -> Rehearsal:
    """Repair may give up some ground, but not its balance."""
    return _judge(repaired.qpos, np.zeros(len(drawn)), drawn.qpos, 0.0, (2 * ASTRAY, TILTED))


def play(motion: Motion, boxes: Sequence[Box], head_force: float) -> Rehearsal:
    qpos, forces = _simulate(motion.qpos[:1], motion.commands[:, None], boxes)
    return _judge(qpos[:, 0], forces[:, 0], motion.qpos, head_force, (ASTRAY, TILTED))


def hold(poses: Array, boxes: Sequence[Box], head_force: float) -> list[Rehearsal]:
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
) -> Rehearsal:
    away = np.linalg.norm(qpos[:, :3] - drawn[..., :3], axis=1)
    tilt = 2 * np.arccos(np.abs((qpos[:, 3:7] * drawn[..., 3:7]).sum(axis=1)).clip(max=1))
    mishaps = {
        "the head is knocked": head > max(head_force, HEAD_FORCE),
        f"the torso tips by over {np.degrees(limits[1]):.0f}°": tilt > limits[1],
        f"the torso strays by over {limits[0]} m": away > limits[0],
    }
    found = [(int(ticks.argmax()), text) for text, ticks in mishaps.items() if ticks.any()]
    tick, problem = min(found, default=(0, ""))
    return Rehearsal(qpos, problem, tick * TICK)
