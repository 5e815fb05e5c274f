"""Where the torso is: by the legs at every tick, corrected by the cameras at every frame."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import RATE_HZ, TICK, Robot
from lbf_policy.legs import LegOdometry
from lbf_policy.levelling import Leveller
from lbf_skills.control import NECK
from lbf_skills.sensed import heading

MEMORY = 2 * RATE_HZ  # ticks; two frames at 1 Hz
MAX_STEP = 0.003  # m of correction a tick
MAX_DISAGREEMENT = 0.12  # rad between the camera's turn as seen, and as the IMU and neck have it
LEGS_ERROR = 0.015, 0.5  # between two frames: m/s, plus this share of the distance
SMOOTHING = 0.15  # a tick, on the velocity

# Standard deviations along one axis, for the covariances.
LEGS_DRIFT, CAMERA_DRIFT = 0.07, 0.008  # shares of the path
TUMBLING = 1.0  # m/s at which the robot slides and flies as far as its legs measure
TREMBLE = 0.02  # m/s that the sensors' noise makes of standing still
JITTER = 0.006  # m
ATTITUDE_ERROR = 0.02  # rad: noise and mounting
YAW_DRIFT = math.radians(0.5) / 60  # rad/s
TWIST_VARIANCES = [0.06**2] * 3 + [0.08**2] * 3  # (m/s)², then (rad/s)²


class Sighting(NamedTuple):
    """The left camera's optical frame at one capture, in that frame at an earlier one."""

    ages: tuple[float, float]  # s from the earlier and from the later capture to the latest tick
    rotation: Array  # (3, 3)
    position: Array  # m
    covariance: Array  # (3, 3) m², of the position


class _Tick(NamedTuple):
    time: float  # s
    walked: Array  # m: the position by the legs alone
    doubt: float  # m: how far that may have drifted
    attitude: Array
    neck: Array

    def camera(self) -> tuple[Array, Array]:
        offset, rotation = camera_in_torso(*self.neck)
        return self.walked + self.attitude @ offset, self.attitude @ rotation


class Odometry:
    """The attitude is the IMU's. Limbs slip and the legs cannot tell, so they only fill in."""

    def __init__(self, robot: Robot) -> None:
        self._legs, self._leveller = LegOdometry(robot), Leveller()
        self._ticks = deque[_Tick](maxlen=MEMORY)
        self._time, self._doubt = 0.0, 0.0
        self._walked: Array = np.zeros(3)
        self._owed = np.zeros(3)  # m of correction that the position has yet to take
        self._relief = 0.0  # m of that doubt which the cameras have removed
        self.position = np.zeros(3)  # m; z is the height above the floor where it began
        self.velocity = np.zeros(3)  # m/s in the odom frame
        self.height = 0.0  # m above the robot's lowest point
        self.rise = 0.0  # m from the lower foot up to the lower hand

    def skip(self, ticks: int, stepping: bool) -> None:
        """Over a gap in the readings, after which another limb may be the planted one."""
        self._time += max(0, ticks) * TICK
        if ticks > 1 and stepping:
            self._move(self.velocity * [1, 1, 0] * (ticks + 1) * TICK)
            self._legs.forget()

    def update(self, joints: Array, attitude: Array) -> None:
        moved, self.height, self.rise = self._legs.update(joints, attitude)
        if not self._ticks:
            self.position[2] = self.height
        self._time += TICK
        self._move(moved)
        speed = max(0.0, math.hypot(*self.velocity) - TREMBLE)
        self._doubt += speed * TICK * max(LEGS_DRIFT, (speed / TUMBLING) ** 2)
        self._ticks.append(_Tick(self._time, self._walked, self._doubt, attitude, joints[NECK]))
        x, y, z = (self.position + self._owed).tolist()
        self._owed[2] += self._leveller.update(
            (x, y), float(heading(attitude)), z - self.height, self._doubt - self._relief
        )
        step = self._owed * (MAX_STEP / max(MAX_STEP, math.hypot(*self._owed)))
        self.position += step
        self._owed -= step
        self.velocity += SMOOTHING * ((moved + step) / TICK - self.velocity)

    def correct(self, sighting: Sighting) -> None:
        """Replace what the legs made of the time between two captures, as far as it is surer."""
        first, last = (self._tick_at(self._time - age) for age in sighting.ages)
        if not first or not last or first.time >= last.time:
            return
        (start, facing), (end, turned) = first.camera(), last.camera()
        if np.trace(facing @ sighting.rotation @ turned.T) < 1 + 2 * math.cos(MAX_DISAGREEMENT):
            return  # it followed something that moves, or matched wrongly
        seen, walked = facing @ sighting.position, end - start
        far = max(math.hypot(*seen), math.hypot(*walked))
        legs = np.dot(LEGS_ERROR, (last.time - first.time, far)) ** 2 * np.eye(3)
        gain = legs @ np.linalg.pinv(legs + facing @ sighting.covariance @ facing.T)
        self._owed += gain @ (seen - walked)
        doubt = last.doubt - first.doubt
        self._relief += np.trace(gain) / 3 * max(0.0, doubt - CAMERA_DRIFT * far)

    def pose_variances(self) -> list[float]:
        """Of x, y and z in m², then of the turns about them in rad²."""
        yaw = YAW_DRIFT * self._time
        swung = yaw * math.hypot(*self.position[:2]) / 2
        level = JITTER**2 + (self._doubt - self._relief) ** 2 + swung**2
        height, tilt = JITTER**2 + self._leveller.doubt**2, ATTITUDE_ERROR**2
        return [level, level, height, tilt, tilt, tilt + yaw**2]

    def _move(self, moved: Array) -> None:
        self._walked = self._walked + moved
        self.position += moved

    def _tick_at(self, time: float) -> _Tick | None:
        nearest = min(self._ticks, key=lambda tick: abs(tick.time - time), default=None)
        return nearest if nearest and abs(nearest.time - time) < TICK else None
