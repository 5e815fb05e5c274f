"""Visual odometry: how the camera moved from one frame to the next."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_depth.calibration import Calibration
from lbf_depth.features import follow
from lbf_depth.level_edges import LevelEdges
from lbf_depth.stereo import Depth

MIN_POINTS = 6  # that agree
MIN_SHARE = 0.5  # of those that were followed
POINT_ERROR = 0.25  # px
ROUNDS = (40, 16, 6, 3, 2, 2)  # times that, beyond which a point counts for little
THUMBNAIL = (64, 48)  # px
MIN_PEAK = 0.2  # of the phase correlation between thumbnails
STEADY = 0.6  # share of the last frame's travel that the next is expected to repeat
OWN_SHARE = 0.2  # of a frame's difference from the one before, which is believed
NEARNESS_ERROR = 0.04  # 1/m, of one point
STRAIN = np.array([0.05, 0.04])  # what to expect of that difference: in scale, and in offset (1/m)


class Motion(NamedTuple):
    """The camera now, in the camera's frame as it was."""

    rotation: Array  # (3, 3)
    position: Array  # m
    covariance: Array  # (3, 3) m², of the position

    @property
    def matrix(self) -> Array:
        return np.block([[self.rotation, self.position[:, None]], [np.eye(4)[3]]])

    def in_axes(self, axes: Array) -> "Motion":
        """For a frame fixed to the camera. `axes` rotates that frame into the present one."""
        return Motion(
            axes.T @ self.rotation @ axes, self.position @ axes, axes.T @ self.covariance @ axes
        )


class VisualOdometry:
    """It also adds level edges to depth, and steadies its scale.

    A head that moves sideways between the eyes' captures changes the baseline, by 5% in 16 ms of
    walking. One pair cannot show that, but the frames before it can, as it sways both ways.
    """

    def __init__(self, camera: Calibration) -> None:
        self._camera, self._edges = camera, LevelEdges(camera.matrix)
        self._last = Depth(np.empty(0))
        self._moved: Array = np.zeros(3)  # m between the last two frames that were followed

    def update(self, depth: Depth, turn: Array | None = None) -> tuple[Depth, Motion | None]:
        """Returns the depth, rescaled; and the left optical frame's motion since the last call.

        `turn` is that motion's rotation by the gyro, with which far quicker turns are followed.
        """
        depth, motion = self._track(depth, turn)
        if view := depth.view:
            depth = depth._replace(image=depth.image.copy())
            self._edges.fill(view.image, depth.image, motion.matrix if motion else None)
        return depth, motion.in_axes(self._camera.rotation) if motion else None

    def _track(self, depth: Depth, turn: Array | None) -> tuple[Depth, Motion | None]:
        last, self._last = self._last, depth
        if not last.view or not depth.view:
            return depth, None
        (first, points), second = last.view, depth.view.image
        nearness = 1 / _at(last.image, points)
        points, nearness = points[np.isfinite(nearness)], nearness[np.isfinite(nearness)]
        if turn is None or not len(points):
            turn, found = np.eye(3), follow(first, second, points, points + _shift(first, second))
        else:
            turn = self._camera.rotation @ turn.T @ self._camera.rotation.T
            found = self._follow_turned(first, second, points, nearness, turn)
        good = np.isfinite(found[:, 0])
        focal, centre = self._camera.matrix[0, 0], self._camera.matrix[:2, 2]
        before, after = (points[good] - centre) / focal, (found[good] - centre) / focal
        if not (solved := _solve(before, nearness[good], after, POINT_ERROR / focal, turn)):
            return depth, None
        motion, nearness, agree = solved
        self._moved = motion.position @ motion.rotation
        measured = 1 / _at(depth.image, found[good])
        if (usable := agree & np.isfinite(measured)).sum() >= MIN_POINTS:
            scale, offset = (1 - OWN_SHARE) * _strain(nearness[usable], measured[usable])
            self._last = depth._replace(image=_restored(depth.image, scale, offset))
        return self._last, motion

    def _follow_turned(
        self, first: Array, second: Array, points: Array, nearness: Array, turn: Array
    ) -> Array:
        """The earlier image is turned to face as the later does, so that patches are alike."""
        matrix = self._camera.matrix
        homography = matrix @ turn @ np.linalg.inv(matrix)
        turned = cv2.warpPerspective(first, homography, first.shape[::-1], borderValue=128)
        rays = np.c_[points, np.ones(len(points))] @ homography.T
        moved = rays - STEADY * nearness[:, None] * (matrix @ self._moved)
        start, guess = (r[:, :2] / np.maximum(r[:, 2:], 0.1) for r in (rays, moved))
        return follow(turned, second, start.astype(np.float32), guess.astype(np.float32))


def _at(depth: Array, points: Array) -> Array:
    x, y = np.rint(points).astype(int).T
    return np.where(depth[y, x] > 0, depth[y, x], np.nan)


def _strain(expected: Array, measured: Array) -> Array:
    """The scale and offset that take one set of inverse depths to the other, by a robust fit."""
    terms, off = np.array([expected, np.ones_like(expected)]), measured - expected
    residual = off - np.sort(off)[len(off) // 2]
    for reach in (4, 2, 2):
        weighted = terms / (1 + (residual / (reach * NEARNESS_ERROR)) ** 2) ** 2
        prior = np.diag(NEARNESS_ERROR / STRAIN) ** 2
        strain = np.linalg.solve(weighted @ terms.T + prior, weighted @ off)
        residual = off - strain @ terms
    return np.asarray(strain)


def _restored(depth: Array, scale: float, offset: float) -> Array:
    with np.errstate(divide="ignore"):
        restored = np.float32(1 + scale) / np.maximum(1 / depth - np.float32(offset), 0)
    return np.where(np.isfinite(depth), restored, depth)


def _shift(first: Array, second: Array) -> Array:
    """px that the whole image moved, which a quick turn makes more than following can find."""
    small = [
        cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA).astype(np.float32) - 128
        for image in (first, second)
    ]
    shift, strength = cv2.phaseCorrelate(*small, cv2.createHanningWindow(THUMBNAIL, cv2.CV_32F))
    scale = first.shape[1] / THUMBNAIL[0] if strength > MIN_PEAK else 0.0
    return np.array(shift, np.float32) * scale


def _solve(
    before: Array, nearness: Array, after: Array, error: float, turn: Array
) -> tuple[Motion, Array, Array] | None:
    """Gauss-Newton on where the points appear. With inverse depths, far points serve too.

    `turn` is a guess at the rotation from the earlier frame to the later. With the motion come the
    points' new inverse depths, and which of them agree with it.
    """
    if len(before) < MIN_POINTS:
        return None
    rays = np.c_[before, np.ones(len(before))]
    shift = np.zeros(3)
    terms = np.zeros((len(rays), 2, 6))
    for index, reach in enumerate(ROUNDS):
        moved = rays @ turn.T + nearness[:, None] * shift
        (x, y), near = moved[:, :2].T / moved[:, 2], nearness / moved[:, 2]
        residual = (after - np.c_[x, y]) / error
        off = residual - (np.median(residual, axis=0) if index == 0 else 0)
        weights = 1 / (1 + (off**2).sum(axis=1) / reach**2) ** 2
        terms[:, 0, [0, 1, 2, 3, 5]] = np.c_[-x * y, 1 + x * x, -y, near, -x * near]
        terms[:, 1, [0, 1, 2, 4, 5]] = np.c_[-1 - y * y, x * y, x, near, -y * near]
        weighted = (terms * weights[:, None, None]).reshape(-1, 6).T / error
        covariance = np.linalg.inv(weighted @ terms.reshape(-1, 6) / error + np.eye(6))
        step = covariance @ weighted @ residual.ravel()
        small = Rotation.from_rotvec(step[:3]).as_matrix()
        turn, shift = small @ turn, small @ shift + step[3:]
    if (agree := weights > 0.1).sum() < max(MIN_POINTS, MIN_SHARE * len(rays)):
        return None
    return Motion(turn.T, -turn.T @ shift, turn.T @ covariance[3:, 3:] @ turn), near, agree
