"""Where the torso is, from the IMU and from whichever hands and feet are on the ground."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.kinematics import Kinematics
from lbf_description.robot import EFFECTORS, LINKS, TICK, Robot

CONTACT_BAND = 0.002  # m; a corner this much above the lowest counts 1/e as much
SMOOTHING = 0.15  # a tick, on the velocity


class Odometry:
    """With no contact sensors, the lowest sole is taken to be planted, on its lowest corner."""

    def __init__(self, robot: Robot) -> None:
        self._kinematics = Kinematics(robot)
        self._links = [LINKS.index(name) for name in EFFECTORS]
        signs = np.array([[1, 1, -1], [1, -1, -1], [-1, 1, -1], [-1, -1, -1]])
        boxes = [robot.link(name).boxes[0] for name in EFFECTORS]
        self._corners = np.array([middle + signs * half for middle, half in boxes])
        self._previous: Array | None = None
        self.position = np.zeros(3)  # m; z is the height above the lowest corner
        self.velocity = np.zeros(3)  # m/s in the odom frame

    def update(self, joints: Array, attitude: Array) -> None:
        frames = self._kinematics.frames(joints)[self._links]
        in_torso = self._corners @ frames[:, :3, :3].swapaxes(1, 2) + frames[:, None, :3, 3]
        corners = in_torso @ attitude.T
        if self._previous is not None:
            height = (corners[..., 2] + self._previous[..., 2]) / 2
            # Ranked by its lowest corner, a swinging foot with its toe down would pass for planted.
            height += (height.mean(axis=1) - height.min(axis=1))[:, None]
            weights = np.exp((height.min() - height.ravel()) / CONTACT_BAND)
            moved = weights @ (self._previous - corners).reshape(-1, 3) / weights.sum()
            self.position += moved
            self.velocity += SMOOTHING * (moved / TICK - self.velocity)
        self.position[2] = -corners[..., 2].min()
        self._previous = corners
