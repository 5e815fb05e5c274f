"""The distance between the cameras, which sets the scale of all depth, from their P matrices."""

import cv2
import numpy as np

from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration
from lbf_description.cameras import CAMERA_MOUNTS

STOCK = float(np.linalg.norm(CAMERA_MOUNTS["left"] - CAMERA_MOUNTS["right"]))  # m
LIMITS = (0.01, 0.3)  # m
SAME = 0.05  # share by which two baselines may differ and be the same robot's
ROUNDING = 0.02  # px in P, from a file's few decimals


def baseline_of(left: Calibration, right: Calibration) -> float:
    """In metres."""
    eyes = (left, right)
    if any(np.tril(eye.projection, -1).any() for eye in eyes):
        baseline = _from_ros_calibrator(left, right)
    else:
        offsets = [-eye.projection[0, 3] / eye.projection[0, 0] for eye in eyes]
        baseline = float(offsets[1] - offsets[0])
    if baseline < 0:
        raise InputError(
            "camera_info: P puts the right camera on the left; swap the cameras and recalibrate"
        )
    if not LIMITS[0] <= baseline <= LIMITS[1]:
        raise InputError(
            f"camera_info: P gives a baseline of {baseline:.3g} m; "
            "calibrate the cameras as a pair, in metres"
        )
    return baseline


def _from_ros_calibrator(left: Calibration, right: Calibration) -> float:
    """For a fisheye pair, ROS's camera_calibration writes K @ R over OpenCV's P[:, :3].

    P[0, 3] is still the baseline times the focal length that cv2.fisheye.stereoRectify chose,
    so choose that again. It depends on the calibrator's `scale` slider, which is not saved. The
    slider starts at 0, and a higher setting makes the baseline seem shorter.
    """
    eyes = (left, right)
    if not all(np.allclose(e.projection[:, :3], e.matrix @ e.rotation, 0, ROUNDING) for e in eyes):
        raise InputError("camera_info: P is not a rectified camera's; calibrate the cameras again")
    offset = float(left.projection[0, 3] - right.projection[0, 3])
    baseline, longest = (offset / min(_focal(eye, slider) for eye in eyes) for slider in (0, 1))
    if baseline * (1 + SAME) < STOCK < longest * (1 + SAME):
        raise InputError(
            f"camera_info: P gives a baseline of {1000 * baseline:.1f} mm, where a stock robot's "
            f"is {1000 * STOCK:.0f}; save from camera_calibration with its `scale` slider at 0, "
            "or use `lbf calibrate cameras`"
        )
    return baseline


def _focal(eye: Calibration, balance: float) -> float:
    matrix = cv2.fisheye.estimateNewCameraMatrixForUndistortRectify(
        eye.matrix, eye.distortion, eye.size, eye.rotation, balance=balance
    )
    return float(matrix[1, 1])
