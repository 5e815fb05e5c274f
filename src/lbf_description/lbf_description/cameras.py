"""Where the two cameras sit."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot

# m, in the head's frame: just behind the lenses' fronts, which are 23.7 mm ahead in ToddlerBot's
# drawings. Both face along the head's x axis.
CAMERA_MOUNTS = {
    "left": np.array([0.020, 0.0165, 0.048]),
    "right": np.array([0.020, -0.0165, 0.048]),
}
# Columns: the optical frame's x (right), y (down) and z (forward), in the head's axes.
OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


def camera_in_torso(neck_yaw: float, neck_pitch: float, side: str = "left") -> tuple[Array, Array]:
    """A camera's position in the torso's frame, and the rotation from its optical frame."""
    robot = load_robot()  # the variants share neck and head
    cy, sy, cp, sp = (
        np.cos(neck_yaw),
        np.sin(neck_yaw),
        np.cos(neck_pitch),
        np.sin(neck_pitch),
    )
    head = np.array([[cy * cp, -sy, cy * sp], [sy * cp, cy, sy * sp], [-sp, 0.0, cp]])
    pivot = robot.link("neck").offset + robot.link("head").offset  # on the yaw axis
    return pivot + head @ CAMERA_MOUNTS[side], head @ OPTICAL
