"""The driver's two messages, as what a skill may know."""

import math
from functools import lru_cache

import numpy as np
from sensor_msgs.msg import Imu, JointState

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS
from lbf_skills.sensed import Sensed


@lru_cache(1)
def _order(names: tuple[str, ...]) -> Array:
    if missing := [name for name in JOINTS if name not in names]:
        raise ValueError(f"joint_states lacks {', '.join(missing)}")
    return np.array([names.index(name) for name in JOINTS])


def _attitude(x: float, y: float, z: float, w: float) -> Array:
    """(1, 3, 3). From cold caches, SciPy takes longer over this than the network does."""
    s = 2 / (x * x + y * y + z * z + w * w)
    rows = [
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ]
    return np.array([rows])


def read_sensors(joints: JointState, imu: Imu) -> Sensed:
    """Raises ValueError for readings that cannot be real."""
    order = _order(tuple(joints.name))
    if not len(joints.name) == len(joints.position) == len(joints.velocity):
        raise ValueError("joint_states needs a position and a velocity for each name")
    angles, speeds = (
        np.frombuffer(joints.position + joints.velocity).reshape(2, 1, -1).take(order, 2)
    )
    turn, rate = imu.orientation, imu.angular_velocity
    quaternion, body_rate = [turn.x, turn.y, turn.z, turn.w], [rate.x, rate.y, rate.z]
    if not math.isfinite(sum(joints.position) + sum(joints.velocity) + sum(body_rate)):
        raise ValueError("a joint or gyro reading is not finite")
    if not abs(math.hypot(*quaternion) - 1) < 0.1:
        raise ValueError("the IMU's orientation is not a unit quaternion")
    return Sensed(angles, speeds, _attitude(*quaternion), np.array([body_rate]))
