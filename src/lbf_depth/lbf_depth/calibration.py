"""A stereo pair's calibration, in the terms of ROS's CameraInfo."""

from dataclasses import dataclass

import cv2
import numpy as np

from lbf_common.arrays import Array

FISHEYE = "equidistant"  # the model, as ROS names it
# Focal length of a rectified image over its width: 94 degrees across, which the lenses just fill.
FOCAL_PER_WIDTH = 120 / 256


@dataclass(frozen=True, eq=False)
class Calibration:
    """One camera: an equidistant fisheye, and the pinhole that it is rectified to."""

    size: tuple[int, int]  # px: width, height
    matrix: Array  # K (3, 3), of the raw image
    distortion: Array  # D (4,)
    rotation: Array  # R (3, 3): from the optical frame to the rectified one
    projection: Array  # P (3, 4), of the rectified image; P[0, 3] is -focal * baseline

    def same_as(self, other: "Calibration") -> bool:
        """Compared as bytes, which is quick enough for every frame, and takes NaN for NaN."""
        ours, theirs = (
            [np.asarray(value, float).tobytes() for value in vars(one).values()]
            for one in (self, other)
        )
        return ours == theirs


def pinhole(size: tuple[int, int], baseline: float = 0.0) -> Array:
    """The projection that we rectify to. OpenCV's own choice can be useless on wide lenses."""
    width, height = size
    focal = FOCAL_PER_WIDTH * width
    return np.array(
        [
            [focal, 0.0, (width - 1) / 2, -focal * baseline],
            [0.0, focal, (height - 1) / 2, 0.0],
            [0.0, 0.0, 1.0, 0.0],
        ]
    )


def calibrate_pair(
    size: tuple[int, int],
    left: tuple[Array, Array],
    right: tuple[Array, Array],
    rotation: Array,
    translation: Array,
) -> tuple[Calibration, Calibration]:
    """Complete two lenses' (K, D), given that `x_right = rotation @ x_left + translation`."""
    turn_left, turn_right, *_ = cv2.fisheye.stereoRectify(
        *left, *right, size, rotation, translation, flags=cv2.CALIB_ZERO_DISPARITY
    )
    baseline = -(turn_right @ translation)[0]
    return (
        Calibration(size, *left, turn_left, pinhole(size)),
        Calibration(size, *right, turn_right, pinhole(size, baseline)),
    )


def calibrate_either_order(
    size: tuple[int, int],
    first: tuple[Array, Array],
    second: tuple[Array, Array],
    rotation: Array,
    translation: Array,
) -> tuple[tuple[Calibration, Calibration], bool]:
    """As `calibrate_pair`, giving left and right; and whether the first lens was the right one."""
    if translation[0] > 0:
        return calibrate_pair(size, second, first, rotation.T, -rotation.T @ translation), True
    return calibrate_pair(size, first, second, rotation, translation), False


def is_rotation(matrix: Array) -> bool:
    return np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) and bool(np.linalg.det(matrix) > 0)
