"""Going along one line, from standing to standing: steering, gaze, and when each skill starts."""

import math

import numpy as np

from lbf_planner.choice import SECOND_LOOK, Choice
from lbf_planner.crossing import MARGIN, Step
from lbf_planner.inputs import Decision, Pose2D, RobotState
from lbf_planner.links import BEFORE
from lbf_planner.profile import Edge, Profile
from lbf_planner.repertoire import UPRIGHT, Locomotion, Repertoire
from lbf_planner.steering import Docking, Headway, Offset, Window, follow
from lbf_planner.survey import Survey
from lbf_planner.travel import LOOK_DOWN, LOOK_DOWN_WITHIN
from lbf_skills.skill import Entry

MAX_CUT_IN = {True: 0.7, False: 0.25}  # rad towards the line; upright, and on all fours
GETTING_DOWN = 0.035, math.radians(7)  # m and rad out of line, where the entry does not say
LOOK_CLOSELY = 0.42  # m from an edge
LOOK_UP_WITHIN, GLANCE = 0.45, 1.3  # m before rising; s that the head needs to turn and see
# m between hands and feet, for getting up: from which it first tries a little farther on, and from
# which no tilt of the IMU explains that, so it goes on until the ground is level.
LEVEL, SLOPING = 0.015, 0.035
NUDGE = 0.12  # m that it goes on if they are not level where the map says that they are
UNDER_THE_RIM = 0.16  # m beyond a barrier, to which the floor must be seen before getting down
LANDING_SEEN = 0.7  # share of the rows that a one-shot skill reaches


def entry_window(entry: Entry, edge: Edge) -> Window:
    nearest, farthest = entry.distance
    askew = math.radians(entry.angle_deg or math.inf)
    return Window(edge.at - farthest, edge.at - nearest, entry.offset or 2 * GETTING_DOWN[0], askew)


class Traverse:
    def __init__(self, can: Repertoire, line: Pose2D, past: float, goal: Pose2D | None) -> None:
        self._can, self.choice = can, Choice(can, line, past, goal)
        self.looked = False  # since the last step
        self.window: Window | None = None  # for the next step
        self.gaze = can.walk.gait.gaze
        self._docking, self._awaited, self._headway = Docking(), "", Headway()
        self._not_before, self._not_after = -math.inf, math.inf  # m along the line
        self._held_since = self._looking_up_since = math.inf
        self._roofed = past == -math.inf  # it has not come here standing, so it has not looked

    @property
    def line(self) -> Pose2D:
        return self.choice.line

    @property
    def looking_up(self) -> bool:
        return self._looking_up_since < math.inf

    def took(self, step: Step) -> None:
        """The robot has begun this step, so all is to be chosen afresh."""
        self.choice.took(step)
        self._docking, self.looked, self._not_after = Docking(), False, math.inf
        self._held_since = self._looking_up_since = math.inf

    def look(
        self, survey: Survey, place: Pose2D, time: float, gait: Locomotion, called: str
    ) -> None:
        """Call at each frame. `called` is the skill that the classifier has called for, if any."""
        choice, self.looked = self.choice, True
        here = self.line.offset_of(place)[0]
        if not self._docking.stopping:
            choice.refit(here, gait)
        choice.choose(survey, place, time, gait, called)
        assert choice.profile
        overhead = choice.profile.headroom(gait.sweep.half_width)[
            : choice.profile.row(here + BEFORE)
        ]
        self._roofed |= bool(np.isfinite(overhead).any())

    def drive(
        self, state: RobotState, place: Pose2D, gait: Locomotion, speed: float
    ) -> tuple[Decision, Step | None]:
        """Also returns the step that the decision starts, if it starts one."""
        choice, offset, cut_in = (
            self.choice,
            self.line.offset_of(place),
            MAX_CUT_IN[gait.pose == UPRIGHT],
        )
        if not choice.crossing or not choice.profile:
            self.gaze, self._looking_up_since, self.window = gait.gait.gaze, math.inf, None
            return Decision(follow(offset, speed / 2, math.inf, cut_in) * choice.closer), None
        step, here = choice.next_step, offset[0]
        self.window = window = self._window(step, here, choice.crossing.end, gait)
        if step and step.skill != self._awaited:
            self._docking, self._awaited = Docking(), step.skill
        to_go = self._docking.to_go(window, offset, state.still) if step else window.last - here
        room = choice.profile.seen_beyond(here + gait.sweep.front) - MARGIN / 2
        self._aim_head(state.time, gait, here, window.first - here, room)
        if (
            step
            and to_go is None
            and state.still
            and self._may_start(step, choice.profile, state, here)
        ):
            return self._start(step, offset), step

        waiting = (
            state.still and not self.looking_up if to_go is None else room < min(to_go, MARGIN / 2)
        )
        self._held_since = min(self._held_since, state.time) if waiting else math.inf
        if state.time - self._held_since > SECOND_LOOK + GLANCE:
            self._held_since = math.inf
            choice.go_no_farther(here + gait.sweep.front)
        if to_go is None:
            return Decision(), None
        velocity = follow(offset, speed, min(to_go, max(room, 0)), cut_in)
        if to_go > NUDGE and self._headway.stuck(place, velocity):
            choice.stuck(gait, here)
        return Decision(velocity), None

    def _window(self, step: Step | None, here: float, end: float, gait: Locomotion) -> Window:
        """Where the next step may begin."""
        if not step:
            return Window(end, end + BEFORE)
        if step.edge and step.move and step.move.entry:
            return entry_window(step.move.entry, step.edge)
        at = max(step.at, self._not_before)
        if gait.pose == UPRIGHT:
            # Once noise has made it back up to get down, it does not go forward again.
            if (at := min(at, self._not_after)) < here - MARGIN:
                self._not_after = at
            return Window(at - 3 * MARGIN, at + MARGIN / 2, *GETTING_DOWN)
        return Window(at - MARGIN / 2, at + 1.5 * MARGIN)

    def _aim_head(
        self, time: float, gait: Locomotion, here: float, to_go: float, room: float
    ) -> None:
        step, gaits = self.choice.next_step, self._can.gaits_of(gait.pose)
        overhead = next((g.gait.gaze_overhead for g in gaits if g.gait.gaze_overhead), None)
        rises = step and step.move and step.move.sweep.height > gait.ground.clearance
        due = self._roofed and rises and to_go < LOOK_UP_WITHIN
        # Once it looks up, it goes on so until the floor that it has seen runs out.
        if overhead and due and room > (min(to_go, MARGIN) if self.looking_up else to_go + MARGIN):
            self.gaze, self._looking_up_since = overhead, min(self._looking_up_since, time)
            return
        self.gaze, self._looking_up_since = gait.gait.gaze, math.inf
        entry = step.move.entry if step and step.move else None
        if step and step.edge and entry and step.edge.at - here < LOOK_CLOSELY:
            self.gaze = entry.gaze or self.gaze
        if gait.pose == UPRIGHT and room < min(to_go + MARGIN, LOOK_DOWN_WITHIN / 2):
            self.gaze = (0.0, LOOK_DOWN)

    def _may_start(self, step: Step, profile: Profile, state: RobotState, here: float) -> bool:
        if not step.move:
            return True
        if step.edge or step.move.start == UPRIGHT:
            # A wall that shows only in patches looks like a ceiling, but has no floor under it.
            front = here + step.move.sweep.front
            reached = profile.rows(here, front) if step.edge else profile.rows(front, UNDER_THE_RIM)
            return bool(np.append(profile.seen[reached], True).mean() > LANDING_SEEN)
        level = LEVEL if self._not_before < here - NUDGE else SLOPING
        if abs(state.rise) > level and step.move.end == UPRIGHT:
            self._not_before = here + NUDGE
            return False
        return not self.looking_up or state.time - self._looking_up_since > GLANCE

    def _start(self, step: Step, offset: Offset) -> Decision:
        squared = step.move and (step.edge or step.move.start == UPRIGHT)
        decision = Decision(start=step.skill, heading=self.line.heading if squared else None)
        if edge := step.edge:
            decision.obstacle = abs(edge.rise), edge.length, edge.at - offset[0], -offset[2]
        return decision
