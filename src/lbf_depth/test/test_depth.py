"""Stereo on a textured plane, drawn here through OpenCV's own lens model."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_depth.backends import OpenCvBackend
from lbf_depth.baseline import baseline_of
from lbf_depth.calibration import Calibration, calibrate_pair, pinhole
from lbf_depth.freeze import FreezeWatch
from lbf_depth.rectify import Rectifier
from lbf_depth.stereo import Stereo

SIZE = (640, 480)
LENSES = (
    (np.array([[345.0, 0, 337], [0, 344, 236], [0, 0, 1]]), np.array([-0.03, 0.01, -0.01, 0.0])),
    (np.array([[348.0, 0, 325], [0, 346, 250], [0, 0, 1]]), np.array([-0.02, -0.01, 0.0, 0.0])),
)
TURN = cv2.Rodrigues(np.array([0.003, 0.011, 0.001]))[0]
SHIFT = np.array([-0.033, 0.0, 0.0])
LEFT, RIGHT = calibrate_pair(SIZE, *LENSES, TURN, SHIFT)


@cache
def rays(eye):
    pixels = np.indices(SIZE, dtype=np.float32).T.reshape(1, -1, 2).copy()
    flat = cv2.fisheye.undistortPoints(pixels, *LENSES[eye]).reshape(*SIZE[::-1], 2)
    return np.dstack([flat, np.ones(SIZE[::-1])])


def plane(distance):
    """Both images of a plane that is square to the rectified left camera."""
    texture = np.random.default_rng(0).integers(256, size=(256, 256), dtype=np.uint8)
    images = []
    for eye, (turn, shift) in enumerate([(np.eye(3), np.zeros(3)), (TURN, SHIFT)]):
        origin, directions = LEFT.rotation @ turn.T @ -shift, rays(eye) @ turn @ LEFT.rotation.T
        hits = origin + directions * (distance - origin[2]) / directions[..., 2:]
        texels = (hits[..., :2] / distance * 50).astype(np.float32)
        images.append(cv2.remap(texture, texels, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP))
    return images


def stereo(backend=None):
    return Stereo(LEFT, RIGHT, backend or OpenCvBackend())


class Fixed:
    size, encoding = OpenCvBackend.size, "mono8"

    def __init__(self, disparity):
        self.disparity = lambda *_: np.broadcast_to(disparity, (192, 256)).astype(np.float32)


@pytest.mark.parametrize("distance", [0.09, 0.2, 0.5, 1.0])
def test_a_plane_is_measured_to_a_quarter_of_a_pixel(distance):
    depth, fault, _ = stereo().depth(*plane(distance))
    assert not fault and depth.dtype == np.float32
    assert np.isfinite(depth).mean() > 0.75
    assert np.nanpercentile(np.abs(1 / depth - 1 / distance) * stereo().scale, 80) < 0.25


def test_the_left_is_blind_only_where_the_right_camera_cannot_see():
    depth = stereo().depth(*plane(0.4)).image  # 10 pixels of disparity
    assert np.isfinite(depth[:, 16:48]).mean() > 0.95
    assert not (np.abs(depth[:, :10] - 0.4) < 0.05).any()


def test_too_near_too_far_and_unknown_follow_rep_117():
    disparity = np.full((192, 256), 8.0)
    disparity[100, 100:103] = np.inf, 0.1, np.nan
    depth = stereo(Fixed(disparity)).depth(*plane(0.5)).image
    np.testing.assert_allclose(depth[100, 100:104], [-np.inf, np.inf, np.nan, 0.495], rtol=1e-3)


@pytest.mark.parametrize("grey", [0, 128])
@pytest.mark.parametrize("eye", [0, 1])
def test_a_blind_eye_gives_no_depth(grey, eye):
    pair = plane(0.5)
    pair[eye] = np.random.default_rng(0).normal(grey, 3, SIZE[::-1]).clip(0, 255).astype(np.uint8)
    depth, fault, _ = stereo().depth(*pair)
    assert np.isnan(depth).all()
    assert fault == f"the {('left', 'right')[eye]} image is dark or featureless"


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_back_end_that_is_not_finite_gives_no_depth(value):
    depth, fault, _ = stereo(Fixed(value)).depth(*plane(0.5))
    assert np.isnan(depth).all() and "matched only 0%" in fault


def test_swapped_images_are_named():
    left, right = plane(0.5)
    depth, fault, _ = stereo().depth(right, left)
    assert np.isnan(depth).all() and "swapped" in fault


def test_an_image_of_another_size_is_named():
    left, right = plane(0.5)
    assert "right image is 320x240" in stereo().depth(left, right[::2, ::2]).fault


def test_a_calibration_of_a_swapped_pair_is_refused():
    with pytest.raises(InputError, match="swap the cameras"):
        Rectifier(*calibrate_pair(SIZE, *LENSES, TURN, -SHIFT), (256, 192))


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"matrix": np.zeros((3, 3))}, "unset"),
        ({"distortion": np.full(4, np.nan)}, "not finite"),
        ({"distortion": np.zeros(5)}, "5 coefficients"),
        ({"distortion": np.array([-0.6, 0.0, 0.0, 0.0])}, "folds"),
        ({"rotation": np.zeros((3, 3))}, "not a rotation"),
        ({"projection": pinhole(SIZE, 33.0)}, "baseline of 33 m"),
        (
            {
                "size": (1080, 1080),
                "matrix": np.array([[850.0, 0, 627], [0, 854, 436], [0, 0, 1]]),
                "distortion": np.array([-0.235, 0.921, -2.505, 1.020]),
            },
            "fill only|folds",
        ),
    ],
)
def test_a_degenerate_calibration_is_refused(change, problem):
    with pytest.raises(InputError, match=problem):
        Rectifier(LEFT, replace(RIGHT, **change), (256, 192))


def test_a_swap_is_noticed_with_a_back_end_that_matches_anything():
    left, right = plane(0.5)
    assert "swapped" in stereo(Fixed(8.0)).depth(right, left).fault


def test_a_driver_that_goes_round_old_buffers_is_frozen_but_a_covered_lens_is_not():
    buffers, watch = (
        np.random.default_rng(0).integers(256, size=(4, 6, 8), dtype="u1"),
        FreezeWatch(),
    )
    assert [watch.frozen(i, buffers[i % 4]) for i in range(40)] == [False] * 4 + [True] * 36
    assert not any(watch.frozen(i, np.zeros((6, 8), "u1")) for i in range(40, 50))


def from_ros_calibrator(slider=0.0, shift=SHIFT):
    """What StereoCalibrator.set_alpha of ROS's camera_calibration leaves, to a file's decimals."""
    *turns, left, right, _ = cv2.fisheye.stereoRectify(
        *LENSES[0],
        *LENSES[1],
        SIZE,
        TURN,
        shift,
        cv2.CALIB_ZERO_DISPARITY,
        newImageSize=SIZE,
        balance=slider,
    )
    eyes = []
    for (matrix, distortion), turn, projection in zip(LENSES, turns, (left, right), strict=True):
        projection[:, :3] = matrix @ turn
        eyes.append(Calibration(SIZE, matrix, distortion, turn.round(6), projection.round(5)))
    return eyes


def test_a_pair_from_the_ros_calibrator_gives_true_depth():
    left, right = from_ros_calibrator()
    assert -right.projection[0, 3] / right.projection[0, 0] < 0.9 * 0.033
    depth = Stereo(left, right, OpenCvBackend()).depth(*plane(0.5)).image
    assert np.nanmedian(depth) == pytest.approx(0.5, abs=0.01)
    assert baseline_of(*from_ros_calibrator(shift=2 * SHIFT)) == pytest.approx(0.066, rel=1e-3)


@pytest.mark.parametrize("slider", [0.3, 0.6, 1.0])
def test_the_ros_calibrators_slider_cannot_shrink_depth_unnoticed(slider):
    with pytest.raises(InputError, match="slider at 0"):
        baseline_of(*from_ros_calibrator(slider))


def test_a_projection_of_no_known_kind_is_refused():
    left, right = from_ros_calibrator()
    with pytest.raises(InputError, match="not a rectified camera's"):
        baseline_of(left, replace(right, projection=right.projection * 0.8))
