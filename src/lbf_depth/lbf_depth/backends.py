"""Stereo matchers, behind the one interface that the rest of the package knows."""

import math
from typing import Protocol

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.faces import fill_faces
from lbf_depth.refine import refine

SIZE = (256, 192)  # px: the paper's


class Backend(Protocol):
    size: tuple[int, int]  # px: the width and height of the images that it takes
    encoding: str  # of those images, as ROS names it

    def disparity(self, left: Array, right: Array) -> Array:
        """Float32 pixels in the left view: NaN for no match, +Inf beyond the range searched."""


class OpenCvBackend:
    """Semi-global block matching, refined. It needs no weights, and leaves holes if unsure."""

    size = SIZE
    encoding = "mono8"
    RANGE = 48  # px at that size, beyond which a point is too near: 0.085 m
    BLOCK = 3  # px, at half the size

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        self.size, self._range = size, self.RANGE * size[0] / SIZE[0]
        self._searched = 16 * math.ceil(self._range / 2 / 16)
        cv2.setNumThreads(1)  # at this size a pool only takes CPU from the control loop
        self._matcher = cv2.StereoSGBM.create(
            numDisparities=self._searched,
            blockSize=self.BLOCK,
            P1=4 * self.BLOCK**2,
            P2=32 * self.BLOCK**2,
            disp12MaxDiff=1,
            preFilterCap=31,
            uniquenessRatio=15,
            speckleWindowSize=15,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )

    def disparity(self, left: Array, right: Array) -> Array:
        coarse = self._coarse(left, right)
        left, right = left.astype(np.float32), right.astype(np.float32)
        disparity, gain = refine(left, right, coarse)
        fill_faces(left, gain * right, disparity)
        disparity[disparity >= self._range - 1] = np.inf
        return disparity

    def _coarse(self, left: Array, right: Array) -> Array:
        """At half the size it takes a third of the time, and once refined it is as good."""
        halves = (
            cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            for image in (left, right)
        )
        # OpenCV skips the columns of its range, a quarter of the view, so give it padding to skip.
        first, second = (
            cv2.copyMakeBorder(half, 0, 0, self._searched, 0, cv2.BORDER_REPLICATE)
            for half in halves
        )
        sixteenths = self._matcher.compute(first, second)[:, self._searched :]
        disparity = np.where(sixteenths < 0, np.nan, sixteenths / 8).astype(np.float32)
        return cv2.resize(disparity, self.size, interpolation=cv2.INTER_NEAREST)
