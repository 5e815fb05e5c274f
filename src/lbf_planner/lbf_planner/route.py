"""The quickest way to the goal: on foot over a grid, and by links across what bars that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL
from lbf_planner.filters import disc, distance_to, within, without_specks
from lbf_planner.inputs import Pose2D
from lbf_planner.lane import Lane
from lbf_planner.links import Link, same_line
from lbf_planner.repertoire import Locomotion
from lbf_planner.survey import FOOTFALL, JUDGED, Survey

STRIDE = 2  # of the map's cells to one of the grid's
STEPS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
FATTENED = 0.02  # m by which the map overstates each side of a thing
SMEARED = 0.07  # m more from afar, so that a gap which looks too narrow may be worth a closer look
GRAZE = 0.04  # m closer than a route would pass, at which the robot stops, and may not turn
BERTH = 0.16  # m beyond the least clearance, over which passing close costs more
# Times the cost of open floor.
CLOSE_SHAVE, UNSEEN, RIPPLED, ESCAPE, HABIT = 4.0, 1.9, 2.0, 10.0, 0.85
DOUBTFUL, UNLIKELY = 8.0, 25.0  # through a barrier seen only from afar; one that looked too high
SQUEEZING = 15.0  # through a gap that looks a cell too narrow on each side
SHORT_OF_GOAL = 5.0
LIKELY = 1.3  # times the cost of the last route, up to which the search goes at first
EAGEREST = 0.4  # share of a crossing's cost that no impatience takes off
SHUNNED_CELLS = 17  # across
TIGHT_SPOT = 0.3  # m round the robot and a link's ends, where it may be closer to things


class Route(NamedTuple):
    legs: list[Array]  # each (n, 2), walked; a link lies between each and the next
    links: list[Link]
    seconds: float

    @property
    def path(self) -> Array:
        return np.vstack(self.legs)


class Wish(NamedTuple):
    goal: Array
    tolerance: float  # m
    lane: Pose2D | None = None  # a line on which nothing is to be walked round
    shunned: Sequence[Array] = ()  # places that it stood before, and could not pass
    felt: Sequence[Array] = ()  # and those where something stopped it, though the map is clear
    impatience: float = 0.0  # s that are taken off the cost of a crossing
    former: Route | None = None  # which is kept to, unless another is clearly better


def least_clearance(walk: Locomotion) -> float:
    return walk.ground.width / 2 - FATTENED


def turning_room(walk: Locomotion) -> float:
    return least_clearance(walk) - GRAZE


def plan_route(
    survey: Survey, links: Sequence[Link], walk: Locomotion, place: Pose2D, wish: Wish
) -> Route | None:
    shape = [side // STRIDE for side in survey.known.shape]
    diagonal = survey.points(np.arange(max(shape))[:, None] * STRIDE + (STRIDE - 1) / 2)
    points = np.empty((*shape, 2))
    points[..., 0], points[..., 1] = diagonal[: shape[0], :1], diagonal[: shape[1], 1]

    def node(xy: Array) -> Array:
        x, y = survey.index(xy)
        return np.asarray(x // STRIDE * shape[1] + y // STRIDE)

    walls = distance_to(survey.lethal)
    links = [link for link in links if walls[survey.index(link.exit.xy)] > FOOTFALL]
    pace = _pace(survey, walls, points, least_clearance(walk), place, links, wish)
    pace /= walk.gait.cruise
    if wish.former:
        former = np.zeros(shape, np.uint8)
        former.put(node(wish.former.path), 1)
        pace[cv2.dilate(former, disc(5)) > 0] *= HABIT
    start, pace = int(node(place.xy)), pace.ravel()
    pace[start] = min(pace[start], ESCAPE / walk.gait.cruise)

    targets, seconds = _steps(pace, shape[1])
    taken: dict[tuple[int, int], Link] = {}
    for link in sorted(links, key=lambda link: -link.crossing.seconds):
        first, last = int(node(link.entry.xy)), int(node(link.exit.xy))
        chosen = wish.former and any(same_line(link.line, k.line) for k in wish.former.links)
        targets[first, -1], taken[first, last] = last, link
        cost = max(link.crossing.seconds - wish.impatience, EAGEREST * link.crossing.seconds)
        seconds[first, -1] = cost * (HABIT if chosen else 1)
    bounds = np.arange(0, seconds.size + 1, seconds.shape[1], dtype=np.int32)
    graph = csr_array((seconds.ravel(), targets.ravel(), bounds), shape=(len(pace),) * 2)

    # Most routes cost little more than the last, and then the rest of the map need not be searched.
    remaining = _remaining(points, wish).ravel() / walk.gait.cruise
    for limit in (LIKELY * wish.former.seconds, math.inf) if wish.former else (math.inf,):
        spent, before = dijkstra(graph, indices=start, return_predecessors=True, limit=limit)
        totals = spent + remaining
        if totals[end := int(totals.argmin())] < limit:
            break
    else:
        return None
    legs, crossed = [[end]], []
    while (at := legs[-1][-1]) != start:
        if (pair := (int(before[at]), at)) in taken:
            crossed.append(taken[pair])
            legs.append([])
        legs[-1].append(pair[0])
    flat = points.reshape(-1, 2)
    return Route([flat[leg[::-1]] for leg in legs[::-1]], crossed[::-1], float(totals[end]))


def _steps(pace: Array, columns: int) -> tuple[Array, Array]:
    """A row for each node: its eight neighbours, then room for a link; and the seconds to each."""
    offsets, size, rim = np.append(STEPS @ [columns, 1], 0), len(pace), columns + 1
    targets = np.add.outer(offsets.astype(np.int32), np.arange(size, dtype=np.int32))
    for ends in (targets[:, :rim], targets[:, -rim:]):
        ends.clip(0, size - 1, out=ends)
    padded, seconds = np.pad(pace, rim, "edge"), np.full(targets.shape, np.inf)
    for row, offset, length in zip(seconds, offsets, np.hypot(*STEPS.T), strict=False):
        row[:] = (pace + padded[rim + offset :][:size]) * (length * STRIDE * CELL / 2)
    return cv2.transpose(targets), cv2.transpose(seconds)


def _pace(
    survey: Survey,
    walls: Array,
    points: Array,
    least: float,
    place: Pose2D,
    links: Sequence[Link],
    wish: Wish,
) -> Array:
    """What a metre costs in each of the grid's cells, as a multiple of open floor.

    `walls` is each of the map's cells' distance from what is lethal.
    """
    # Low clutter, and a seat that shows only in patches, have no sides to cross squarely. So the
    # route may go through them, and a link follows.
    overhead = survey.roofed & ~survey.uneven & ~survey.lethal
    barred = survey.blocked & survey.sure & ~survey.low & ~overhead
    for places, where in ((wish.shunned, survey.blocked | ~survey.fresh), (wish.felt, True)):
        if len(places):
            marks = np.zeros(barred.shape, np.uint8)
            marks[survey.index(np.array(places))] = 1
            barred |= (cv2.dilate(marks, disc(SHUNNED_CELLS)) > 0) & where
    clearance = _pooled(distance_to(barred))
    pace = 1 + CLOSE_SHAVE * np.clip(1 - (clearance - least) / BERTH, 0, 1) ** 2
    pace *= np.where(survey.known[::STRIDE, ::STRIDE], 1, UNSEEN)
    if not wish.lane:
        pace += DOUBTFUL * _throughout(survey.clearance < least)
    pace += DOUBTFUL * _throughout(survey.within(survey.low & survey.sure, least))
    pace += DOUBTFUL * _throughout(survey.within(overhead & survey.sure, least))
    pace += UNLIKELY * _throughout(walls < least)
    pace += RIPPLED * _throughout(within(without_specks(survey.rippled), FOOTFALL))
    pace += SQUEEZING * (clearance < least)
    from_afar = (survey.known & (survey.range > JUDGED))[::STRIDE, ::STRIDE]
    pace[clearance < least - CELL - SMEARED * from_afar] = np.inf
    for xy in (place.xy, *(link.exit.xy for link in links)):
        x, y = (int(index) // STRIDE for index in survey.index(xy))
        reach = round(TIGHT_SPOT / STRIDE / CELL)
        near = np.s_[max(0, x - reach) : x + reach + 1, max(0, y - reach) : y + reach + 1]
        no_worse = np.isinf(pace[near]) & (clearance[near] >= max(clearance[x, y] - CELL, 0))
        pace[near] = np.where(no_worse, ESCAPE * (2 - clearance[near] / least), pace[near])
    if wish.lane:
        lane = Lane(wish.lane, points, place)
        bars = lane.cells_ahead(survey, _pooled(walls), least, links)
        pace *= lane.pace()
        for room, cost in ((clearance, np.inf), (_pooled(survey.clearance), 3 * DOUBTFUL)):
            pace[lane.abreast_of(bars & (room < CELL), STRIDE * CELL)] += cost
    pace[[0, -1]] = pace[:, [0, -1]] = np.inf  # so that no step wraps round
    return np.asarray(pace, float)


def _pooled(layer: Array) -> Array:
    widest = cv2.dilate(layer, np.ones((STRIDE, STRIDE), np.uint8), anchor=(0, 0))
    return np.asarray(widest[::STRIDE, ::STRIDE])


def _throughout(mask: Array) -> Array:
    return np.asarray(_pooled((~mask).view(np.uint8)) == 0)


def _remaining(points: Array, wish: Wish) -> Array:
    """Metres' worth of ending in each cell: near the goal, or on a border that it lies beyond."""
    apart = np.hypot(points[..., 0] - wish.goal[0], points[..., 1] - wish.goal[1])
    remaining = np.where(apart < max(wish.tolerance, STRIDE * CELL), SHORT_OF_GOAL * apart, np.inf)
    for axis, (ends, distances) in enumerate(((remaining, apart), (remaining.T, apart.T))):
        for border, sign in ((1, -1), (-2, 1)):
            if sign * (wish.goal[axis] - points[border, border, axis]) > 0:
                ends[border] = UNSEEN * distances[border]
    return remaining
