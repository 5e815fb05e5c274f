"""Keeps a route to the goal as the map grows, and says why when there is none."""

import math
from concurrent.futures import Future
from copy import copy
from functools import partial
from itertools import islice

import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.height_map import CELL
from lbf_planner.inputs import Pose2D, Settings
from lbf_planner.lane import IN_LANE
from lbf_planner.links import REACH, Links
from lbf_planner.repertoire import Repertoire
from lbf_planner.route import Route, Wish, least_clearance, plan_route, turning_room
from lbf_planner.surroundings import Surroundings
from lbf_planner.survey import FOOTFALL, JUDGED, Survey

PERIOD, SOONEST = 1.0, 0.3  # s between routes; and when the way is found to be barred
CARROT = 2.2  # m ahead, of the goal that stands for a heading
SQUARE, WANDERING = 0.5, 90.0  # m; and s without entering a new square of that size
THROUGH = 10  # of a route's points, that give its direction
LOOKED_FOR = 3.0  # m towards the goal, for what bars the way


class Navigator:
    """With no `goal`, it keeps to the heading of `lane` and crosses what lies on that."""

    def __init__(
        self, can: Repertoire, settings: Settings, surroundings: Surroundings, lane: Pose2D
    ) -> None:
        self._can, self._settings, self._surroundings = can, settings, surroundings
        self.goal: Pose2D | None = None
        self.lane, self.links = lane, Links(can)
        self.route: Route | None = None
        self.survey: Survey | None = None  # that the route was planned on
        self._shunned: list[Array] = []
        self._felt: list[Array] = []
        self._second_chance = True
        self._planned_at = -math.inf
        self._draft: Future[Navigator] | None = None  # a copy of this, that is planning
        self._searched = False  # since the route was last forgotten
        self._visited: set[tuple[int, ...]] = set()
        self._wandered = 0.0  # s
        self._nearest = math.inf, 0.0  # m from the goal; and s spent hoping since then

    def aim(self, goal: Pose2D | None) -> None:
        self.goal, self._second_chance, self._visited = goal, True, set()
        self.links.reconsider()
        self._shunned, self._felt, self._nearest = [], [], (math.inf, 0.0)
        self.forget_route()

    def forget_route(self) -> None:
        if self._draft:
            self._draft.cancel()
        self.route, self._planned_at, self._draft, self._searched = None, -math.inf, None, False

    def shun(self, xy: Array, felt: bool = False) -> None:
        """It has looked there, and seen no floor that a skill takes; or it has `felt` something."""
        (self._felt if felt else self._shunned).append(xy)
        self.forget_route()

    def lost(self, place: Pose2D, seconds: float) -> bool:
        """Whether it has been going over old ground for too long. Call while it drives."""
        square = tuple(np.floor(place.xy / SQUARE).astype(int).tolist())
        self._wandered = self._wandered + seconds if square in self._visited else 0.0
        self._visited.add(square)
        return self._wandered > WANDERING

    def update(self, place: Pose2D, time: float, barred: bool) -> None:
        """Begins a new route when one is due, and keeps to the old one until that is ready."""
        if not self._draft and time - self._planned_at >= (SOONEST if barred else PERIOD):
            elapsed, self._planned_at = min(time - self._planned_at, PERIOD), time
            draft = copy(self)  # it may plan in another thread, while this one is told of changes
            draft.links = copy(self.links)
            plan = partial(draft._plan, place, time, elapsed)
            self._draft = self._surroundings.survey_all(place, time, plan)
        if self._draft and self._draft.done():
            self._adopt(self._draft.result())

    def _adopt(self, draft: "Navigator") -> None:
        self.route, self.survey, self._nearest = draft.route, draft.survey, draft._nearest
        self.links.all, self._draft, self._searched = draft.links.all, None, True
        if not self.route and self._second_chance and (self.links.refused or self._shunned):
            self._second_chance, self._shunned = False, []
            self.links.reconsider()

    def _plan(self, place: Pose2D, time: float, elapsed: float, survey: Survey) -> "Navigator":
        self.survey = survey
        self.links.update(
            survey,
            place,
            time,
            [*self._through_clutter(survey, place), *self._along_lane(survey, place)],
            chosen=next(iter(self.route.links), None) if self.route else None,
        )
        wish = Wish(
            goal=self.target(place),
            tolerance=self._settings.goal_tolerance if self.goal else 2 * IN_LANE,
            lane=None if self.goal else self.lane,
            shunned=self._shunned,
            felt=self._felt,
            impatience=self._impatience(survey, place, elapsed),
            former=self.route,
        )
        self.route = plan_route(survey, self.links.all, self._can.walk, place, wish)
        return self

    def _impatience(self, survey: Survey, place: Pose2D, elapsed: float) -> float:
        """The end of a long barrier always seems to lie just out of sight. So the time that it has
        spent making for unseen floor, and got no nearer to the goal, counts in favour of crossing.
        """
        distance = math.dist(self.target(place), place.xy)
        hoping = self.route and not survey.known[survey.index(self.route.path)].all()
        if distance < self._nearest[0] - SQUARE or not self.goal:
            self._nearest = distance, 0.0
        elif hoping and self.route and not self.route.links and self.links.all:
            self._nearest = self._nearest[0], self._nearest[1] + elapsed
        return self._nearest[1]

    def _through_clutter(self, survey: Survey, place: Pose2D) -> list[Pose2D]:
        """The line along which the route first meets uneven ground near by, if it does."""
        if not self.route:
            return []
        leg = self.route.legs[0]
        met = (survey.clearance[survey.index(leg)] < FOOTFALL) & (
            np.hypot(*(leg - place.xy).T) < JUDGED + FOOTFALL
        )
        if not met.any() or len(leg) < 2:
            return []
        first = int(met.argmax())
        x, y = leg[min(first + THROUGH, len(leg) - 1)] - leg[max(first - THROUGH // 2, 0)]
        return [Pose2D.at(leg[first], math.atan2(y, x)).moved(FOOTFALL / 2)]

    def _along_lane(self, survey: Survey, place: Pose2D) -> list[Pose2D]:
        """With no goal: the lane itself, from where it is first barred."""
        here = self.lane.offset_of(place)[0]
        ahead = (
            [] if self.goal else [self.lane.moved(here + x) for x in np.arange(0, REACH, 2 * CELL)]
        )
        least = least_clearance(self._can.walk)
        barred = (
            line.moved(least / 2)
            for line in ahead
            if survey.clearance[survey.index(line.xy)] < least
        )
        return list(islice(barred, 1))

    def may_turn(self, place: Pose2D) -> bool:
        """Not while it waits for a route, which may lead the other way."""
        if not (self.survey and self._searched):
            return False
        room = self.survey.clearance[self.survey.index(place.xy)]
        return bool(room >= turning_room(self._can.walk))

    def target(self, place: Pose2D) -> Array:
        return (self.goal or self.lane.moved(self.lane.offset_of(place)[0] + CARROT)).xy

    def why_no_route(self, place: Pose2D) -> str:
        """Names the first thing that is in the straight way to the goal."""
        survey, towards = self.survey, self.target(place) - place.xy
        if not (survey and self._searched):
            return "still looking for a route"
        length = max(CELL, float(np.hypot(*towards)))
        distances = np.arange(0, min(length, LOOKED_FOR) + CELL, CELL)
        way = place.xy + distances[:, None] * towards / length
        barred = np.flatnonzero(survey.clearance[survey.index(way)] < IN_LANE)
        prefix = "there is no way to the goal: " if self.goal else ""
        if not len(barred):
            return f"{prefix}the cameras show no floor ahead"
        first = barred[0] + round(IN_LANE / CELL)
        beyond = survey.floor[
            survey.index(place.xy + (distances + first * CELL)[:40, None] * towards / length)
        ]
        drop = survey.ground - np.nanmin(beyond, initial=survey.ground)
        what = f"the floor drops by {drop:.2f} m," if drop > 0.05 else "something is in the way"
        return f"{prefix}{what} {first * CELL:.2f} m ahead, and no skill crosses it"
