"""Image operations on the map's layers, in which NaN is a height that has not been seen."""

import math
from functools import cache

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL, Layers
from lbf_skills.sensed import turn

SPECK = 4  # cells; fewer together are noise
SPIKE = 0.02  # m
FARTHEST = 100  # cells, beyond which distances are all the same
ONE_FACE = 5.0  # of the map's `face`: so much was seen of a thing that it is there, however thin
EDGE_CELLS, SLOPE_CELLS = 7, 6  # of twice the size: along a low edge, and across a slope
ROUND_A_RIDGE, NO_RIDGE = 15, 0.016  # across the ground that a ridge is measured from; m off that


@cache
def disc(cells: int) -> Array:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (cells, cells)))


def distance_to(mask: Array) -> Array:
    """Metres from each cell's middle to the side of the nearest that is set."""
    if not mask.any():
        return (np.full(mask.shape, FARTHEST, np.float32) - 0.5) * CELL
    cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray((np.minimum(cells, FARTHEST) - 0.5) * CELL)


def within(mask: Array, metres: float) -> Array:
    """Where `distance_to(mask) < metres`. Over a few cells, this is several times quicker."""
    if not mask.any():
        return mask
    point = np.pad([[True]], math.ceil(metres / CELL) + 1)
    return cv2.dilate(mask.view(np.uint8), (distance_to(point) < metres).view(np.uint8)).view(bool)


def without_spikes(layers: Layers) -> Array:
    """Stereo's mistakes stand above or lie below all round them, a cell or two at a time."""
    heights, square = layers.floor, np.ones((2, 2), np.uint8)
    for sign, doubted in ((1, layers.face < ONE_FACE), (-1, True)):
        signed = np.where(np.isnan(heights), -sign * np.inf, sign * heights)
        opened = cv2.dilate(cv2.erode(signed, square, anchor=(0, 0)), square, anchor=(1, 1))
        odd = (signed > opened + SPIKE) & np.isfinite(heights) & (np.abs(opened) < 1e3)
        if sign > 0:
            odd &= ~without_specks(odd)
        heights = np.where(odd & doubted, sign * opened, heights)
    return heights


def local_mean(heights: Array, cells: int) -> Array:
    known, size = np.isfinite(heights), (cells, cells)
    count = cv2.blur(known.astype(np.float32), size)
    return np.asarray(cv2.blur(np.where(known, heights, 0), size) / np.maximum(count, 1e-4))


def closed(mask: Array, cells: int) -> Array:
    square = np.ones((cells, cells), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, square) > 0)


def filled(heights: Array, cells: int, differ: float) -> Array:
    known = np.isfinite(heights)
    gaps, heights = np.flatnonzero(closed(known, cells) & ~known), heights.copy()
    if not len(gaps):
        return heights
    across = np.ones((2 * cells - 1,) * 2, np.uint8)
    lowest = cv2.erode(np.where(known, heights, np.inf), across).take(gaps)
    highest = cv2.dilate(np.where(known, heights, -np.inf), across).take(gaps)
    guess = np.where(highest > lowest + differ, lowest, local_mean(heights, len(across)).take(gaps))
    heights.put(gaps, np.where(np.isfinite(guess), guess, heights.take(gaps)))
    return heights


def relief(heights: Array) -> tuple[Array, Array]:
    """At each cell: the height of a straight edge through it, and the mean gradient round it."""
    coarse = cv2.resize(heights, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    rises = np.zeros((2, *coarse.shape), np.float32)  # over two cells, which hold a blurred edge
    rises[0, 1:-1], rises[1, :, 1:-1] = coarse[2:] - coarse[:-2], coarse[:, 2:] - coarse[:, :-2]
    near_a_step = cv2.dilate(np.isnan(rises).any(axis=0).view(np.uint8), disc(3)) > 0
    rises[:, near_a_step] = 0
    edges = np.zeros_like(coarse)
    for (x, y), line in _lines(8):
        edges = np.maximum(edges, np.abs(cv2.filter2D(x * rises[0] + y * rises[1], -1, line)))
    # Past its end, an edge still fills half of a line.
    edges = np.minimum(edges, 1.5 * np.hypot(*rises))
    slopes = np.hypot(*(cv2.blur(rise, (SLOPE_CELLS,) * 2) for rise in rises)) / (4 * CELL)
    size = heights.shape[::-1]
    return cv2.resize(edges, size), cv2.resize(slopes, size)


def ridges(heights: Array) -> Array:
    """How far a long straight strip through each cell stands above the ground on both its sides.

    A thin sill is blurred to a third of its height, and shows only over its length.
    """
    coarse = cv2.resize(heights, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    bumps = np.nan_to_num(coarse - local_mean(coarse, ROUND_A_RIDGE))
    found = np.zeros_like(coarse)
    for (x, y), line in _lines(16):
        strips = cv2.filter2D(bumps, -1, line)
        raised = strips - np.maximum(*_either_way(strips, 2 * x, 2 * y))
        # A lump raises every strip that passes through it, but not those that follow on.
        found = np.maximum(
            found, np.minimum(raised, np.minimum(*_either_way(raised, -3 * y, 3 * x)))
        )
    # The shoulder of a higher step would pass for one.
    stepped = without_specks(np.abs(bumps) > NO_RIDGE)
    found[cv2.dilate(stepped.view(np.uint8), disc(EDGE_CELLS + 2)) > 0] = 0
    return np.asarray(cv2.resize(found, heights.shape[::-1]))


def _either_way(image: Array, x: float, y: float) -> tuple[Array, Array]:
    """The values so many cells from each, one way and the other."""
    (rows, columns), i, j = image.shape, round(x), round(y)
    edge = max(abs(i), abs(j))
    padded = cv2.copyMakeBorder(image, edge, edge, edge, edge, cv2.BORDER_CONSTANT)
    first, second = (padded[edge + s * i :, edge + s * j :][:rows, :columns] for s in (-1, 1))
    return first, second


@cache
def _lines(count: int) -> list[tuple[tuple[float, float], Array]]:
    """Directions across an edge, each with a kernel that takes the mean along it."""
    cells, lines = np.moveaxis(np.indices((EDGE_CELLS,) * 2), 0, -1) - EDGE_CELLS // 2, []
    for angle in np.arange(count) * math.pi / count:
        across, along = np.moveaxis(turn(cells, -angle), -1, 0)
        line = np.maximum(0, 1 - np.abs(across)) * (np.abs(along) < EDGE_CELLS / 2)
        lines.append(((math.cos(angle), math.sin(angle)), (line / line.sum()).astype(np.float32)))
    return lines


def without_specks(mask: Array, least: int = SPECK) -> Array:
    cells, patches = patches_of(mask)
    return marked(mask.shape, cells[np.bincount(patches)[patches] >= least])


def patches_of(mask: Array) -> tuple[Array, Array]:
    """The flat index of each cell that is set, and the number of its patch. Few are set."""
    cells = np.flatnonzero(mask)
    if not len(cells):
        return cells, cells
    return cells, cv2.connectedComponents(mask.view(np.uint8))[1].take(cells).astype(np.intp)


def marked(shape: tuple[int, ...], cells: Array) -> Array:
    mask = np.zeros(shape, bool)
    mask.ravel()[cells] = True
    return mask
