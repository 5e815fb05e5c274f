"""How the torso moves, from the IMU and from whatever part of the robot is on the ground."""

from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.kinematics import Kinematics
from lbf_description.robot import EFFECTORS, LINKS, Robot

CONTACT_BAND = 0.002  # m; a corner this much above the lowest counts 1/e as much


class Step(NamedTuple):
    moved: Array  # m since the last tick, in the odom frame
    height: float  # m from the lowest corner up to the torso
    rise: float  # m from the lower foot up to the lower hand


class LegOdometry:
    """With no contact sensors, the lowest corner of any link is taken to be planted."""

    def __init__(self, robot: Robot) -> None:
        self._kinematics = Kinematics(robot)
        signs = np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
        corners = [
            (LINKS.index(name), middle + sign * half)
            for name in (*EFFECTORS, *(name for name in LINKS if name not in EFFECTORS))
            for middle, half in robot.link(name).boxes
            for sign in signs
            if sign[2] < 0 or name not in EFFECTORS
        ]
        self._links, self._corners = map(np.array, zip(*corners, strict=True))
        self._previous: Array | None = None

    def forget(self) -> None:
        self._previous = None

    def update(self, joints: Array, attitude: Array) -> Step:
        frames = self._kinematics.frames(joints)[self._links]
        in_torso = np.einsum("nij,nj->ni", frames[:, :3, :3], self._corners) + frames[:, :3, 3]
        corners, moved = in_torso @ attitude.T, np.zeros(3)
        if self._previous is not None:
            height = (corners[:, 2] + self._previous[:, 2]) / 2
            # Ranked by its lowest corner, a swinging foot with its toe down would pass for planted.
            soles = _soles(height)
            soles += (soles.mean(axis=1) - soles.min(axis=1))[:, None]
            weights = np.exp((height.min() - height) / CONTACT_BAND)
            moved = weights @ (self._previous - corners) / weights.sum()
        self._previous = corners
        feet, hands = _soles(corners[:, 2]).mean(axis=1).reshape(2, 2).min(axis=1).tolist()
        return Step(moved, -float(corners[:, 2].min()), hands - feet)


def _soles(per_corner: Array) -> Array:
    """A view of the rows for the four corners of each sole and palm, which come first."""
    return per_corner[: 4 * len(EFFECTORS)].reshape(len(EFFECTORS), 4, *per_corner.shape[1:])
