"""A part of the map, as the walking robot judges it: where it may go, and what bars the rest."""

import math
from functools import cached_property

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL, SURE, Layers, cell_of
from lbf_planner.filters import (
    SPECK,
    closed,
    disc,
    distance_to,
    filled,
    local_mean,
    marked,
    patches_of,
    relief,
    ridges,
    within,
    without_specks,
    without_spikes,
)
from lbf_planner.repertoire import Repertoire
from lbf_skills.skill import Ground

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
SLOPE_NOISE = math.radians(1.0)
HEIGHT_ERROR = 0.015  # m that a top or a ceiling may be misjudged by
WALL = 30  # cells too high or too deep, which together are no mistake
LONG = 50  # cells of a low edge, which together are not noise
ROUGHNESS, RECENT = 4.0, 5.0  # times the floor's typical ripple, as seen in the last so many s
HIDDEN = 0.013  # m; a higher edge is believed on any floor, since a needless crawl beats a fall
# A thin one shows by so many m at least; by this share of the ripple; and by noise over so many m.
SILL = 0.0028, 0.75, 0.005
BLUR = 0.05  # m
LEG = 0.1, 10  # m that one is seen to be high at least; cells across at most, with its blur
FOOTFALL = 0.11  # m round the torso, within which the feet come down


class Survey:
    """Layers indexed [x, y]. A step is marked on its high side."""

    def __init__(self, layers: Layers, ground: float, time: float, can: Repertoire) -> None:
        self.layers, self.ground, self._time, walk = layers, ground, time, can.walk.ground
        self.known, self._last_cell = np.isfinite(layers.floor), np.subtract(layers.floor.shape, 1)
        self.range = nearest = cv2.erode(layers.range, disc(HOLES[0]))
        squared = np.minimum(nearest, 2.0) ** 2
        floor, plain = without_spikes(layers), PLAIN_STEP[0] + PLAIN_STEP[1] * squared
        for depth in (DEEP, DEEP + can.highest):  # the second, for a robot on a platform
            deep = floor < ground - depth  # one false match would make a chasm of all round it
            floor[deep & ~without_specks(deep, WALL)] = np.nan
        mean = local_mean(floor, 3)
        smooth = np.abs(mean - floor) < ONE_SURFACE[0] + ONE_SURFACE[1] * squared
        hanging = ~self.known & np.isfinite(layers.ceiling)  # it may be a landing, so no gap
        self.seen_floor = np.where(hanging, np.nan, filled(np.where(smooth, mean, floor), *HOLES))
        self.floor = below = np.where(hanging, np.nan, filled(self.seen_floor, *SHADOWS))
        if (below < ground - DEEP).any():
            deep = filled(below, *CHASMS)
            below = np.where(np.isnan(below) & (deep < ground - DEEP), deep, below)
        lowest = cv2.erode(np.where(np.isnan(below), np.inf, below), disc(STEP_CELLS))
        self.step = np.fmax(self.seen_floor - lowest, 0)  # m down to the lowest cell near by
        self.headroom = layers.ceiling - np.where(np.isnan(self.floor), ground, self.floor)

        steps, noise = without_specks(self.step > plain), LOW_EDGE[1] * squared
        strength, sills = self._gentle_relief(steps, noise, walk)
        self.sills = _followed(sills, self.known, LONG * 2 // 3)
        gentle = _followed(strength, self.known, LONG) | self.sills
        self.uneven, self._gentle = steps | gentle, gentle & ~steps
        self.rippled = self.known & (strength > RIPPLE) & (nearest < SURE)  # but walkable
        too_high = without_specks(self.step > can.highest + HEIGHT_ERROR + 3 * noise)
        # From afar, stereo puts bits of a wall in the air before it, above where it later looks.
        smear = cv2.dilate(too_high.view(np.uint8), disc(STEP_CELLS)) > 0
        self.roofed = without_specks((self.headroom < walk.clearance) & ~(smear & self.known))
        self.blocked = self.uneven | self.roofed
        too_low = self.known & (self.headroom < can.lowest - 2 * HEIGHT_ERROR - noise)
        self.lethal = too_high | without_specks(self.roofed & too_low)
        self.low = (
            self.uneven & ~self.roofed & (self.step < can.roughest)
        )  # a gait takes it as it is
        self.sure = (nearest < JUDGED) | without_specks(self.lethal & (nearest < SURE), WALL)

    def _gentle_relief(self, steps: Array, noise: Array, walk: Ground) -> tuple[Array, Array]:
        """Low edges and slopes, and then thin sills: as multiples of what counts as one."""
        level = np.where(steps, np.nan, self.seen_floor)
        edges, slopes = relief(level)
        close_by = (self.range < JUDGED) & (self.layers.seen > self._time - RECENT) & (edges > 0)
        ripple = float(np.median(edges[close_by])) if close_by.any() else 0.0
        highest = np.maximum(max(walk.edge, min(ROUGHNESS * ripple, HIDDEN)), LOW_EDGE[0] + noise)
        steepest = math.tan(math.radians(walk.slope_deg) + SLOPE_NOISE) + 4 * noise
        thinnest = max(SILL[0], SILL[1] * min(ripple, walk.edge / 2)) + np.maximum(
            noise - SILL[2], 0
        )
        return np.maximum(edges / highest, slopes / steepest), ridges(level) / thinnest

    @cached_property
    def clearance(self) -> Array:
        """Metres to what is blocked."""
        sharp, gentle = self._by_kind(self.blocked)
        return np.asarray(np.minimum(distance_to(sharp), distance_to(gentle) + BLUR))

    def within(self, marks: Array, metres: float) -> Array:
        """Where `clearance` would be under `metres`, if only these were blocked."""
        sharp, gentle = self._by_kind(marks)
        return np.asarray(within(sharp, metres) | within(gentle, metres - BLUR))

    def _by_kind(self, marks: Array) -> tuple[Array, Array]:
        """A low edge is marked wider than it is, and only the feet need to keep off it."""
        gentle = marks & self._gentle & ~self.roofed
        return marks & ~gentle, gentle

    @cached_property
    def fresh(self) -> Array:
        """The floor was seen lately, or trodden, or lies in a small gap between such."""
        layers = self.layers
        seen = (layers.seen > self._time - LATELY) & (self.known | np.isinf(layers.ceiling))
        shadow = np.isnan(self.seen_floor) & np.isfinite(self.floor)
        return np.asarray(closed(seen, HOLES[0]) | (shadow & closed(seen, SHADOWS[0])))

    @cached_property
    def footing(self) -> Array:
        """Where the torso may go, with each foot on ground that was seen lately."""
        return np.asarray(distance_to(~self.fresh) > FOOTFALL + CELL)

    @cached_property
    def legs(self) -> Array:
        """(n, 2): thin things that stand alone, as the legs of furniture do."""
        tall = without_specks(closed(self.step > LEG[0], 3)).view(np.uint8)
        _, _, boxes, middles = cv2.connectedComponentsWithStats(tall)
        return self.points(middles[boxes[:, 2:4].max(axis=1) <= LEG[1], ::-1])

    def index(self, points: Array) -> tuple[Array, Array]:
        """Of the cells at (..., 2) points; those beyond the border get the border's."""
        cells = np.minimum(np.maximum(cell_of(points) - self.layers.corner, 0), self._last_cell)
        return cells[..., 0], cells[..., 1]

    def points(self, cells: Array) -> Array:
        """The middles of (..., 2) cells, in odom."""
        return np.asarray((cells + self.layers.corner + 0.5) * CELL)


def _followed(strength: Array, known: Array, cells: int) -> Array:
    """Patches of so many cells, in part of which `strength` is over 1."""
    faint, patches = patches_of(strength > FAINTER)
    clear = np.bincount(patches, strength.take(faint) > 1) > SPECK
    return without_specks(marked(known.shape, faint[clear[patches]]) & known, cells)
