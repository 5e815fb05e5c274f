"""Where what bars the walking robot can be crossed: links from one place in the map to another."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL
from lbf_planner.crossing import Crossing, Options, Task, plan_crossing
from lbf_planner.filters import disc
from lbf_planner.inputs import Pose2D
from lbf_planner.profile import Profile
from lbf_planner.repertoire import Repertoire
from lbf_planner.survey import Survey

REACH = 1.15  # m from the robot, within which links are looked for
ONE_BARRIER = 9  # cells; across a narrower gap, as from a rim that is half seen to its leg
STRAIGHT = 0.05  # m that a barrier's side may stray from a line
SHORTEST, SPACING = 0.26, 0.35  # m of such a side; and between the lines that are tried across it
BEFORE, BEYOND = 0.6, 2.0  # m of a line that are looked at, from the robot or the barrier
STAGING = np.arange(0.46, 0.13, -0.04)  # m before a barrier at which a link may begin, best first
GAMBLE = 15.0  # s added where the far part of a crossing looks barred, but only from afar
FARTHER, CRAWL = np.arange(0, 1.2, CELL), 0.12  # m beyond its exit; and m/s over those
LINGER = 3.0  # s for which a link stands though it is not found again
CLOSE_BY = 0.4  # m
SAME = 0.2, 0.5  # m and rad within which two lines are one
WIDE_BERTH = 0.28  # m from a line to what stands beside it, beyond which nothing is gained
SHIFTS, TURNS = np.arange(-12, 13) * 0.01, np.arange(-6, 7) * 0.025  # m and rad that are tried
STEADY = 2e-4  # weight on not moving a line for nothing
# m ahead, within which a step or a drop sets a line's direction.
FIRST_EDGE = {True: 0.7, False: 0.3}


class Link(NamedTuple):
    line: Pose2D  # from the near side of the barrier, across it
    crossing: Crossing
    found: float  # s

    @property
    def entry(self) -> Pose2D:
        return self.line.moved(self.crossing.steps[0].at)

    @property
    def exit(self) -> Pose2D:
        return self.line.moved(self.crossing.end)


def same_line(first: Pose2D, second: Pose2D) -> bool:
    return first.distance(second) < SAME[0] and abs(first.offset_of(second)[2]) < SAME[1]


class Links:
    """Those near the robot are found afresh; the others are remembered."""

    def __init__(self, can: Repertoire) -> None:
        self._can = can
        self.all: list[Link] = []
        self.refused: list[Pose2D] = []  # lines that were tried, and did not serve
        self._set_aside: list[Link] = []

    def refuse(self, line: Pose2D) -> None:
        self.refused.append(line)
        self._set_aside += [link for link in self.all if same_line(link.line, line)]
        self.all = [link for link in self.all if not same_line(link.line, line)]

    def reconsider(self) -> None:
        self.all, self.refused, self._set_aside = self.all + self._set_aside, [], []

    def update(
        self,
        survey: Survey,
        place: Pose2D,
        time: float,
        more: Iterable[Pose2D] = (),
        chosen: Link | None = None,
    ) -> None:
        """`more` are lines to try besides those that are square to a barrier's side.

        The link that is `chosen` stands until the robot has seen it from close by.
        """
        found = []
        for line in [*_across_barriers(survey, place), *more]:
            link = self._try(survey, line, time)
            if link and not any(same_line(link.line, other) for other in self.refused):
                found.append(link)
        kept = [
            old
            for old in self.all
            if old.line.distance(place) > (CLOSE_BY if old is chosen else REACH - SAME[0])
            or time - old.found < LINGER
            if not any(same_line(old.line, new.line) for new in found)
            if survey.clearance[survey.index(old.line.xy)] < SAME[0]
        ]
        self.all = kept + found

    def _try(self, survey: Survey, line: Pose2D, time: float) -> Link | None:
        line = fitted(Profile(survey, line, -BEFORE, BEYOND), -0.15, 1.0)
        stages = np.array([line.moved(-distance).xy for distance in STAGING])
        clear = survey.clearance[survey.index(stages)] > self._can.walk.sweep.half_width
        if not clear.any():
            return None
        # Back from the barrier for as far as there is room.
        nearest = np.flatnonzero(clear)[-1]
        start = -float(STAGING[np.flatnonzero(~clear[:nearest]).max(initial=-1) + 1])
        for hopeful in (False, True):
            options = Options(Profile(survey, line, -BEFORE, BEYOND, hopeful), self._can)
            crossing = plan_crossing(options, self._can, Task(start, [self._can.walk.name]))
            if crossing and len(crossing.steps) > 1:
                seconds = crossing.seconds + GAMBLE * hopeful
                return self._carried_on(
                    survey, Link(line, crossing._replace(seconds=seconds), time)
                )
        return None

    def _carried_on(self, survey: Survey, link: Link) -> Link:
        """A crossing is planned as far as can be judged. If more lies beyond, so does its exit."""
        places = np.array([link.exit.moved(more).xy for more in FARTHER])
        index, crossing = survey.index(places), link.crossing
        clear = survey.clearance[index] > self._can.walk.sweep.half_width
        first = int(clear.argmax())
        if survey.sure[index][0] or (survey.lethal & survey.sure)[index][:first].any():
            return link
        more = float(FARTHER[first])
        longer = crossing._replace(end=crossing.end + more, seconds=crossing.seconds + more / CRAWL)
        return link._replace(crossing=longer)


def _across_barriers(survey: Survey, place: Pose2D) -> Iterator[Pose2D]:
    """Lines square to the straight sides of what is blocked, where that is not too high or low."""
    merged = cv2.morphologyEx(survey.blocked.view(np.uint8), cv2.MORPH_CLOSE, disc(ONE_BARRIER))
    # A cell fatter, or the two sides of a thin thing would pass for one.
    merged, soft = (
        cv2.dilate(m, np.ones((3, 3)))
        for m in (merged, (survey.blocked & ~survey.lethal).view(np.uint8))
    )
    outlines, _ = cv2.findContours(merged, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    here = np.array(survey.index(place.xy))[::-1]
    for outline in outlines:
        far = np.abs(outline - here).max(axis=2).min() * CELL > REACH + 2 * STRAIGHT
        if far or len(outline) * CELL < SHORTEST:
            continue
        corners = cv2.approxPolyDP(outline, STRAIGHT / CELL, closed=True)[:, 0, ::-1]
        for begin, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            cells = round(math.dist(begin, end))
            if cells * CELL < SHORTEST:
                continue
            side = np.linspace(begin, end, cells)
            # OpenCV goes round with the blocked cells on one hand, outside and in holes alike.
            inwards = math.atan2(*(end - begin)[::-1]) + math.pi / 2
            side += (cell := np.array([math.cos(inwards), math.sin(inwards)]))
            index = survey.index(survey.points(side + 1.2 * cell))
            for middle in _middles(~survey.lethal[index] & (merged[index] > 0), soft[index]):
                line = Pose2D.at(survey.points(side[middle]), inwards)
                if line.distance(place) < REACH and line.offset_of(place)[0] < 0:
                    yield line


def _middles(open_cells: Array, soft: Array) -> Iterator[int]:
    """Evenly spaced indices in each long enough run of a side's cells that are not lethal."""
    bridged = cv2.morphologyEx(open_cells.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1)))
    bounds = np.flatnonzero(np.diff(bridged.ravel(), prepend=0, append=0)).reshape(-1, 2)
    for first, last in bounds:
        if (last - first) * CELL >= SHORTEST and soft[first:last].any():
            lines = max(1, int((last - first) * CELL / SPACING + 0.2))
            yield from (int(first + (last - first) * (i + 0.5) / lines) for i in range(lines))


def fitted(profile: Profile, here: float, gain: float, shifts: bool = True) -> Pose2D:
    """The line, moved by `gain` of the way to where it is square to the next edge, and central."""
    ahead = profile.along > here - BEFORE / 2
    barred = profile.uneven | np.isfinite(profile.headroom(WIDE_BERTH / 2))
    rows = np.flatnonzero(barred & (profile.along > here - WIDE_BERTH))
    if not len(rows):
        return profile.line
    breaks = np.flatnonzero(np.diff(rows) * CELL > 2 * WIDE_BERTH)
    first, last = profile.along[[rows[0], rows[breaks[0] if len(breaks) else -1]]]
    edge = next((e for e in profile.edges if 0 < e.at - here < FIRST_EDGE[e.rise > 0]), None)
    roofed = np.isfinite(profile.headroom(WIDE_BERTH / 2)[ahead & (profile.along < last)]).any()
    if edge and edge.at > first + WIDE_BERTH / 2 and roofed:
        edge = None
    pivot = edge.at if edge else max(first, here)
    # Only between legs is it free to turn. On top of something, it keeps square to that.
    turns = np.array([edge.angle]) if edge else TURNS if roofed else np.zeros(1)
    along, left = profile.beside(max(first - WIDE_BERTH, here), last + WIDE_BERTH / 2).T
    apart = left - SHIFTS[:, None, None] - turns[:, None] * (along - pivot)
    crowding = (np.maximum(0, 1 - np.abs(apart) / WIDE_BERTH) ** 4).sum(axis=2) / 100
    crowding += STEADY * (np.abs(SHIFTS)[:, None] + np.abs(turns) / 2)
    shift, turned = np.unravel_index(crowding.argmin(), crowding.shape)
    moved = profile.line.moved(
        float(pivot), shifts * gain * float(SHIFTS[shift]), gain * float(turns[turned])
    )
    return moved.moved(-float(pivot))
