"""Corners, and following them from one image to another."""

from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array

CORNERS = 130  # at most
ACROSS = 28  # corners that fit along a row, which sets how far apart they are
WINDOW = 12  # px; OpenCV is quickest at multiples of 4
LEVELS = 3  # of the pyramid above the image: shifts of 40 px are found
MIN_CORNER = 3e-4  # OpenCV's smaller eigenvalue
ROUND_TRIP = 0.5  # px
SHADING = 31  # px over which brightness is evened out
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02)


class View(NamedTuple):
    image: Array  # flattened
    corners: Array  # (n, 2) px


def view_of(image: Array) -> View:
    flat = flatten(image)
    return View(flat, _corners(flat))


def flatten(image: Array) -> Array:
    """Grey with each neighbourhood's mean at 128, so that gain and exposure do not matter."""
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    return cv2.divide(grey, cv2.blur(grey, (SHADING, SHADING)), scale=128)


def _corners(image: Array) -> Array:
    """Far enough from the border to be followed."""
    inner = image[WINDOW // 2 : -WINDOW // 2, WINDOW // 2 : -WINDOW // 2]
    half = cv2.resize(inner, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found = cv2.goodFeaturesToTrack(half, CORNERS, 0.003, half.shape[1] / ACROSS, blockSize=5)
    return np.zeros((0, 2), np.float32) if found is None else 2 * found[:, 0] + WINDOW // 2


def follow(first: Array, second: Array, points: Array, guess: Array | None = None) -> Array:
    """Where points of the first image are in the second; NaN unless they also lead back."""
    if not len(points):
        return points
    guess = points if guess is None else guess
    found, there = _flow(first, second, points, guess)
    back, returned = _flow(second, first, found, found - guess + points)
    inside = ((found > WINDOW / 3) & (found < np.array(second.shape[::-1]) - WINDOW / 3)).all(1)
    good = inside & there & returned & (np.abs(back - points).max(axis=1) < ROUND_TRIP)
    return np.where(good[:, None], found, np.float32(np.nan))


def _flow(first: Array, second: Array, points: Array, guess: Array) -> tuple[Array, Array]:
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        points,
        np.array(guess, np.float32),
        winSize=(WINDOW, WINDOW),
        maxLevel=LEVELS,
        criteria=_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        minEigThreshold=MIN_CORNER,
    )
    return found, status[:, 0] > 0
