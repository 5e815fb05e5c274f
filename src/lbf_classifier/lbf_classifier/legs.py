"""Finding the legs of furniture, and the edges that pairs of them mark."""

import math
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from lbf_classifier.cloud import RANGE, Cloud, percentiles
from lbf_classifier.edge import MAX_SKEW, Edge, Side
from lbf_common.arrays import Array

BAND = (0.04, 0.30)  # m above the floor: lower than any seat
CELL = 0.02  # m
CELL_AREA = 1.5e-4  # m² of surface over a cell that is not speckle
MIN_AREA = 20e-4  # m²
MIN_RISE = 0.04  # m
MAX_BREADTH = 0.09  # m across the line of sight
THICKNESS = 0.035  # m. Assumed, since stereo fattens anything so thin
OPENINGS = (0.30, 0.50)  # m between the legs of a pair


class Legs(NamedTuple):
    centres: Array  # (n, 2)
    members: Array  # which of the cloud's points lie on one


def find_legs(cloud: Cloud) -> Legs:
    """Seen from above, a leg is a small spot where much surface piles up."""
    points, reach = cloud.points, RANGE
    side = round(2 * reach / CELL)
    rows, columns = ((points[:, :2] - cloud.eye[:2] + reach) / CELL).astype(int).clip(0, side - 1).T
    in_band = (points[:, 2] > BAND[0]) & (points[:, 2] < BAND[1])
    piles = np.bincount(rows * side + columns, cloud.areas * in_band, side**2).reshape(side, side)
    spots = cv2.dilate((piles > CELL_AREA).astype(np.uint8), np.ones((3, 3), np.uint8))
    count, spots = cv2.connectedComponents(spots)
    labels = spots[rows, columns]

    centres, members = [], np.zeros(len(points), bool)
    for label in np.flatnonzero(np.bincount(labels, cloud.areas * in_band, count)[1:] > MIN_AREA):
        on_spot = labels == label + 1
        centre = _leg_centre(points.T.compress(on_spot & in_band, axis=1).T, cloud.eye)
        if centre is not None:
            centres.append(centre)
            members |= on_spot
    return Legs(np.reshape(centres, (-1, 2)), members)


def _leg_centre(points: Array, eye: Array) -> Array | None:
    face = np.concatenate([percentiles(axis, 50) for axis in points.T[:2]])
    sight = (face - eye[:2]) / np.linalg.norm(face - eye[:2])
    extents = points[:, :2] @ [-sight[1], sight[0]], points[:, 2]
    (right, left), (bottom, top) = (percentiles(extent, 10, 90) for extent in extents)
    if left - right > MAX_BREADTH or top - bottom < MIN_RISE:
        return None
    return np.asarray(face + sight * 0.4 * THICKNESS)  # on average, this far behind its faces


def gates(legs: Legs) -> list[Edge]:
    """The line through each pair of legs that the robot could pass between."""
    found = []
    for right, left in combinations(legs.centres[np.argsort(legs.centres[:, 1])], 2):
        dx, dy = left - right
        heading, opening = math.atan2(-dx, dy), math.hypot(dx, dy) - THICKNESS
        if abs(heading) < MAX_SKEW and OPENINGS[0] < opening < OPENINGS[1]:
            x, y = (left + right) / 2
            found.append(Edge(Side.NEAR, x, y, heading, opening, overhead=True))
    return found
