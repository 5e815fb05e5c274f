"""Bringing the robot to the floor with no policy, since that may be what has failed."""

import math
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.files import Section, read_yaml
from lbf_description.robot import RATE_HZ, Robot
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import load_policy
from lbf_skills.poses import JointAngles, load_poses, with_angles

UPRIGHT = math.cos(math.radians(50))
BLEND_SECONDS = 0.5


class Posture(NamedTuple):
    """What the policy last said of the robot."""

    at_rest: bool = False
    room_ahead: bool = False
    stepping: bool = False
    one_shot: bool = False  # such a skill is under way


class Move(Section):
    seconds: float
    joints: JointAngles  # those left out stay where they are
    only_if_stepping: bool = False


class Way(Section):
    upright: bool
    stuck: str = ""  # a joint of either leg that this way does without
    moves: list[Move]


class _WayFile(Section):
    ways: list[Way]


class Lowering:
    """Plays the motions in ways_down.yaml, which need no feedback and no room ahead.

    Where there is room, a plain replay of the shipped transition to all fours is gentler.
    """

    def __init__(self, robot: Robot) -> None:
        self._ways = read_yaml(Path(__file__).with_name("ways_down.yaml"), _WayFile).ways
        reference = load_policy(load_catalogue(), "get_down", robot).spec.reference
        self._onto_all_fours = np.array(reference.commands)

    def targets(
        self, goal: Array, joints: Array, gravity: Array, stuck: Collection[str], posture: Posture
    ) -> Iterator[Array]:
        """One for each tick, beginning at `goal`. None if the robot is down already."""
        pose = load_poses().recognise(gravity, joints)
        upright = pose != "seated" and -gravity[2] > UPRIGHT
        if pose == "standing" and posture.at_rest and posture.room_ahead and spare(stuck):
            yield from _ease(goal, self._onto_all_fours[0], BLEND_SECONDS)
            yield from self._onto_all_fours
            goal, upright = self._onto_all_fours[-1], False
        elif not upright and pose != "crawling":
            return
        names = {"", *(name.partition("_")[2] for name in stuck)}
        for move in next(w for w in self._ways if w.upright == upright and w.stuck in names).moves:
            if posture.stepping or not move.only_if_stepping:
                start, goal = goal, with_angles(goal, move.joints)
                yield from _ease(start, goal, move.seconds)


def spare(joints: Collection[str]) -> bool:
    """Whether skills can do without all of these."""
    return all(name.startswith(("neck", "waist")) for name in joints)


def _ease(start: Array, end: Array, seconds: float) -> Array:
    share = np.linspace(0, 1, round(seconds * RATE_HZ) + 1)[1:, None]
    return np.asarray(start + share**2 * (3 - 2 * share) * (end - start))
