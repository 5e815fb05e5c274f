"""Depth for level edges, such as the rim of a plain table, from the robot's own travel.

An edge that lies along the image's rows looks the same to both eyes at any distance. But as the
robot walks up to it, it moves up or down the image, and a rim grows thicker. So a short upright
strip across each such edge is looked for in an earlier frame, at each distance in turn.
"""

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.planes import find_ground, pixel_rays

KEPT, APART = 12, 0.012  # frames; and m between them at least, so that any rate spans the travel
TRAVEL, MOST_TURN = 0.11, 0.6  # m at least, and rad at most, from the earlier frame
ALONG = 9  # px over which a level edge is averaged
CONTRAST, LEVEL = 2.0, 4.0  # grey levels a pixel down the image; times as much as across it
STRIP = np.arange(-6, 7, dtype=np.float32)  # px down from the edge
EVERY, MOST = 4, 300  # columns; and strips
NEARNESS = np.arange(0, 4.1, 0.125, dtype=np.float32)  # 1/m, that are tried
FARTHEST = 0.9  # m
RIVAL, DISTINCT = 0.35, 1.7  # share of nearness from which another is a rival; times the mismatch
NOISE, ALIKE = 3.0, 0.3  # (grey levels)²; the most mismatch, as a share of the strip's variance
ALOFT = 1.6  # times as near as the floor. Lower, errors of a tenth would make steps in that
PIXELS = 4.0  # of disparity at 1 m, roughly
RUN = 5  # strips in a row that must agree


class _Frame(NamedTuple):
    image: Array  # averaged along its rows
    pose: Array  # (4, 4): from its optical frame to that of the first that was followed


class LevelEdges:
    """`matrix` is the rectified camera's."""

    def __init__(self, matrix: Array) -> None:
        self._matrix, self._frames = matrix, deque[_Frame](maxlen=KEPT)
        self._pose: Array = np.eye(4)

    def fill(self, image: Array, depth: Array, step: Array | None) -> None:
        """Fills `depth` in place. `step` (4, 4) is this frame's pose in the last, if known."""
        if step is None:
            self._frames.clear()
        self._pose = pose = np.eye(4) if step is None else self._pose @ step
        now = _Frame(cv2.blur(image.astype(np.float32), (ALONG, 1)), pose)
        moves = ((frame, np.linalg.inv(frame.pose) @ pose) for frame in reversed(self._frames))
        earlier = next((pair for pair in moves if _far_enough(pair[1])), None)
        if not self._frames or np.linalg.norm((pose - self._frames[-1].pose)[:3, 3]) > APART:
            self._frames.append(now)
        if earlier is None or not len((pixels := _unmeasured_edges(now.image, depth))[0]):
            return
        nearness = self._match(now.image, earlier[0].image, earlier[1], *pixels)
        if np.isfinite(nearness).sum() >= RUN:
            _paint(
                depth, np.where(nearness > ALOFT * _floor(depth)[pixels], nearness, np.nan), *pixels
            )

    def _match(self, now: Array, then: Array, moved: Array, y: Array, x: Array) -> Array:
        """The nearness of each pixel, or NaN."""
        rows = (y[:, None] + STRIP).ravel()
        pixels = np.array([x.repeat(len(STRIP)), rows, np.ones_like(rows)], np.float32)
        far = (self._matrix @ moved[:3, :3] @ np.linalg.inv(self._matrix)).astype("f") @ pixels
        u, v, w = (
            far[:, None] + np.outer(self._matrix @ moved[:3, 3], NEARNESS).astype("f")[..., None]
        )
        theirs = cv2.remap(then, u / w, v / w, cv2.INTER_LINEAR, borderValue=np.nan)
        ours = now[rows.astype(int), x.repeat(len(STRIP))].reshape(len(y), -1)
        costs = (theirs.reshape(len(NEARNESS), *ours.shape) - ours).var(axis=2) + NOISE
        best = np.nan_to_num(costs, nan=np.inf).argmin(axis=0)
        nearness, least = NEARNESS[best], costs[best, np.arange(len(y))]
        rivals = np.where(np.abs(NEARNESS[:, None] - nearness) > RIVAL * nearness, costs, np.inf)
        sure = (rivals.min(axis=0) > DISTINCT * least) & (least < NOISE + ALIKE * ours.var(axis=1))
        return np.where(sure & (nearness > 1 / FARTHEST), nearness, np.nan)


def _far_enough(moved: Array) -> bool:
    return bool(np.linalg.norm(moved[:3, 3]) > TRAVEL and moved[2, 2] > np.cos(MOST_TURN))


def _unmeasured_edges(image: Array, depth: Array) -> tuple[Array, Array]:
    """Rows and columns, from the top down."""
    down, across = (np.abs(cv2.Sobel(image, -1, *axis, scale=1 / 8)) for axis in ((0, 1), (1, 0)))
    edges = (down > np.maximum(CONTRAST, LEVEL * across)) & np.isnan(depth)
    edges &= down == cv2.dilate(down, np.ones((3, 1)))
    margin = int(STRIP[-1])
    y, x = np.nonzero(edges[margin:-margin, ::EVERY])
    return y[:MOST] + margin, x[:MOST] * EVERY


def _floor(depth: Array) -> Array:
    """Its nearness at each pixel, which is negative above the horizon. NaN if it does not show."""
    ground = find_ground(PIXELS / np.where(depth > 0, depth, np.nan))
    return pixel_rays(*depth.shape[::-1]) @ (
        np.full(3, np.nan) if ground is None else ground / PIXELS
    )


def _paint(depth: Array, nearness: Array, y: Array, x: Array) -> None:
    """Only where neighbours along the edge agree, since one strip may match by chance."""
    near = (np.abs(x - x[:, None]) <= RUN * EVERY) & (np.abs(y - y[:, None]) <= 3)
    agree = near & (np.abs(nearness - nearness[:, None]) < RIVAL / 2 * nearness[:, None])
    for i in np.flatnonzero(agree.sum(axis=1) >= RUN):
        patch = depth[y[i] - 1 : y[i] + 2, x[i] : x[i] + EVERY]
        patch[np.isnan(patch)] = 1 / nearness[agree[i]].mean()
