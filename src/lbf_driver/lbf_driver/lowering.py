"""Bringing the robot to the floor with no policy, since that may be what has failed."""

import math
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.files import Section, read_yaml
from lbf_description.robot import RATE_HZ
from lbf_skills.poses import JointAngles, load_poses, with_angles

UPRIGHT = math.cos(math.radians(50))


class Move(Section):
    seconds: float
    joints: JointAngles  # those left out stay where they are


class Way(Section):
    upright: bool
    stuck: str = ""  # a joint of either leg that this way does without
    moves: list[Move]


class _WayFile(Section):
    ways: list[Way]


class Lowering:
    """Plays one of the motions in ways_down.yaml, which need no feedback."""

    def __init__(self) -> None:
        self._ways = read_yaml(Path(__file__).with_name("ways_down.yaml"), _WayFile).ways

    def targets(
        self, goal: Array, joints: Array, gravity: Array, stuck: Collection[str]
    ) -> Iterator[Array]:
        """One for each tick, beginning at `goal`. None if the robot is down already."""
        pose = load_poses().recognise(gravity, joints)
        upright = pose != "seated" and -gravity[2] > UPRIGHT
        if not upright and pose != "crawling":
            return
        names = {"", *(name.partition("_")[2] for name in stuck)}
        for move in next(w for w in self._ways if w.upright == upright and w.stuck in names).moves:
            start, goal = goal, with_angles(goal, move.joints)
            for share in np.linspace(0, 1, round(move.seconds * RATE_HZ) + 1)[1:]:
                yield start + share**2 * (3 - 2 * share) * (goal - start)
