"""Velocity commands that follow a line, and that stop in a skill's entry window."""

import math

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_planner.inputs import Edge, Place
from lbf_skills.sensed import turn, wrap
from lbf_skills.skill import Entry

CLOSING_RATE = 1.8  # m/s for each metre still to go
SIDESTEP_RATE = 1.5
TURN_RATE = 2.5  # rad/s for each radian off
CUT_IN = 2.0  # rad towards the line for each metre off it
MAX_CUT_IN = 0.7  # rad
SQUARE_WITHIN = 0.25  # m before the stop, over which it turns square to the edge
MARGIN = 0.05  # m; aim at most this far into the window
AIM = 0.6  # stop within this share of the window, since the last steps scatter


def follow(offset: Array, speed: float, to_go: float = math.inf) -> Array:
    """Travel along a line from which the robot is `offset`, and stop square after `to_go` m."""
    _, left, angle = offset
    cut_in = np.clip(-CUT_IN * left, -MAX_CUT_IN, MAX_CUT_IN)
    angle_error = cut_in * np.clip(to_go / SQUARE_WITHIN - 0.2, 0, 1) - angle
    along = min(speed, CLOSING_RATE * to_go)
    sideways = np.clip(-SIDESTEP_RATE * left, -speed / 3, speed / 3)
    facing = np.clip(1.5 - 2 * abs(angle_error), 0, 1)  # when far off, turn on the spot first
    return np.r_[facing * turn(np.array([along, sideways]), -angle), TURN_RATE * angle_error]


class SwayFilter:
    """A gait swings the torso from side to side. Steering wants the path that it swings about."""

    def __init__(self, cycle: float) -> None:
        self._ticks = round(cycle / TICK)
        self._places: Array = np.empty((0, 3))

    def update(self, place: Place, command: Array) -> Place:
        """The mean of the last cycle's places, each carried forward by the commands since."""
        carried = self._places[1 - self._ticks :] + turn(command * TICK, place.heading)
        self._places = np.vstack([carried, [place.x, place.y, place.heading]])
        x, y = self._places[:, :2].mean(axis=0)
        mean = Place(x, y, place.heading + wrap(self._places[:, 2] - place.heading).mean())
        return mean.ahead(mean.offset_of(place)[0])  # there is no sway along the path


class Approach:
    """Slows, squares up and stops. `arrived` is true once the robot is at rest in the window."""

    def __init__(self, entry: Entry) -> None:
        low, high = entry.distance
        margin = min(MARGIN, (high - low) / 2)
        self.entry, self._aim = entry, (low + (1 - AIM) * margin, high - (1 - AIM) * margin)
        self._stop = low + margin, high - margin
        self._stopping = False
        self.arrived = False

    def measure(self, edge: Edge, place: Place) -> tuple[float, float]:
        """Metres to the edge; and how far out of line, as a share of what the entry allows."""
        offset, entry = self._offset(edge, place), self.entry
        slack = np.array([entry.offset or math.inf, math.radians(entry.angle_deg or math.inf)])
        return float(-offset[0]), float((np.abs(offset[1:]) / slack).max())

    def _offset(self, edge: Edge, place: Place) -> Array:
        offset = edge.place.offset_of(place.reversed() if self.entry.backwards else place)
        if math.isnan(edge.width):
            offset[1] = 0.0  # any point of it will do
        return offset

    def steer(self, edge: Edge, place: Place, still: bool, speed: float) -> Array:
        (distance, misfit), entry = self.measure(edge, place), self.entry
        offset = self._offset(edge, place)
        if self._aim[0] <= distance <= self._aim[1] and misfit <= AIM:
            self._stopping = True
        if self._stopping and still:
            self.arrived = entry.distance[0] <= distance <= entry.distance[1] and misfit <= 1
            self._stopping = self.arrived
        if self._stopping:
            return np.zeros(3)
        velocity = follow(offset, speed, distance - np.clip(distance, *self._stop))
        return np.asarray(velocity * [-1, -1, 1] if entry.backwards else velocity)
