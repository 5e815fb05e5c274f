"""Checking how the IMUs are mounted, from which way is up in poses that a person can hold."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError

UP = {"upright": (0, 0, 1), "face_down": (-1, 0, 0), "face_up": (1, 0, 0)}  # in the torso's axes
HELD_BY_EYE = 15.0  # degrees that a torso may be from the pose that was meant
# Roll, pitch and yaw in degrees, the simplest first.
QUARTER_TURNS = sorted(
    product((0, 90, -90, 180), repeat=3), key=lambda a: (np.count_nonzero(a), sum(map(abs, a)))
)


def check_mounts(ups: Array, poses: Sequence[str], declared: Sequence[Sequence[float]]) -> float:
    """The worst tilt in degrees, if the `declared` turns fit; else an error naming those that do.

    `ups` is (sensor, pose, 3): which way was up, had each sensor been on its stock mount.
    """
    worst = max(_tilt(seen, poses, turn) for seen, turn in zip(ups, declared, strict=False))
    if worst <= HELD_BY_EYE:
        return worst
    problem = f"the torso reads {worst:.0f}° from {' or '.join(poses)}"
    turns = []
    for seen, own in zip(ups, declared, strict=False):
        fitting = [
            turn for turn in (own, *QUARTER_TURNS) if _tilt(seen, poses, turn) <= HELD_BY_EYE
        ]
        if not fitting:
            raise InputError(
                f"{problem}, and no quarter turn of an IMU explains it; check the pose"
            )
        turns.append(",".join(f"{angle:g}" for angle in fitting[0]))
    cure = f"`imu_turn_deg: [{','.join(dict.fromkeys(turns))}]`"
    if shows_every_turn(poses):
        raise InputError(f"{problem}; if it was held so, set {cure}")
    raise InputError(f"{problem}; hold it so, or give --poses. If it is, try {cure}")


def shows_every_turn(poses: Sequence[str]) -> bool:
    """Gravity in one pose shows no turn about the vertical, nor does the same pose upside down."""
    return bool(np.linalg.matrix_rank([UP[pose] for pose in poses]) > 1)


def _tilt(ups: Array, poses: Sequence[str], turn: Sequence[float]) -> float:
    turned = ups @ Rotation.from_euler("xyz", turn, degrees=True).as_matrix().T
    cosines = np.sum(turned * [UP[pose] for pose in poses], axis=1)
    return math.degrees(math.acos(np.clip(cosines.min(), -1, 1)))
