"""Stereo matchers, behind the one interface that the rest of the package knows."""

import math
from typing import Protocol

import cv2
import numpy as np

from lbf_common.arrays import Array

SIZE = (256, 192)  # px: the paper's


class Backend(Protocol):
    size: tuple[int, int]  # px: the width and height of the images that it takes
    encoding: str  # of those images, as ROS names it

    def disparity(self, left: Array, right: Array) -> Array:
        """Float32 pixels in the left view: NaN for no match, +Inf beyond the range searched."""


class OpenCvBackend:
    """Semi-global block matching. It needs no weights, and leaves holes where it is unsure."""

    size = SIZE
    encoding = "mono8"
    RANGE = 48  # px searched, at that size: as near as 0.085 m
    BLOCK = 5  # px
    STRIPED = 6.0  # times more contrast down a block than across it

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        self.size, self._range = size, 16 * math.ceil(self.RANGE * size[0] / SIZE[0] / 16)
        cv2.setNumThreads(1)  # at this size a pool only takes CPU from the control loop
        self._matcher = cv2.StereoSGBM.create(
            numDisparities=self._range,
            blockSize=self.BLOCK,
            P1=4 * self.BLOCK**2,
            P2=32 * self.BLOCK**2,
            disp12MaxDiff=1,
            preFilterCap=31,
            uniquenessRatio=15,
            speckleWindowSize=60,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )

    def disparity(self, left: Array, right: Array) -> Array:
        # OpenCV skips the columns of its range, a fifth of the view, so give it padding to skip.
        padded = [
            cv2.copyMakeBorder(image, 0, 0, self._range, 0, cv2.BORDER_REPLICATE)
            for image in (left, right)
        ]
        sixteenths = self._matcher.compute(padded[0], padded[1])[:, self._range :]
        disparity: Array = sixteenths.astype(np.float32) / 16
        disparity[disparity >= self._range - 1] = np.inf
        disparity[(sixteenths < 0) | self._striped(left)] = np.nan
        return disparity

    def _striped(self, image: Array) -> Array:
        """Blocks on a level edge, such as the foot of a wall, match well at any disparity."""
        across, down = (
            cv2.blur(cv2.convertScaleAbs(gradient, alpha=0.5), (2 * self.BLOCK + 1, self.BLOCK))
            for gradient in cv2.spatialGradient(image)
        )
        return np.asarray(down > self.STRIPED * across)
