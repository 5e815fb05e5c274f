"""How fast the cameras move, by the gyro and the neck's encoders."""

from collections import deque
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import RATE_HZ, TICK

MEMORY = 2 * RATE_HZ  # ticks; two frames at 1 Hz
MAX_GAP = 1.5 * TICK  # s from a capture to the reading that stands for it


class Reading(NamedTuple):
    time: float  # s
    body_rate: Array  # rad/s about the torso's axes
    neck: Array  # rad: yaw and pitch
    neck_speeds: Array

    def twist(self) -> Array:
        """The left camera's, in its optical frame: rad/s, then m/s about the torso."""
        (offset, optical), yaw = camera_in_torso(*self.neck), self.neck[0]
        turning, nodding = self.neck_speeds
        rate = self.body_rate + np.array([-np.sin(yaw) * nodding, np.cos(yaw) * nodding, turning])
        return np.r_[rate @ optical, np.cross(self.body_rate, offset) @ optical]


class Sway:
    def __init__(self) -> None:
        self._readings = deque[Reading](maxlen=MEMORY)

    def hear(self, reading: Reading) -> None:
        if np.isfinite(np.concatenate(reading[1:])).all():
            self._readings.append(reading)

    def at(self, time: float) -> Array | None:
        """(2, 6): the twist, and its change in a tick. None without readings from that time."""
        now, before = self._nearest(time), self._nearest(time - TICK)
        return np.array([now.twist(), now.twist() - before.twist()]) if now and before else None

    def turn(self, since: float, until: float) -> Array | None:
        """The rotation from the left optical frame at the later time to that at the earlier."""
        first, last = self._nearest(since), self._nearest(until)
        if not (first and last and first.time < last.time):
            return None
        between = [r for r in self._readings if first.time <= r.time <= last.time]
        steps = [(a.body_rate + b.body_rate) / 2 * (b.time - a.time) for a, b in pairwise(between)]
        torso = reduce(np.matmul, Rotation.from_rotvec(steps).as_matrix())
        return np.asarray(
            camera_in_torso(*first.neck)[1].T @ torso @ camera_in_torso(*last.neck)[1]
        )

    def _nearest(self, time: float) -> Reading | None:
        nearest = min(self._readings, key=lambda r: abs(r.time - time), default=None)
        return nearest if nearest and abs(nearest.time - time) <= MAX_GAP else None
