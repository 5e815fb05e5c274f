"""The simulated fisheye pair: a wide pinhole view from each eye, bent through its lens."""

import math
from typing import NamedTuple

import cv2
import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_depth.calibration import calibrate_pair
from lbf_description.cameras import CAMERA_MOUNTS, OPTICAL
from lbf_description.robot import TICK
from lbf_sim.conditions import USUAL, Conditions
from lbf_sim.head_view import HeadView, Pinhole

SIZE = (640, 480)  # px
# Software rendering pays by the pixel, so the view is drawn about as finely as stereo samples it.
VIEW_SIZE = (480, 336)  # px
VIEW_FOCAL = 130.0  # px
MIDDLE_SIZE = (296, 224)  # px of the view: all that stereo uses
RIM_COARSENESS = 3  # the rest is drawn this much smaller

# How units differ from the drawing (standard deviations). Calibration measures these.
FOCAL, FOCAL_SPREAD, CENTRE_SPREAD = 345.0, 2.0, 6.0  # px
DISTORTION, DISTORTION_SPREAD = (-0.02, 0.0, 0.0, 0.0), (0.006, 0.004, 0.002, 0.001)
EYE_TURN = 0.005  # rad
EYE_SHIFT = 0.0002  # m
# What calibration gets wrong, and what it cannot measure: how the pair sits in the head.
INTRINSIC_ERROR = 0.1  # px
MOUNT_TURN = 0.007  # rad
MOUNT_SHIFT = 0.001  # m
LENS_DEPTH = 0.005  # m either way along the head: no drawing gives a lens's optical centre

NOISE = (1.5, 3.5)  # grey levels
GAIN = (0.85, 1.15)  # the eyes' exposures differ
BLUR_STEP = 0.005  # s of exposure for each view after the first that is blended into an image


class _Eye(NamedTuple):
    position: Array  # in the head's frame
    rotation: Array  # from the optical frame to the head's
    maps: tuple[Array, Array]  # where each raw pixel lies in the view
    gain: float
    early: float  # s before the frame's stamp that its exposure ends


class StereoCameras:
    """One seeded unit. Create, use and close it in a single thread, which owns its GL context."""

    def __init__(
        self, model: mujoco.MjModel, rng: np.random.Generator, conditions: Conditions = USUAL
    ) -> None:
        self._rng = rng
        exposure = conditions.exposure or 0.0
        nodes, weights = np.polynomial.legendre.leggauss(1 + math.ceil(exposure / BLUR_STEP))
        self._instants, self._weights = exposure * (1 + nodes) / 2, (weights / 2).astype("f")
        mount, shift = _turn(rng, MOUNT_TURN) @ OPTICAL, rng.normal(0, MOUNT_SHIFT, 3)
        shift[0] += rng.spawn(1)[0].uniform(-LENS_DEPTH, LENS_DEPTH)
        skews = rng.spawn(1)[0].permutation([0.0, conditions.camera_skew or 0.0])
        lenses = [_lens(rng) for _ in CAMERA_MOUNTS]
        self._eyes = left, right = [
            _Eye(
                position=position + shift + rng.normal(0, EYE_SHIFT, 3),
                rotation=mount @ _turn(rng, EYE_TURN),
                maps=_lens_maps(*lens),
                gain=rng.uniform(*GAIN),
                early=skew,
            )
            for position, lens, skew in zip(CAMERA_MOUNTS.values(), lenses, skews, strict=True)
        ]
        errors = rng.normal(0, INTRINSIC_ERROR, (2, 3, 3)) * [[1, 0, 1], [0, 1, 1], [0, 0, 0]]
        self.calibration = calibrate_pair(
            SIZE,
            (lenses[0][0] + errors[0], lenses[0][1]),
            (lenses[1][0] + errors[1], lenses[1][1]),
            rotation=right.rotation.T @ left.rotation,
            translation=right.rotation.T @ (left.position - right.position),
        )
        # Each image takes a random window of this, which costs far less than fresh noise.
        noise = rng.normal(0, rng.uniform(*NOISE), (2 * SIZE[1], 2 * SIZE[0]))
        self._noise = noise.round().astype(np.int8)
        self._view = HeadView(model)

    def capture(self, qpos: Array, before: Array | None = None) -> tuple[Array, ...]:
        """The raw left and right images, 8-bit grey. `before` is qpos a tick ago, if it moves."""
        return tuple(self._expose(eye, qpos, before) for eye in self._eyes)

    def left_pose(self, qpos: Array, before: Array | None = None) -> Array:
        """(4, 4): the left camera's optical frame in the world, half way through its exposure."""
        left = self._eyes[0]
        self._view.pose(_earlier(qpos, before, left.early + self._weights @ self._instants))
        return self._view.in_world(left.position, left.rotation)

    def true_depth(
        self, qpos: Array, size: tuple[int, int], focal: float, before: Array | None = None
    ) -> Array:
        """What perfect stereo would measure, in the rectified left camera."""
        self.left_pose(qpos, before)
        left = self._eyes[0]
        rectified = left.rotation @ self.calibration[0].rotation.T
        return self._view.depth(Pinhole(left.position, rectified, size, focal))

    def close(self) -> None:
        self._view.close()

    def _expose(self, eye: _Eye, qpos: Array, before: Array | None) -> Array:
        views = [self._draw(eye, _earlier(qpos, before, eye.early + ago)) for ago in self._instants]
        view = views[0] if len(views) == 1 else np.tensordot(self._weights, views, 1)
        image = cv2.remap(view, *eye.maps, cv2.INTER_LINEAR)
        x, y = self._rng.integers(SIZE)
        noise = self._noise[y : y + SIZE[1], x : x + SIZE[0]]
        return cv2.add(cv2.convertScaleAbs(image, alpha=eye.gain), noise, dtype=cv2.CV_8U)

    def _draw(self, eye: _Eye, qpos: Array) -> Array:
        self._view.pose(qpos)
        size = (VIEW_SIZE[0] // RIM_COARSENESS, VIEW_SIZE[1] // RIM_COARSENESS)
        whole = Pinhole(eye.position, eye.rotation, size, VIEW_FOCAL / RIM_COARSENESS)
        view = cv2.resize(self._view.grey(whole), VIEW_SIZE)
        x, y = np.subtract(VIEW_SIZE, MIDDLE_SIZE) // 2
        middle = Pinhole(eye.position, eye.rotation, MIDDLE_SIZE, VIEW_FOCAL)
        view[y:-y, x:-x] = self._view.grey(middle)
        return view


def _earlier(qpos: Array, before: Array | None, seconds: float) -> Array:
    """MuJoCo will normalise the quaternion."""
    return qpos if before is None else qpos - (qpos - before) * seconds / TICK


def _turn(rng: np.random.Generator, spread: float) -> Array:
    return np.asarray(Rotation.from_rotvec(rng.normal(0, spread, 3)).as_matrix())


def _lens(rng: np.random.Generator) -> tuple[Array, Array]:
    focal = rng.normal(FOCAL, FOCAL_SPREAD)
    x, y = rng.normal(np.divide(SIZE, 2), CENTRE_SPREAD)
    matrix = np.array([[focal, 0.0, x], [0.0, focal, y], [0.0, 0.0, 1.0]])
    return matrix, rng.normal(DISTORTION, DISTORTION_SPREAD)


def _lens_maps(matrix: Array, distortion: Array) -> tuple[Array, Array]:
    """The lens model inverted by table, which is 10 times faster than OpenCV's iteration."""
    x, y = np.meshgrid(*[(np.arange(SIZE[i]) - matrix[i, 2]) / matrix[i, i] for i in range(2)])
    angles = np.linspace(1e-6, 1.4, 2000)
    radii = angles * np.polynomial.polynomial.polyval(angles**2, [1.0, *distortion])
    stretch = VIEW_FOCAL * np.interp(np.hypot(x, y), radii, np.tan(angles) / radii)
    view_x, view_y = (
        (stretch * offset + (side - 1) / 2).astype(np.float32)
        for offset, side in zip((x, y), VIEW_SIZE, strict=True)
    )
    return cv2.convertMaps(view_x, view_y, cv2.CV_16SC2)
