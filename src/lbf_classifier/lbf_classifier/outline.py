"""Finding the straight edge that bounds a set of points, seen from above."""

import math

import numpy as np

from lbf_classifier.edge import MAX_SKEW, Edge, Side
from lbf_common.arrays import Array

STRIP = 0.025  # m; the floor is cut into strips along the heading
STRIP_AREA = 0.8e-4  # m² of surface passed over at a strip's end, as it may be speckle
TOLERANCE = 0.015  # m between a strip's end and the line
MIN_STRIPS = 5


def outline(points: Array, areas: Array, side: Side) -> Array:
    """(n, 3): the point at the near or far end of each strip, from right to left."""
    strips = np.floor(points[:, 1] / STRIP)
    along = points[:, 0] if side is Side.NEAR else -points[:, 0]
    order = np.argsort(strips * 100 + along)  # by strip, then along it
    strips, total = strips[order], np.r_[0.0, np.cumsum(areas[order])]
    _, starts, counts = np.unique(strips, return_index=True, return_counts=True)
    ends = np.maximum(np.searchsorted(total, total[starts] + STRIP_AREA), starts + 2)
    return np.asarray(points[order[ends[ends < starts + counts]]])


def fit_edge(ends: Array, side: Side) -> tuple[Edge, Array] | None:
    """The line that most of an outline lies on, with those points. Strips ahead count for more."""
    x, y = ends[:, 0], ends[:, 1]
    first, second = np.triu_indices(len(ends), 3)
    slopes = (x[second] - x[first]) / (y[second] - y[first])
    square = np.abs(slopes) < math.tan(MAX_SKEW)
    if not square.any():
        return None
    first, slopes = first[square, None], slopes[square, None]
    on_line = np.abs(x[first] + slopes * (y - y[first]) - x) < TOLERANCE
    best = on_line[(on_line @ np.exp(-((y / 0.3) ** 2))).argmax()]
    if best.sum() < MIN_STRIPS:
        return None
    slope, ahead = np.polyfit(y[best], x[best], 1)
    return Edge(side, ahead, 0.0, -math.atan(slope)), ends[best]
