"""A part of the map, as the walking robot judges it: where it may go, and what bars the rest."""

import math
from functools import cache, cached_property

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL, SURE, Layers, cell_of
from lbf_planner.repertoire import Repertoire
from lbf_skills.sensed import turn

LATELY = 20.0  # s within which ground must have been seen, to be stepped on
# Stereo's error grows with the square of range. Each of these is in metres: from close by, and more
# at 1 m. They were tuned to mark next to nothing on a bare floor.
ONE_SURFACE = 0.01, 0.025  # between a cell and its neighbours' mean, under which it is smoothed
PLAIN_STEP = 0.022, 0.04  # a step that shows in a few cells
LOW_EDGE = 0.005, 0.014  # a lower one, which shows only over its length
RIPPLE = 0.5  # times an edge that bars the way: one that is worth a few steps to avoid
FAINTER = 0.7  # times that, for as far as an edge is followed once it has shown
# Unseen gaps up to so many cells wide are filled. Where the sides differ by so many metres, the
# gap is the shadow of the higher, and takes the height of the lower.
HOLES, SHADOWS, CHASMS = (5, 0.04), (11, 0.06), (31, 0.1)
JUDGED = 0.55  # m of range, from which it can be told whether a skill fits a barrier
DEEP = 0.1  # m under the robot's ground
STEP_CELLS = 7  # across which a step is measured
EDGE_CELLS, SLOPE_CELLS = 7, 6  # of twice the size: along a low edge, and across a slope
SLOPE_NOISE = math.radians(1.0)
HEIGHT_ERROR = 0.015  # m that a top or a ceiling may be misjudged by
ONE_FACE = 5.0  # of the map's `face`: so much was seen of a thing that it is there, however thin
SPECK, WALL = 4, 30  # cells: fewer together are noise; and more are no mistake
FOOTFALL = 0.11  # m round the torso, within which the feet come down


def disc(cells: int) -> Array:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (cells, cells)))


def distance_to(mask: Array) -> Array:
    """Metres from each cell's middle to the side of the nearest that is set."""
    cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.asarray((np.minimum(cells, 100) - 0.5) * CELL)


class Survey:
    """Layers indexed [x, y]. A step is marked on its high side."""

    def __init__(self, layers: Layers, ground: float, time: float, can: Repertoire) -> None:
        self.layers, self.ground, self._time, walk = layers, ground, time, can.walk.ground
        self.known = np.isfinite(layers.floor)
        self.range = nearest = cv2.erode(layers.range, disc(HOLES[0]))
        squared = np.minimum(nearest, 2.0) ** 2
        floor, plain = _without_spikes(layers), PLAIN_STEP[0] + PLAIN_STEP[1] * squared
        mean = _mean(floor, 3)
        smooth = np.abs(mean - floor) < ONE_SURFACE[0] + ONE_SURFACE[1] * squared
        self.seen_floor = _filled(np.where(smooth, mean, floor), *HOLES)
        self.floor = below = _filled(self.seen_floor, *SHADOWS)
        if (below < ground - DEEP).any():
            deep = _filled(below, *CHASMS)
            below = np.where(np.isnan(below) & (deep < ground - DEEP), deep, below)
        lowest = cv2.erode(np.where(np.isnan(below), np.inf, below), disc(STEP_CELLS))
        self.step = np.fmax(self.seen_floor - lowest, 0)  # m down to the lowest cell near by
        self.headroom = layers.ceiling - np.where(np.isnan(self.floor), ground, self.floor)

        steps, noise = without_specks(self.step > plain), LOW_EDGE[1] * squared
        edges, slopes = _relief(np.where(steps, np.nan, self.seen_floor))
        steepest = math.tan(math.radians(walk.slope_deg) + SLOPE_NOISE) + 4 * noise
        strength = np.maximum(edges / np.maximum(walk.edge, LOW_EDGE[0] + noise), slopes / steepest)
        _, patches = cv2.connectedComponents((strength > FAINTER).view(np.uint8))
        gentle = (strength > FAINTER) & (
            np.bincount(patches.ravel(), (strength > 1).ravel()) > SPECK
        )[patches]
        self.rippled = (
            self.known & (strength > RIPPLE) & (nearest < SURE)
        )  # walkable, but not level
        self.uneven = steps | (gentle & self.known)
        too_high = without_specks(self.step > can.highest + HEIGHT_ERROR + 3 * noise)
        # From afar, stereo puts bits of a wall in the air before it, above where it later looks.
        smear = cv2.dilate(too_high.view(np.uint8), disc(STEP_CELLS)) > 0
        self.roofed = without_specks((self.headroom < walk.clearance) & ~(smear & self.known))
        self.blocked = self.uneven | self.roofed
        too_low = self.known & (self.headroom < can.lowest - 2 * HEIGHT_ERROR - noise)
        self.lethal = too_high | without_specks(self.roofed & too_low)
        self.sure = (nearest < JUDGED) | without_specks(self.lethal & (nearest < SURE), WALL)

    @cached_property
    def clearance(self) -> Array:
        return distance_to(self.blocked)

    @cached_property
    def fresh(self) -> Array:
        """The floor was seen lately, or trodden, or lies in a small gap between such."""
        layers = self.layers
        seen = (layers.seen > self._time - LATELY) & (self.known | np.isinf(layers.ceiling))
        shadow = np.isnan(self.seen_floor) & np.isfinite(self.floor)
        return np.asarray(_closed(seen, HOLES[0]) | (shadow & _closed(seen, SHADOWS[0])))

    @cached_property
    def footing(self) -> Array:
        """Where the torso may go, with each foot on ground that was seen lately."""
        return np.asarray(distance_to(~self.fresh) > FOOTFALL)

    def index(self, points: Array) -> tuple[Array, Array]:
        """Of the cells at (..., 2) points; those beyond the border get the border's."""
        cells = (cell_of(points) - self.layers.corner).clip(0, np.subtract(self.known.shape, 1))
        return cells[..., 0], cells[..., 1]

    def points(self, cells: Array) -> Array:
        """The middles of (..., 2) cells, in odom."""
        return np.asarray((cells + self.layers.corner + 0.5) * CELL)


def _without_spikes(layers: Layers) -> Array:
    """Stereo's mistakes stand above or lie below all round them, a cell or two at a time."""
    heights, square = layers.floor, np.ones((2, 2), np.uint8)
    for sign, doubted in ((1, layers.face < ONE_FACE), (-1, True)):
        signed = np.where(np.isnan(heights), -sign * np.inf, sign * heights)
        opened = cv2.dilate(cv2.erode(signed, square, anchor=(0, 0)), square, anchor=(1, 1))
        odd = (signed > opened + 2 * ONE_SURFACE[0]) & np.isfinite(heights) & (np.abs(opened) < 1e3)
        if sign > 0:
            odd &= ~without_specks(odd)
        heights = np.where(odd & doubted, sign * opened, heights)
    return heights


def _mean(heights: Array, cells: int) -> Array:
    known, size = np.isfinite(heights), (cells, cells)
    count = cv2.blur(known.astype(np.float32), size)
    return np.asarray(cv2.blur(np.where(known, heights, 0), size) / np.maximum(count, 1e-4))


def _closed(mask: Array, cells: int) -> Array:
    square = np.ones((cells, cells), np.uint8)
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, square) > 0)


def _filled(heights: Array, cells: int, differ: float) -> Array:
    known = np.isfinite(heights)
    across = np.ones((2 * cells - 1,) * 2, np.uint8)
    lowest = cv2.erode(np.where(known, heights, np.inf), across)
    highest = cv2.dilate(np.where(known, heights, -np.inf), across)
    guess = np.where(highest > lowest + differ, lowest, _mean(heights, len(across)))
    return np.where(_closed(known, cells) & ~known & np.isfinite(guess), guess, heights)


def _relief(heights: Array) -> tuple[Array, Array]:
    """At each cell: the height of a straight edge through it, and the mean gradient round it."""
    coarse = cv2.resize(heights, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    rises = np.zeros((2, *coarse.shape), np.float32)  # over two cells, which hold a blurred edge
    rises[0, 1:-1], rises[1, :, 1:-1] = coarse[2:] - coarse[:-2], coarse[:, 2:] - coarse[:, :-2]
    near_a_step = cv2.dilate(np.isnan(rises).any(axis=0).view(np.uint8), disc(3)) > 0
    rises[:, near_a_step] = 0
    edges = np.zeros_like(coarse)
    for (x, y), line in _lines():
        edges = np.maximum(edges, np.abs(cv2.filter2D(x * rises[0] + y * rises[1], -1, line)))
    # Past its end, an edge still fills half of a line.
    edges = np.minimum(edges, 1.5 * np.hypot(*rises))
    slopes = np.hypot(*(cv2.blur(rise, (SLOPE_CELLS,) * 2) for rise in rises)) / (4 * CELL)
    size = heights.shape[::-1]
    return cv2.resize(edges, size), cv2.resize(slopes, size)


@cache
def _lines() -> list[tuple[tuple[float, float], Array]]:
    """Eight directions across an edge, each with a kernel that takes the mean along it."""
    cells, lines = np.moveaxis(np.indices((EDGE_CELLS,) * 2), 0, -1) - EDGE_CELLS // 2, []
    for angle in np.arange(8) * math.pi / 8:
        across, along = np.moveaxis(turn(cells, -angle), -1, 0)
        line = np.maximum(0, 1 - np.abs(across)) * (np.abs(along) < EDGE_CELLS / 2)
        lines.append(((math.cos(angle), math.sin(angle)), (line / line.sum()).astype(np.float32)))
    return lines


def without_specks(mask: Array, least: int = SPECK) -> Array:
    _, patches = cv2.connectedComponents(mask.view(np.uint8))
    return np.asarray(mask & (np.bincount(patches.ravel()) >= least)[patches])
