"""Noticing a fall from the feet while there is still time, and the motion that meets the floor."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.files import Section, read_yaml
from lbf_description.robot import RATE_HZ, Robot, mirror_joints
from lbf_skills.control import MAX_JOINT_STEP
from lbf_skills.moves import Move, play
from lbf_skills.poses import JointAngles, with_angles

UPRIGHT = math.cos(math.radians(15))  # a skill that expects to lean further may be on its hands
# Tuned on pushes, and on the shipped skills under harsh conditions.
LOOK_AHEAD = 0.15  # s for which the present rate of tipping is taken to go on
LOST = 0.5  # rad of lean by then, from which a walking or standing robot does not come back
LOST_IN_A_SKILL = 0.75  # the same in a one-shot skill, which may lag well behind its reference
LEANING = 0.18  # rad already; a foot that strikes an edge jolts the torso, but tilts it less
TIPPING = 0.8  # rad/s; any slower, and the robot is more likely in someone's hands
LANDING_TICKS = RATE_HZ  # to fall and come to rest
PROPPED = (math.radians(10), math.radians(45))  # of lean, which it keeps only against something
ATTEMPTS = 4  # to lie down


class Brace(Section):
    towards_deg: float  # the fall's direction, left of ahead; its mirror image serves the right
    joints: JointAngles  # those left out go to the standing pose


class _BraceFile(Section):
    braces: list[Brace]
    onto_chest: list[Move]
    onto_back: list[Move]
    off_a_wall: list[Move]


@cache
def _load() -> _BraceFile:
    return read_yaml(Path(__file__).with_name("braces.yaml"), _BraceFile)


def fall_direction(gravity: Array, body_rate: Array, expected: Array, lost: float) -> float | None:
    """Radians left of ahead, if a robot that is `expected` to be upright is falling over."""
    if -expected[2] < UPRIGHT:
        return None
    (x, y, z), (roll_rate, pitch_rate, yaw_rate) = gravity.tolist(), body_rate.tolist()
    dx, dy = y * yaw_rate - z * pitch_rate, z * roll_rate - x * yaw_rate
    x, y = x - expected[0], y - expected[1]
    if math.hypot(x, y) < LEANING:
        return None
    ahead, left = x + LOOK_AHEAD * dx, y + LOOK_AHEAD * dy
    lean = math.hypot(ahead, left)
    falling = lean > lost and (dx * ahead + dy * left) / lean > TIPPING
    return math.atan2(left, ahead) if falling else None


class Bracing:
    """One fall: take the pose for its direction, land, and lie down as recovery skills expect."""

    forecast: Array  # the targets to come in this stage, a row a tick

    def __init__(self, robot: Robot, targets: Array, direction: float) -> None:
        self._robot, self._targets, self._attempts = robot, targets, 0
        angle = abs(math.degrees(direction))
        brace = min(_load().braces, key=lambda brace: abs(brace.towards_deg - angle))
        pose = with_angles(robot.home, brace.joints)
        self._plan(np.tile(pose if direction >= 0 else mirror_joints(pose), (LANDING_TICKS, 1)))

    def tick(self, gravity: Array) -> Array | None:
        """The next joint targets, or None once it is over."""
        if not len(self.forecast):
            moves = _load().onto_chest if gravity[0] > 0 else _load().onto_back
            if self._attempts:
                lean = math.atan2(math.hypot(*gravity[:2]), -gravity[2])
                if self._attempts == ATTEMPTS or not PROPPED[0] < lean < PROPPED[1]:
                    return None
                moves = [*_load().off_a_wall, *moves]
            self._attempts += 1
            self._plan(play(self._targets, moves))
        self.skip(1)
        return self._targets

    def skip(self, ticks: int) -> None:
        """Pass over so many rows of the forecast."""
        if len(passed := self.forecast[:ticks]):
            self._targets, self.forecast = passed[-1], self.forecast[ticks:]

    def _plan(self, rows: Array) -> None:
        """Bound them in range and in step, as any skill's targets are."""
        last = self._targets
        self.forecast = rows.clip(self._robot.lower, self._robot.upper)
        for row in self.forecast:
            row[:] = last = last + (row - last).clip(-MAX_JOINT_STEP, MAX_JOINT_STEP)
