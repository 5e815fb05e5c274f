"""From a block matcher's disparity to one that is good to a tenth of a pixel, or else unknown.

A block matcher is drawn to whole pixels, which puts ripples of 2 cm in a flat floor, and it carries
its neighbours' answer across whatever has no texture. Here the right image is warped onto the left
one, and what still differs gives both a correction (as Lucas and Kanade's) and its error.
"""

import cv2
import numpy as np

from lbf_common.arrays import Array

WINDOW = (7, 7)  # px
JUMP = 0.75  # px of disparity from the mean of its window, beyond which a pixel is at an edge
SHADING = (31, 31)  # px over which the eyes' gains are matched
DAMPING = 1.0  # (grey levels a pixel)²: about the square of the slope that noise alone has
SLOPE_BLUR = np.array([[1, 4, 1]]) / 6  # as a slope taken across two pixels blurs the true one
SAMPLES = 12  # independent pixels in a window
LEVEL_EDGE = 4.0  # grey levels a pixel down the image, at which a pixel counts half
EDGE_ERROR = 0.3  # grey levels of error that such an edge adds, which no window averages away
MIN_LIKENESS = 0.52  # the share of the mean slope's square that the two images have in common
BORDER = 3  # px at the right, where both images end alike and so match at no disparity
SPECK = 70  # px; one chance likeness makes an island of about a window
OVERHANG = np.ones((1, 7), np.uint8)  # px; along rows only, to spare thin rims and bars
STEP = 0.5, 0.06  # px of disparity, plus this share of it: more than a floor has in that span
MAX_ERROR = 0.5  # px


def refine(left: Array, right: Array, disparity: Array) -> tuple[Array, float]:
    """From float32 images. Also returns how many times brighter the left one is."""
    known = np.isfinite(disparity)
    weight = known.astype(np.float32)
    disparity = _smoothed(np.where(known, disparity, np.float32(0)), weight)
    y, x = np.indices(left.shape, np.float32)
    warped = cv2.remap(right, x - disparity, y, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    gains = cv2.blur(left, SHADING) / (cv2.blur(warped, SHADING) + 1e-3)
    warped *= gains

    ours, theirs = _slope(left, 1, 0), _slope(warped, 1, 0)
    level = cv2.blur(_slope(left + warped, 0, 1), (WINDOW[0], 1)) / (2 * LEVEL_EDGE)
    smooth, weight = _smoothed(disparity, weight), weight / (1 + level * level)
    share, difference = _mean(weight) + 1e-6, warped - left
    softened = cv2.filter2D(difference, -1, SLOPE_BLUR)  # or the step would overshoot
    weighted = weight * (ours + theirs) / 2
    contrast, pull = _mean(weighted * (ours + theirs)) / 2, _mean(weighted * softened)
    step = pull / (contrast + DAMPING * share)
    disparity = smooth + np.clip(step, -1, 1)  # the step corrects the mean of its window

    shared = _mean(weight * ours * theirs)
    left_over = _mean(weight * difference * difference) - step * pull
    variance = left_over / SAMPLES + EDGE_ERROR**2 * (1 - share)
    sure = (variance < MAX_ERROR**2 * shared) & (shared > MIN_LIKENESS * contrast)
    good = (known & sure).view(np.uint8)
    good[:, -BORDER:] = 0
    cv2.filterSpeckles(good, 0, SPECK, 0)
    disparity[(good == 0) | _overhanging(smooth, known)] = np.nan
    return disparity, float(np.median(gains[::8, ::8]))


def _overhanging(disparity: Array, known: Array) -> Array:
    """A window that holds a thing's edge gives that thing's depth to what lies beside it.

    So the near side of a step in depth is cut back, along with any pixels part of the way down it.
    """
    farthest = cv2.erode(np.where(known, disparity, np.float32(np.inf)), OVERHANG)
    return np.asarray((1 - STEP[1]) * disparity - farthest > STEP[0])


def _smoothed(disparity: Array, weight: Array) -> Array:
    """Except at edges."""
    mean = _mean(disparity * weight) / (_mean(weight) + 1e-6)
    return np.where(np.abs(mean - disparity) * weight > JUMP, disparity, mean)


def _mean(values: Array) -> Array:
    return cv2.blur(values, WINDOW)


def _slope(image: Array, x: int, y: int) -> Array:
    return cv2.Sobel(image, cv2.CV_32F, x, y, scale=1 / 8)
