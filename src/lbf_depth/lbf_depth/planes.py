"""Planes in a disparity image. One is three numbers, whose product with a ray is its disparity.

A pixel's ray is (x, y, 1), with x and y from the image's centre and divided by the focal length.
"""

from functools import cache

import numpy as np

from lbf_common.arrays import Array
from lbf_depth.calibration import pinhole

ON_PLANE = 0.3  # px of disparity
MIN_FALL = 0.3  # of the ground's normal, down the image: the camera is pitched less than 72 degrees
MIN_VOTES = 15  # of some 300 pixels
BEHIND = 3  # votes lost for a pixel under the plane
MIN_POINTS = 8  # on a line
_DRAWS = np.random.default_rng(0).random((64, 3))  # for RANSAC; fixed, so a pair has one answer


@cache
def pixel_rays(width: int, height: int) -> Array:
    """(height, width, 3), for a rectified image."""
    rows, columns = np.indices((height, width))
    pixels = np.dstack([columns, rows, np.ones_like(rows)])
    return np.asarray(pixels @ np.linalg.inv(pinhole((width, height))[:, :3]).T, np.float32)


def find_ground(disparity: Array) -> Array | None:
    """The plane below the cameras that holds the most pixels, and has few behind it."""
    known = disparity[::4, ::4] > 1
    if known.sum() < 2 * MIN_VOTES:
        return None
    rays = pixel_rays(*disparity.shape[::-1])[::4, ::4][known].astype(float)
    values = disparity[::4, ::4][known]
    # Walls and furniture may hold most pixels, so draw more often from the bottom of the image.
    picks = len(rays) - 1 - (_DRAWS * len(rays) * np.geomspace(0.1, 1, len(_DRAWS))[:, None])
    picks, some = np.ceil(picks).astype(int), np.s_[:: 1 + len(rays) // 300]
    planes = np.linalg.solve(rays[picks] + 1e-6 * np.eye(3), values[picks, None])[..., 0]
    off = values[some] - planes @ rays[some].T
    votes = (np.abs(off) < ON_PLANE).sum(axis=1) - BEHIND * (off < -2 * ON_PLANE).sum(axis=1)
    steep = np.maximum(MIN_FALL * np.linalg.norm(planes, axis=1), np.abs(planes[:, 0]))
    votes[planes[:, 1] < steep] = 0
    if votes.max() < MIN_VOTES:
        return None
    ground: Array = planes[votes.argmax()]
    for reach in (ON_PLANE, ON_PLANE / 2):
        on = rays.T * (np.abs(values - rays @ ground) < reach)
        ground = np.linalg.lstsq(on @ rays, on @ values, rcond=None)[0]
    return ground.astype(np.float32)


def find_line(rays: Array, reach: float) -> tuple[Array, Array] | None:
    """The line through a third or more of these, as a plane that is zero on it; and those rays."""
    if len(rays) < MIN_POINTS:
        return None
    first, second = rays[(_DRAWS[:16, :2].T * len(rays)).astype(int)]
    slopes = (second[:, 1] - first[:, 1]) / (second[:, 0] - first[:, 0] + 1e-6)
    near = (
        np.abs(rays[:, 1] - first[:, 1:2] - slopes[:, None] * (rays[:, 0] - first[:, :1])) < reach
    )
    on = rays[near[near.sum(axis=1).argmax()]]
    if len(on) < max(MIN_POINTS, len(rays) / 3):
        return None
    slope, offset = np.linalg.lstsq(on[:, ::2], on[:, 1], rcond=None)[0]
    return np.array([slope, -1.0, offset]), on


def leverage(known: Array, wanted: Array) -> float:
    """The variance at `wanted` of a plane fitted to `known`, over that at the middle of those."""
    if len(known) < MIN_POINTS:
        return np.inf
    spread = known.T @ known / len(known) + 1e-6 * np.eye(3)
    return float((wanted.T * np.linalg.solve(spread, wanted.T)).sum(axis=0).mean())


def upright_on(ground: Array, line: Array) -> Array:
    """The plane that meets the ground along that line, square to it."""
    return np.asarray(ground - line * (ground @ ground) / (line @ ground))
