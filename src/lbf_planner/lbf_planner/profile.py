"""The ground along one straight line: its heights, its edges, and what stands beside it."""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL
from lbf_planner.filters import without_specks
from lbf_planner.inputs import Pose2D
from lbf_planner.survey import DEEP, JUDGED, Survey

LEFT = np.arange(-20, 21) * CELL  # m from the line, of each column of a strip
TRACK = np.abs(LEFT) < 0.13  # where hands and feet come down
ASKEW = 3  # cells before and after, within which an edge may cross the body's width
ASIDE = 0.035  # m above or below the line's own ground, from which a thing is in the way
SAME_LEVEL = 0.025  # m between the first ground in sight and the robot's own
TRUSTED = 0.9  # m of range
PLAIN_STEP = 0.04  # m; the survey may miss one beside a shadow
SEEN = 0.7  # share of the track
THIN_SILL = 0.015  # m that one is taken to be at least, however low it shows
LEAST_EDGE = 0.008  # m
NEAR, FAR = 2, 6  # cells from an edge: the ground on each side is measured between these
# Stereo spreads the top of a thing over the ground behind it, and a cell is solid if any part is.
SPREAD, BLURRED = 0.015, 0.06  # m on each side, as measured in simulation; less for a lower edge
FAR_SPREAD = 0.02  # m on the side that is hidden


class Edge(NamedTuple):
    at: float  # m along the line
    rise: float  # m; negative for a drop
    length: float  # m until the ground is back where it was; +Inf if it is not seen to be
    angle: float  # rad that the line must turn left to cross it squarely


class Profile:
    """Rows are one cell apart, from `first` m along the line. Unseen ground is taken to go on."""

    def __init__(
        self, survey: Survey, line: Pose2D, first: float, last: float, hopeful: bool = False
    ) -> None:
        """`hopeful` believes only what was seen from close by, since far outlines are smeared."""
        self.line, self.along = line, np.arange(first, last, CELL)
        self._first = first
        cos, sin = math.cos(line.heading), math.sin(line.heading)
        x, y = line.moved(first, LEFT[0]).xy / CELL - survey.layers.corner - 0.5
        self._to_map = np.array([[cos, sin, y], [-sin, cos, x]])
        # Far off, only what is plainly too high is believed. The rest is judged when it is nearer.
        ranges, self._survey = self._strip(survey.range, np.inf), survey
        lethal = self._strip(survey.lethal.view(np.uint8)) > 0
        believed = (ranges < TRUSTED) | lethal
        if hopeful:  # no smear reaches right across the track, so that is a wall
            walled = maximum_filter1d(lethal[:, TRACK], 2 * ASKEW + 1, axis=0).all(axis=1)
            believed &= (ranges < JUDGED) | (lethal & walled[:, None])
        self._floors = np.where(believed, self._strip(survey.seen_floor, np.nan), np.nan)
        self.height = _continued(_median(self._floors[:, TRACK]), survey.ground)
        self.step = maximum_filter1d(self.height, 5) - minimum_filter1d(self.height, 5)
        sills = believed & (self._strip(survey.sills.view(np.uint8)) > 0)
        self.step = np.maximum(self.step, THIN_SILL * (sills[:, TRACK].sum(axis=1) > 1))
        marks = believed & (self._strip(survey.uneven.view(np.uint8)) > 0)
        self.uneven = (marks[:, TRACK].sum(axis=1) > 1) | (self.step > PLAIN_STEP)

        window = 2 * ASKEW + 1
        higher = self._floors > maximum_filter1d(self.height, window)[:, None] + ASIDE
        lower = self._floors < minimum_filter1d(self.height, window)[:, None] - ASIDE
        self._higher = without_specks(higher & (self._strip(survey.blocked.view(np.uint8)) > 0))
        self._lower = without_specks(lower)
        # Metres from the line to the nearest thing that stands up, and to the nearest drop.
        self.wall, self.brink = (
            np.where(mask, np.abs(LEFT) - CELL / 2, np.inf).min(axis=1)
            for mask in (self._higher, self._lower)
        )
        roofed = (self._strip(survey.roofed.view(np.uint8)) > 0) & (believed | (not hopeful))
        self._ceilings = np.where(roofed, self._strip(survey.layers.ceiling, np.inf), np.inf)

    def _strip(self, layer: Array, beyond: float = 0.0, how: int = cv2.INTER_NEAREST) -> Array:
        size, flags = (len(LEFT), len(self.along)), how | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(layer, self._to_map, size, flags=flags, borderValue=beyond)
        )

    def row(self, along: float) -> int:
        return round(min(max((along - self._first) / CELL, 0), len(self.along) - 1))

    def rows(self, first: float, last: float) -> slice:
        return slice(self.row(first), self.row(last) + 1)

    def headroom(self, half_width: float, hopeful: bool = False) -> Array:
        """`hopeful` leaves out slabs with no floor seen under them, which may be a landing."""
        ceilings = np.where(hopeful & np.isnan(self._floors), np.inf, self._ceilings)
        within = ceilings[:, np.abs(LEFT) < half_width + CELL / 2]
        lowest = np.partition(within, 2, axis=1)
        # Of a slab, noise puts a few cells too low; but a thing in just one is still there.
        return np.asarray(np.minimum(lowest[:, 2], lowest[:, :2].min(axis=1) + CELL) - self.height)

    @cached_property
    def seen(self) -> Array:
        fresh = self._strip(self._survey.fresh.view(np.uint8))
        return np.asarray(fresh[:, TRACK].mean(axis=1) >= SEEN)

    def seen_beyond(self, along: float) -> float:
        """Metres from there for which the floor has been seen."""
        row = self.row(along)
        return float(self.along[row + np.append(~self.seen[row + 1 :], True).argmax()] - along)

    def beside(self, first: float, last: float) -> Array:
        """(n, 2): along and left, of what is in the way on either side of this stretch."""
        rows = self.rows(first, last)
        along, left = np.nonzero((self._higher | self._lower)[rows])
        return np.column_stack([self.along[rows][along], LEFT[left]])

    @cached_property
    def edges(self) -> list[Edge]:
        """In order along the line: one for each run of uneven rows that climbs or drops."""
        rises = np.zeros_like(self.height)
        rises[1:-2] = self.height[3:] - self.height[:-3] + self.height[2:-1] - self.height[1:-2]
        marked = maximum_filter1d(self.uneven, 5)
        found = []
        for sign in (1, -1):
            steepest = sign * rises == maximum_filter1d(sign * rises, 7)
            rows = np.flatnonzero(marked & steepest & (sign * rises > LEAST_EDGE))
            rows = rows[(np.diff(rows, prepend=-FAR) > NEAR) & (rows >= FAR)]
            found += [self._edge(int(row), sign) for row in rows[rows < len(rises) - FAR - 1]]
        return sorted(found)

    def _edge(self, row: int, sign: int) -> Edge:
        """The one between this row and the next. `sign` is 1 if it goes up."""
        heights = sign * self.height
        before, after = np.sort(heights[row - FAR : row - NEAR + 1]), heights[row + 1 :]
        base = before[len(before) // 2]
        peak = int(after[:FAR].argmax())
        back = np.flatnonzero(after[peak:] < (base + after[peak]) / 2)
        end = peak + int(back[0]) if len(back) else len(after)
        top = np.median(after[NEAR : FAR + 1]) if end > FAR + NEAR else after[peak]
        if sign < 0 and top - base > DEEP:  # a deep drop hides its foot, and stereo rounds it off
            top = max(top, np.median(after[NEAR : 4 * FAR]))
        at, angle = self._place(row, sign, base, float(top))
        far = self.along[row + 1] + (end - 0.5) * CELL - FAR_SPREAD * min(1, (top - base) / BLURRED)
        length = far - at if len(back) else math.inf
        return Edge(at, sign * float(top - base), max(CELL, float(length)), angle)

    def _place(self, row: int, sign: int, base: float, top: float) -> tuple[float, float]:
        """Where each column of the strip is half way up, and a line through those."""
        first, last = max(0, row - ASKEW - 1), row + ASKEW + 3
        shares = (sign * self._floors[first:last] - base) / max(top - base, LEAST_EDGE)
        risen = np.fmax.accumulate(np.nan_to_num(shares).clip(0, 1), axis=0)
        places = self.along[first] + ((1 - risen).sum(axis=0) - 0.5) * CELL
        crossed = (risen[0] < 0.4) & (risen[-1] > 0.6) & (np.abs(LEFT) < 0.25)
        crossed &= np.fmax.reduce(shares, axis=0) < 2
        if crossed.sum() < TRACK.sum() * SEEN:
            return float(self.along[row] + CELL / 2), 0.0
        slope, at = np.polyfit(LEFT[crossed], places[crossed], 1)
        return float(at + sign * SPREAD * min(1, (top - base) / BLURRED)), -math.atan(slope)


def _median(rows: Array) -> Array:
    """Of what is known in each row; NaN where that is less than a third."""
    count = np.isfinite(rows).sum(axis=1)
    middle = np.sort(rows, axis=1)[np.arange(len(rows)), np.maximum(count - 1, 0) // 2]
    return np.where(3 * count > rows.shape[1], middle, np.nan)


def _continued(heights: Array, ground: float) -> Array:
    """A gap is a shadow, and takes its lower side. The ends go on level."""
    known = np.flatnonzero(np.isfinite(heights))
    if not len(known):
        return np.full_like(heights, ground)
    after = np.searchsorted(known, np.arange(len(heights)))
    sides = heights[known[[np.maximum(after - 1, 0), np.minimum(after, len(known) - 1)]]]
    filled = np.where(np.isnan(heights), sides.min(axis=0), heights)
    if abs(filled[0] - ground) > SAME_LEVEL:
        filled[: known[0]] = ground
    return filled
