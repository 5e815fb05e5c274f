"""Forward kinematics in numpy, for the robot's side, where there is no MuJoCo."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import LINKS, Robot


class Kinematics:
    def __init__(self, robot: Robot) -> None:
        links = robot.links[1:]
        self._parents = [LINKS.index(link.parent) for link in links]
        self._cross = np.array([np.cross(np.eye(3), link.axis) for link in links])
        self._cross_squared = self._cross @ self._cross
        self._local = np.tile(np.eye(4), (len(links), 1, 1))
        self._local[:, :3, 3] = [link.offset for link in links]

    def frames(self, joints: Array) -> Array:
        """(31, 4, 4): every link's pose in the torso's frame, in the order of `LINKS`."""
        angles = joints[:, None, None]
        self._local[:, :3, :3] = (
            np.eye(3) + np.sin(angles) * self._cross + (1 - np.cos(angles)) * self._cross_squared
        )
        frames = [np.eye(4)]
        for parent, local in zip(self._parents, self._local, strict=True):
            frames.append(frames[parent].dot(local))
        return np.array(frames)
