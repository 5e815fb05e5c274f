"""From two raw fisheye images to two pinhole images whose rows line up."""

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.baseline import baseline_of
from lbf_depth.calibration import Calibration, is_rotation, pinhole

MIN_COVERAGE = 0.85  # share of a rectified image that the raw one must fill


class Rectifier:
    """Of the calibration's rectification, only the rotations and the baseline are kept."""

    def __init__(self, left: Calibration, right: Calibration, size: tuple[int, int]) -> None:
        projection = pinhole(size)
        self._left, in_left = _map("left", left, size)
        self._right, in_right = _map("right", right, size)
        self.covered: Array = in_left & in_right
        self.baseline = baseline_of(left, right)  # m
        self.camera = Calibration(size, projection[:, :3], np.zeros(5), left.rotation, projection)

    def __call__(self, left: Array, right: Array) -> tuple[Array, Array]:
        return _warp(left, self._left), _warp(right, self._right)


def _warp(image: Array, maps: tuple[Array, Array]) -> Array:
    smooth = cv2.blur(image, (3, 3))  # averages the raw pixels that the smaller image skips
    return cv2.remap(smooth, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _map(side: str, eye: Calibration, size: tuple[int, int]) -> tuple[tuple[Array, Array], Array]:
    """Where each rectified pixel lies in the raw image, and whether it lies inside."""

    def refusal(problem: str) -> InputError:
        return InputError(f"{side} camera_info: {problem}; calibrate the cameras again")

    focals = [eye.matrix[0, 0], eye.matrix[1, 1], eye.projection[0, 0]]
    if not all(np.isfinite(value).all() for value in vars(eye).values()) or min(focals) <= 0:
        raise refusal("K, D, R or P is unset or not finite")
    if eye.distortion.size != 4:
        raise refusal(f"D has {eye.distortion.size} coefficients, not 4")
    if not is_rotation(eye.rotation):
        raise refusal("R is not a rotation")
    x, y = cv2.fisheye.initUndistortRectifyMap(
        eye.matrix, eye.distortion, eye.rotation, pinhole(size)[:, :3], size, cv2.CV_32FC1
    )
    covered = (x >= 0) & (x <= eye.size[0] - 1) & (y >= 0) & (y <= eye.size[1] - 1)
    if covered.mean() < MIN_COVERAGE:
        raise refusal(f"K, D and R fill only {covered.mean():.0%} of the rectified image")
    if (np.gradient(x, axis=1)[covered] <= 0).any() or (np.gradient(y, axis=0)[covered] <= 0).any():
        raise refusal("D folds the image over itself")
    return cv2.convertMaps(x, y, cv2.CV_16SC2), covered
