"""Metric depth from a raw stereo pair."""

from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.alignment import Aligner
from lbf_depth.backends import Backend, OpenCvBackend
from lbf_depth.calibration import Calibration
from lbf_depth.features import View, view_of
from lbf_depth.rectify import Rectifier

MIN_DISPARITY = 0.5  # px; less is too far to measure
PATCH = 4  # px
MIN_CONTRAST = 2.0  # grey levels between neighbouring patches; sensor noise alone gives 0.5
BLIND = 0.1  # times the other eye's share of textured patches
MIN_MATCHED = 0.25  # times that share; unrelated images match by chance in a few per cent
MIN_SHARE = 0.01  # of the image
DECISIVE = 0.2  # share of the image that must match to settle the order of the cameras
CLEARLY_MORE = 1.5  # times as many matches in one order of the cameras as in the other


class Depth(NamedTuple):
    image: Array  # float32 m along the optical axis; -Inf too near, +Inf too far, NaN unknown
    fault: str = ""  # why the whole image is NaN
    view: View | None = None  # of the rectified left image, for visual odometry


def no_depth(size: tuple[int, int], fault: str) -> Depth:
    return Depth(np.full(size[::-1], np.nan, np.float32), fault)


class Stereo:
    """Depth as seen by the left camera once rectified, which `camera` describes."""

    def __init__(self, left: Calibration, right: Calibration, backend: Backend) -> None:
        self.eyes = (left, right)
        self._backend = backend
        self._rectify = Rectifier(left, right, backend.size)
        self._order_known = False
        self.camera = self._rectify.camera
        self.aligner = Aligner(self.camera.matrix, self._rectify.baseline)
        self.scale = float(self.camera.matrix[0, 0] * self._rectify.baseline)  # depth * disparity

    def depth(self, left: Array, right: Array, sway: Array | None = None) -> Depth:
        """`sway` is how the cameras were moving, as `Sway.at` gives it."""
        size = self.camera.size
        for side, image, eye in zip(("left", "right"), (left, right), self.eyes, strict=True):
            if image.shape[1::-1] != eye.size:
                found, wanted = ("{}x{}".format(*s) for s in (image.shape[1::-1], eye.size))
                return no_depth(size, f"the {side} image is {found} but calibrated at {wanted}")
        pair = self._rectify(left, right)
        textured = [_textured(image) for image in pair]
        for side, share in zip(("left", "right"), textured, strict=True):
            if share < max(MIN_SHARE, BLIND * max(textured)):
                return no_depth(size, f"the {side} image is dark or featureless")
        view = view_of(pair[0])
        skew = self.aligner(view, pair[1], sway)
        disparity = skew.true_disparity(self._backend.disparity(pair[0], skew.corrected(pair[1])))
        matched = _matched(disparity)
        if self._swapped(left, right):
            return no_depth(size, "the left and right cameras are swapped")
        if matched < MIN_MATCHED * min(textured):
            return no_depth(size, f"stereo matched only {matched:.0%} of the image")
        return Depth(self.metres(disparity), view=view)

    def _swapped(self, left: Array, right: Array) -> bool:
        """Match the pair both ways round, until one frame settles the order.

        That takes block matching, since a network finds a disparity for everything.
        """
        if self._order_known:
            return False
        if left.ndim == 3:
            left, right = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (left, right))
        matcher, orders = OpenCvBackend(self.camera.size), ((left, right), (right, left))
        matched, crossed = (_matched(matcher.disparity(*self._rectify(*pair))) for pair in orders)
        self._order_known = matched > max(CLEARLY_MORE * crossed, DECISIVE)
        return crossed > max(CLEARLY_MORE * matched, DECISIVE)

    def metres(self, disparity: Array) -> Array:
        depth: Array = (self.scale / np.maximum(disparity, MIN_DISPARITY)).astype(np.float32)
        depth[disparity < MIN_DISPARITY] = np.inf
        # The right camera cannot see a point whose match would lie left of its image.
        unseen = disparity > np.arange(depth.shape[1]) - 2
        depth[unseen | ~self._rectify.covered] = np.nan
        depth[disparity == np.inf] = -np.inf
        return depth


def _matched(disparity: Array) -> float:
    return np.count_nonzero(np.isfinite(disparity) & (disparity >= MIN_DISPARITY)) / disparity.size


def _textured(image: Array) -> float:
    """The share of patches with a step in brightness along the row, beyond any even shading."""
    patches = cv2.resize(image, None, fx=1 / PATCH, fy=1 / PATCH, interpolation=cv2.INTER_AREA)
    return float(
        np.mean(np.abs(np.diff(patches.astype(np.float32), n=2, axis=1)) > 2 * MIN_CONTRAST)
    )
