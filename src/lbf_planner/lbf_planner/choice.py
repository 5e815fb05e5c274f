"""Choosing the skills along one line again at every frame, unswayed by one odd frame."""

import math

import numpy as np

from lbf_planner.crossing import (
    EDGE_BLUR,
    MARGIN,
    SLIGHT,
    Crossing,
    Options,
    Step,
    Task,
    plan_crossing,
)
from lbf_planner.inputs import Pose2D
from lbf_planner.links import BEFORE, BEYOND, fitted
from lbf_planner.profile import PLAIN_STEP, Profile
from lbf_planner.repertoire import UPRIGHT, Locomotion, Repertoire
from lbf_planner.survey import JUDGED, Survey

# m by which limits are eased, so that noise does not undo a choice: upright, and once on all fours.
SLACK = {True: (0.0, 0.008), False: (0.004, 0.015, 0.03)}
FIT_GAIN = 0.4  # a frame
LINED_UP = 0.25  # m before an edge, from where the line no longer moves sideways
MAX_VEER = 0.25  # rad that it may turn from the line on which it got down
SECOND_LOOK = 2.0  # s without a way on, before it believes that
CLOSER_LOOK = 0.3  # m from a barrier, to which it walks on if no skill fits from farther off
CLASSIFIERS_SAY = 12.0  # s that it may add, where its choice fits too
SOONER = 0.15  # m before where it meant to when it got down, that it may stand up again
UNSTUCK = 0.12  # m past where a gait made no headway, from which that may be used again
BELIEVED, RECEDED = 1.5, 0.12  # s for which an edge has shown; and m that it then seems to go back
TABLE = 1.3, 0.9  # m beyond a rim and beside the line, within which legs may hold up the same top
CLEAR_OF_LEGS = 0.2  # m from them to the torso, for it to rise clear of their seat
AT_THE_GOAL = 0.3  # m beside the line


def choose_crossing(options: Options, can: Repertoire, task: Task, called: str) -> Crossing | None:
    """Geometry says which skills fit. Among those, the one that the classifier called is taken."""
    quickest = plan_crossing(options, can, task)
    if not quickest or not called or called in quickest.skills:
        return quickest
    rival = next((step.skill for step in quickest.steps if step.edge), None)
    other = rival and plan_crossing(options, can, task._replace(shunned=[*task.shunned, rival]))
    if other and called in other.skills and other.seconds < quickest.seconds + CLASSIFIERS_SAY:
        return other
    return quickest


def _backs_up(crossing: Crossing) -> bool:
    first, *others = crossing.steps
    return bool(others) and others[0].at <= first.at - 2 * MARGIN


class Choice:
    """The line, and the crossing along it. `past` is how far along it the barrier begins."""

    def __init__(self, can: Repertoire, line: Pose2D, past: float, goal: Pose2D | None) -> None:
        self._can, self.line, self.past, self._goal = can, line, past, goal
        self._approaching = math.isfinite(past)  # it has taken no step yet
        self.profile: Profile | None = None
        self.crossing: Crossing | None = None
        self.closer = False  # nothing fits yet, but it may walk on for a better look
        self.trouble = ""  # why there is no way on, once it has looked again
        self._limit, self._stay_down = math.inf, -math.inf  # m along the line
        self._stuck = "", -math.inf  # the gait that made no headway, and where
        self._got_down: Pose2D | None = None  # on the line as it then was
        self._troubled_since, self._retreating = math.inf, False
        self._rim, self._seat_end = math.inf, -math.inf  # m along the line, of what is overhead
        self._edge, self._edge_since = math.inf, math.inf  # m along the line; s
        self.vanished: Pose2D | None = None  # an edge that was plain to see, and no longer is

    @property
    def next_step(self) -> Step | None:
        return self.crossing.steps[1] if self.crossing and len(self.crossing.steps) > 1 else None

    def took(self, step: Step) -> None:
        if self.crossing and step.move and step.move.start == UPRIGHT and not step.edge:
            # From low down a gentle ramp can pass for level, and it would get up and down for ever.
            ups = [s.at for s in self.crossing.steps if s.move and s.move.end == UPRIGHT]
            self._stay_down = min(ups, default=-math.inf) - SOONER
            self._got_down = self.line.moved(step.at)
        self.crossing, self.closer, self._troubled_since = None, False, math.inf
        self._approaching = False

    def stuck(self, gait: Locomotion, here: float) -> None:
        """Another gait may get on where this one does not. If none does, it backs out."""
        self._stuck, self.crossing = (gait.name, here), None

    def go_no_farther(self, along: float) -> None:
        self._limit, self.crossing = along, None

    def refit(self, here: float, gait: Locomotion) -> None:
        if not self.profile or self._retreating:
            return
        step = self.next_step
        lined_up = step and step.edge and gait.pose == UPRIGHT and step.edge.at - here < LINED_UP
        line = fitted(self.profile, here + gait.sweep.front / 2, FIT_GAIN, shifts=not lined_up)
        if not self._got_down or abs(self._got_down.offset_of(line)[2]) < MAX_VEER:
            self.line = line

    def choose(
        self, survey: Survey, place: Pose2D, time: float, gait: Locomotion, called: str
    ) -> None:
        """`called` is the skill that the classifier has called for, if any."""
        here, upright = self.line.offset_of(place)[0], gait.pose == UPRIGHT
        behind = BEYOND if self._retreating else BEFORE
        self.profile = profile = Profile(survey, self.line, here - behind, here + BEYOND)
        if self._approaching and upright:
            self._find_barrier(profile, gait)
            self._watch_edge(profile, here, time)
        if not (upright or self._retreating):
            self._mind_legs(survey, profile, gait)
        along, left, _ = self.line.offset_of(self._goal) if self._goal else (0, math.inf, 0)
        task = Task(
            start=here,
            gaits=[gait.name],
            past=self.past,
            limit=self._limit,
            goal=along if abs(left) < AT_THE_GOAL else math.inf,
            retreat=self._retreating,
            shunned=[self._stuck[0]] if here < self._stuck[1] + UNSTUCK else [],
        )
        self.crossing = self._strictest(survey, profile, task, SLACK[upright], called)
        self.closer = False
        if upright and not self.crossing and here < -CLOSER_LOOK:
            self.closer = Options(profile, self._can).forwards[gait.name][profile.row(here)]
        troubled = not (self.crossing or self.closer)
        self._troubled_since = min(self._troubled_since, time) if troubled else math.inf
        self.trouble = ""
        if time - self._troubled_since <= SECOND_LOOK:
            return
        if not (upright or self._retreating):
            self.closer = self._may_go_on(profile, gait, here)
            if not self.closer:
                self._retreat(place, here)
        elif self._limit - here < BEFORE and not self._retreating:
            self.trouble = "the cameras show no floor ahead"
        else:
            self.trouble = "no skill fits the ground ahead, and there is no room to stand up"

    def _find_barrier(self, profile: Profile, gait: Locomotion) -> None:
        """From afar it was smeared towards the robot, and walking up to it is not getting past."""
        rows = profile.rows(-CLOSER_LOOK / 2, CLOSER_LOOK)
        barred = profile.uneven | (
            profile.headroom(gait.sweep.half_width / 2) < gait.ground.clearance
        )
        # A skill begins so near a high step that the robot may stand among its uneven rows.
        steps = [e.at for e in profile.edges if abs(e.at) < CLOSER_LOOK and e.rise > PLAIN_STEP]
        self.past = max(self.past, *profile.along[rows][barred[rows]][:1].tolist(), *steps[:1], 0.0)

    def _watch_edge(self, profile: Profile, here: float, time: float) -> None:
        """Seen square on, an edge with no texture runs along the images' rows, and fades away."""
        rows, self.vanished = profile.rows(-CLOSER_LOOK / 2, CLOSER_LOOK), None
        edge = profile.along[rows][profile.step[rows] > SLIGHT].min(initial=math.inf)
        if time - self._edge_since > BELIEVED and edge > self._edge + RECEDED:
            self.vanished, self._edge_since = self.line.moved(self._edge + EDGE_BLUR), math.inf
        elif edge - here < JUDGED:
            self._edge, self._edge_since = edge, min(self._edge_since, time)
        else:
            self._edge_since = math.inf

    def _mind_legs(self, survey: Survey, profile: Profile, gait: Locomotion) -> None:
        """From below, a plain seat looks like a plain room. It is taken to reach its far legs."""
        roofed = profile.headroom(gait.sweep.half_width) < self._can.walk.ground.clearance
        self._rim = min(self._rim, profile.along[roofed].min(initial=math.inf))
        along, left = self.line.local(survey.legs).T
        holding = (along > self._rim) & (along < self._rim + TABLE[0]) & (np.abs(left) < TABLE[1])
        self._seat_end = along[holding].max(initial=self._seat_end)

    def _may_go_on(self, profile: Profile, gait: Locomotion, here: float) -> bool:
        """The far side of stairs or of a hump shows only from near the top."""
        forwards = Options(profile, self._can, SLACK[False][-1]).forwards[gait.name]
        seen = profile.seen_beyond(here + gait.sweep.front) > MARGIN
        free = gait.name != self._stuck[0] and here + gait.sweep.front < self._limit - MARGIN
        return seen and free and all(forwards[profile.rows(here, here + MARGIN)])

    def _retreat(self, place: Pose2D, here: float) -> None:
        """Back the way that it came, which is known to be clear."""
        self._retreating, self._troubled_since = True, math.inf
        self._stay_down = self._seat_end = -math.inf
        if (start := self._got_down) and start.distance(place) > BEFORE / 2:
            way = math.atan2(place.y - start.y, place.x - start.x)
            self.line = place._replace(heading=way).moved(-here)

    def _strictest(
        self, survey: Survey, profile: Profile, task: Task, slacks: tuple[float, ...], called: str
    ) -> Crossing | None:
        """By the strictest limits that let it go on without backing up."""
        stay_down = max(self._stay_down, self._seat_end + CLEAR_OF_LEGS)
        backing, meant = None, task._replace(stay_down=stay_down)
        for slack in slacks:
            options = Options(profile, self._can, slack)
            found = choose_crossing(options, self._can, meant, called)
            if found and _backs_up(found) and (was := self.next_step) and was.edge:
                # It has walked up to the edge for one skill, so noise is not to send it back.
                shunned = [*task.shunned, found.steps[1].skill]
                kept = plan_crossing(options, self._can, meant._replace(shunned=shunned))
                found = kept if kept and was.skill in kept.skills else found
            if found and not _backs_up(found):
                return found
            backing = backing or found
        if backing:
            return backing
        near = Profile(survey, self.line, task.start - BEFORE, task.start + BEYOND, hopeful=True)
        return choose_crossing(Options(near, self._can, slacks[-1]), self._can, task, called)
