"""Bringing the robot to the floor with no policy, since that may be what has failed."""

import math
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.files import Section, read_yaml
from lbf_description.robot import RATE_HZ, Robot
from lbf_driver.imu import Sample
from lbf_skills.bracing import Bracing, fall_direction
from lbf_skills.catalogue import load_catalogue
from lbf_skills.moves import Move, ease, play
from lbf_skills.policy_file import load_policy
from lbf_skills.poses import load_poses

UPRIGHT = math.cos(math.radians(50))
BLEND_SECONDS = 0.5
# The usual way down stays upright for its first second. A lean that is heading past so many
# radians then is a fall, which the stride that it was in has caused.
WATCHED_TICKS, LOST = RATE_HZ, 0.6
PLUMB = np.array([0.0, 0.0, -1.0])


class Posture(NamedTuple):
    """What the policy last said of the robot."""

    at_rest: bool = False
    room_ahead: bool = False
    stepping: bool = False
    one_shot: bool = False  # such a skill is under way


class WayMove(Move):
    only_if_stepping: bool = False


class Way(Section):
    start: str  # a pose; `upright` stands for any in which the robot is on its feet
    stuck: str = ""  # a joint of either leg that this way does without
    moves: list[WayMove]


class _WayFile(Section):
    ways: list[Way]


class Lowering:
    """Plays the motions in ways_down.yaml, which need no feedback and no room ahead.

    If the IMUs still work and show that the robot is toppling, it braces instead.

    Where there is room, a plain replay of the shipped transition to all fours is gentler.
    """

    def __init__(self, robot: Robot, imu: Callable[[], Sample | None] = lambda: None) -> None:
        """`imu` gives the present tick's sample, if there is one."""
        self._robot, self._imu = robot, imu
        self._ways = read_yaml(Path(__file__).with_name("ways_down.yaml"), _WayFile).ways
        reference = load_policy(load_catalogue(), "get_down", robot).spec.reference
        self._onto_all_fours = np.array(reference.commands)

    def targets(
        self, goal: Array, joints: Array, gravity: Array, stuck: Collection[str], posture: Posture
    ) -> Iterator[Array]:
        """One for each tick, beginning at `goal`. None if the robot is down already."""
        pose = load_poses().recognise(gravity, joints)
        start = "upright" if pose != "seated" and -gravity[2] > UPRIGHT else pose
        if pose == "standing" and posture.at_rest and posture.room_ahead and spare(stuck):
            yield from ease(goal, self._onto_all_fours[0], BLEND_SECONDS)
            yield from self._onto_all_fours
            goal, start = self._onto_all_fours[-1], "crawling"
        names = {"", *(name.partition("_")[2] for name in stuck)}
        if way := next((w for w in self._ways if w.start == start and w.stuck in names), None):
            moves = [move for move in way.moves if posture.stepping or not move.only_if_stepping]
            rows = play(goal, moves)
            yield from self._watched(rows) if start == "upright" and not way.stuck else rows

    def _watched(self, rows: Array) -> Iterator[Array]:
        for row in rows[:WATCHED_TICKS]:
            yield row
            if sample := self._imu():
                gravity = -sample.attitude[2]
                if (direction := fall_direction(gravity, sample.rate, PLUMB, LOST)) is not None:
                    yield from self._braced(Bracing(self._robot, row, direction), gravity)
                    return
        yield from rows[WATCHED_TICKS:]

    def _braced(self, bracing: Bracing, gravity: Array) -> Iterator[Array]:
        while (targets := bracing.tick(gravity)) is not None:
            yield targets
            gravity = -sample.attitude[2] if (sample := self._imu()) else gravity


def spare(joints: Collection[str]) -> bool:
    """Whether skills can do without all of these."""
    return all(name.startswith(("neck", "waist")) for name in joints)
