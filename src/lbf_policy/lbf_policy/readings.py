"""The driver's two messages, as what a skill may know."""

import math
from functools import lru_cache
from itertools import compress

import numpy as np
from sensor_msgs.msg import Imu, JointState

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS
from lbf_skills.sensed import Sensed


@lru_cache(2)
def _order(names: tuple[str, ...]) -> tuple[Array, Array]:
    """Which of our joints are named, and where."""
    known = [j for j, name in enumerate(JOINTS) if name in names]
    return np.array(known, int), np.array([names.index(JOINTS[j]) for j in known], int)


def rotation_of(x: float, y: float, z: float, w: float) -> Array:
    """(3, 3). From cold caches, SciPy takes longer over this than the network does."""
    s = 2 / (x * x + y * y + z * z + w * w)
    rows = [
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ]
    return np.array(rows)


class Readings:
    """A joint that a message leaves out keeps its last good reading, which grows older."""

    def __init__(self) -> None:
        self._joints = np.full((2, 1, len(JOINTS)), np.nan)  # angles, then speeds
        self.ages = np.full(len(JOINTS), np.inf)  # messages since each was last read

    def take(self, joints: JointState, imu: Imu, max_age: float) -> Sensed:
        """Raises ValueError for readings that cannot be real, or that are too old."""
        if not len(joints.name) == len(joints.position) == len(joints.velocity):
            raise ValueError("joint_states needs a position and a velocity for each name")
        turn, rate = imu.orientation, imu.angular_velocity
        quaternion, body_rate = [turn.x, turn.y, turn.z, turn.w], [rate.x, rate.y, rate.z]
        if not math.isfinite(sum(joints.position) + sum(joints.velocity) + sum(body_rate)):
            raise ValueError("a joint or gyro reading is not finite")
        if not abs(math.hypot(*quaternion) - 1) < 0.1:
            raise ValueError("the IMU's orientation is not a unit quaternion")
        known, order = _order(tuple(joints.name))
        values = np.array(joints.position + joints.velocity).reshape(2, 1, len(joints.name))
        self._joints[..., known] = values[..., order]
        self.ages += 1
        self.ages[known] = 0
        if self.ages.max() >= max_age:
            lacking = ", ".join(compress(JOINTS, self.ages >= max_age))
            raise ValueError(f"joint_states lacks {lacking}")
        angles, speeds = self._joints.copy()
        return Sensed(angles, speeds, rotation_of(*quaternion)[None], np.array([body_rate]))
