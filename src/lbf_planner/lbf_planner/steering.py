"""Velocity commands that follow a line, and that stop in a window on it."""

import math
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_planner.inputs import Pose2D
from lbf_skills.sensed import turn, wrap

CLOSING_RATE = 1.8  # m/s for each metre still to go
SIDESTEP_RATE = 1.5
TURN_RATE = 2.5  # rad/s for each radian off
CUT_IN = 2.0  # rad towards the line for each metre off it
SQUARE_WITHIN = 0.25  # m before the stop, over which it turns square to the line
DEEPEST = 0.05  # m; aim at most this far into a window
AIM = 0.6  # stop within this share of the window, since the last steps scatter
SHUFFLE = 0.055  # m/s backwards or sideways, on two feet
HEADWAY = 0.08, 0.45  # m that it must move, for so many that it is told to
EASING = 0.25  # share more out of line that is let pass at each new try; a skill steers itself

Offset = tuple[float, float, float]  # m along a line, m to its left, and rad turned to its left


def follow(offset: Offset, speed: float, to_go: float, max_cut_in: float) -> Array:
    """Travel along a line from which the robot is `offset`, and stop square after `to_go` m."""
    _, left, angle = offset
    cut_in = min(max(-CUT_IN * left, -max_cut_in), max_cut_in)
    angle_error = cut_in * min(max(to_go / SQUARE_WITHIN - 0.2, 0), 1) - angle
    along = min(speed, CLOSING_RATE * to_go)
    sideways = min(max(-SIDESTEP_RATE * left, -speed / 3), speed / 3)
    facing = min(max(1.5 - 2 * abs(angle_error), 0), 1)  # when far off, turn on the spot first
    return np.append(facing * turn(np.array([along, sideways]), -angle), TURN_RATE * angle_error)


def sure_footed(velocity: Array) -> Array:
    """On a soft floor with a long delay, most falls come from quick steps backwards or aside."""
    ahead = max(velocity[0], -SHUFFLE)
    aside = SHUFFLE + max(ahead, 0.0) / 4
    return np.array([ahead, min(max(velocity[1], -aside), aside), velocity[2]])


class SwayFilter:
    """A gait swings the torso from side to side. Steering wants the path that it swings about."""

    def __init__(self, cycle: float) -> None:
        self._ticks = round(cycle / TICK)
        self._places: Array = np.empty((0, 3))

    def update(self, place: Pose2D, command: Array) -> Pose2D:
        """The mean of the last cycle's places, each carried forward by the commands since."""
        carried = self._places[1 - self._ticks :] + turn(command * TICK, place.heading)
        self._places = np.vstack([carried, place])
        x, y = self._places[:, :2].mean(axis=0).tolist()
        mean = Pose2D(x, y, place.heading + float(wrap(self._places[:, 2] - place.heading).mean()))
        return mean.moved(mean.offset_of(place)[0])  # there is no sway along the path


class Headway:
    """Notices that the robot is told to go, and does not: its foot has caught on something."""

    def __init__(self) -> None:
        self._from: Pose2D | None = None
        self._asked = 0.0  # m

    def stuck(self, place: Pose2D, command: Array) -> bool:
        if not self._from or self._from.distance(place) > HEADWAY[0]:
            self._from, self._asked = place, 0.0
        self._asked += max(0.0, command[0]) * TICK
        stuck, self._asked = self._asked > HEADWAY[1], self._asked % HEADWAY[1]
        return bool(stuck)


class Window(NamedTuple):
    """Where on a line a skill may begin."""

    first: float  # m along it
    last: float
    aside: float = math.inf  # m either way
    askew: float = math.inf  # rad either way

    def misfit(self, offset: Offset) -> float:
        """How far out of line the robot is, as a share of what is allowed."""
        return max(abs(offset[1]) / self.aside, abs(offset[2]) / self.askew)

    def holds(self, offset: Offset, error: float = 0.0) -> bool:
        return self.first - error <= offset[0] <= self.last + error and self.misfit(offset) <= 1


class Docking:
    """Slows, squares up and stops in a window, then checks again at rest."""

    def __init__(self) -> None:
        self.stopping, self._tries = False, 0

    def to_go(self, window: Window, offset: Offset, still: bool) -> float | None:
        """Metres to move along the line, or None while it should stand."""
        depth = min(DEEPEST, (window.last - window.first) / 2)
        inside = window.first + (1 - AIM) * depth <= offset[0] <= window.last - (1 - AIM) * depth
        self.stopping |= inside and window.misfit(offset) <= AIM
        ease = 1 + EASING * min(self._tries, 2)
        eased = window._replace(aside=window.aside * ease, askew=window.askew * ease)
        if self.stopping and still and not eased.holds(offset):
            self.stopping, self._tries = False, self._tries + 1
        target = min(max(offset[0], window.first + depth), window.last - depth)
        return None if self.stopping else target - offset[0]
