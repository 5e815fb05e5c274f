"""Going along one line, from standing to standing. The skills are chosen again at every frame."""

import math

import numpy as np

from lbf_planner.crossing import MARGIN, Crossing, Options, Step, Task, plan_crossing
from lbf_planner.inputs import Decision, Pose2D, RobotState
from lbf_planner.links import BEFORE, BEYOND, fitted
from lbf_planner.profile import Edge, Profile
from lbf_planner.repertoire import UPRIGHT, Locomotion, Repertoire
from lbf_planner.steering import Docking, Offset, Window, follow
from lbf_planner.survey import Survey
from lbf_planner.travel import LOOK_DOWN, LOOK_DOWN_WITHIN
from lbf_skills.skill import Entry

# m by which limits are eased, so that noise does not undo a choice: before it, and once on it.
SLACK = {True: (0.0, 0.008), False: (0.004, 0.015, 0.03)}
FIT_GAIN = 0.4  # a frame
SECOND_LOOK = 2.0  # s without a way on, before it believes that
CLOSER_LOOK = 0.3  # m from a barrier, to which it walks on if no skill fits from farther off
CLASSIFIERS_SAY = 12.0  # s that it may add, where its choice fits too
MAX_CUT_IN = {True: 0.7, False: 0.25}  # rad towards the line; upright, and on all fours
GETTING_DOWN = 0.035, math.radians(7)  # m and rad out of line, where the entry does not say
LOOK_CLOSELY = 0.42  # m from an edge
LOOK_UP_WITHIN, GLANCE = 0.45, 1.3  # m before rising; s that the head needs to turn and see
LEVEL = 0.015  # m between hands and feet, for a change of pose
SOONER = 0.15  # m before where it meant to when it got down, that it may stand up again
NUDGE = 0.12  # m that it goes on if they are not level where the map says that they are
UNDER_THE_RIM = 0.16  # m beyond a barrier, to which the floor must be seen before getting down
LANDING_SEEN = 0.7  # share of the rows that a one-shot skill reaches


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


def entry_window(entry: Entry, edge: Edge) -> Window:
    nearest, farthest = entry.distance
    askew = math.radians(entry.angle_deg or math.inf)
    return Window(edge.at - farthest, edge.at - nearest, entry.offset or 2 * GETTING_DOWN[0], askew)


class Traverse:
    def __init__(self, can: Repertoire, line: Pose2D, past: float, goal: Pose2D | None) -> None:
        self._can, self.line, self._past, self._goal = can, line, past, goal
        self.crossing: Crossing | None = None
        self.looked = False  # since the last step
        self.window: Window | None = None  # for the next step
        self._closer = False
        self.gaze = can.walk.gait.gaze
        self.trouble = ""  # why there is no way on, once it has looked again
        self._profile: Profile | None = None
        self._docking, self._awaited = Docking(), ""
        self._limit, self._not_before = math.inf, -math.inf  # m along the line
        self._stay_down = -math.inf
        self._stuck = "", -math.inf  # the gait that made no headway, and where
        self._troubled_since = self._held_since = self._looking_up_since = math.inf
        self._roofed = past == -math.inf  # it has not come here standing, so it has not looked

    @property
    def looking_up(self) -> bool:
        return self._looking_up_since < math.inf

    def is_past(self, place: Pose2D) -> bool:
        return self.line.offset_of(place)[0] > self._past

    def took(self, step: Step) -> None:
        """The robot has begun this step, so all is to be chosen afresh."""
        if self.crossing and step.move and step.move.start == UPRIGHT and not step.edge:
            # From low down a gentle ramp can pass for level, and it would get up and down for ever.
            ups = [s.at for s in self.crossing.steps if s.move and s.move.end == UPRIGHT]
            self._stay_down = min(ups, default=-math.inf) - SOONER
        self.crossing, self._docking, self.looked = None, Docking(), False
        self._troubled_since = self._held_since = self._looking_up_since = math.inf
        self._closer = False
        self._roofed &= not (step.move and step.move.end == UPRIGHT)

    def stuck(self, gait: Locomotion, place: Pose2D) -> None:
        """Another gait may get on where this one does not. If none does, it backs out."""
        self._stuck = gait.name, self.line.offset_of(place)[0]
        self.crossing = None

    def look(
        self, survey: Survey, state: RobotState, place: Pose2D, gait: Locomotion, called: str
    ) -> None:
        """Call at each frame. `called` is the skill that the classifier has called for, if any."""
        here, upright = self.line.offset_of(place)[0], gait.pose == UPRIGHT
        self.looked = True
        if self._profile and not self._docking.stopping:
            self.line = fitted(self._profile, here + gait.sweep.front / 2, FIT_GAIN)
        self._profile = profile = Profile(survey, self.line, here - BEFORE, here + BEYOND)
        self._roofed |= bool(np.isfinite(profile.headroom(0.15)[: profile.row(here + 0.6)]).any())
        along, left, _ = self.line.offset_of(self._goal) if self._goal else (0, math.inf, 0)
        task = Task(
            here, [gait.name], self._past, self._limit, along if abs(left) < 0.3 else math.inf
        )
        task = task._replace(shunned=[self._stuck[0]] if here < self._stuck[1] + NUDGE else [])
        self.crossing = self._choose(survey, profile, task, SLACK[upright], called)
        self.trouble, self._closer = "", False
        if not self.crossing:
            options = Options(profile, self._can, SLACK[upright][-1])
            walkable = upright and options.forwards[gait.name][profile.row(here)]
            self._closer = walkable and here < -CLOSER_LOOK
        if self.crossing or self._closer:
            self._troubled_since = math.inf
            return
        self._troubled_since = min(self._troubled_since, state.time)
        if state.time - self._troubled_since > SECOND_LOOK:
            if not upright:
                self.crossing = plan_crossing(options, self._can, task._replace(retreat=True))
            self.trouble = "" if self.crossing else self._why_not(here)

    def _choose(
        self, survey: Survey, profile: Profile, task: Task, slacks: tuple[float, ...], called: str
    ) -> Crossing | None:
        """By the strictest limits that let it go on without backing up."""
        backing = None
        for slack in slacks:
            options = Options(profile, self._can, slack)
            found = choose_crossing(
                options, self._can, task._replace(stay_down=self._stay_down), called
            )
            if found and (len(found.steps) < 2 or found.steps[1].at > task.start - 2 * MARGIN):
                return found
            backing = backing or found
        if backing:
            return backing
        near = Profile(survey, self.line, task.start - BEFORE, task.start + BEYOND, hopeful=True)
        return choose_crossing(Options(near, self._can, slacks[-1]), self._can, task, called)

    def _why_not(self, here: float) -> str:
        if self._limit - here < BEFORE:
            return "the cameras show no floor ahead"
        return "no skill fits the ground ahead, and there is no room to stand up"

    def _next(self) -> Step | None:
        return self.crossing.steps[1] if self.crossing and len(self.crossing.steps) > 1 else None

    def drive(
        self, state: RobotState, place: Pose2D, gait: Locomotion, speed: float
    ) -> tuple[Decision, Step | None]:
        """Also returns the step that the decision starts, if it starts one."""
        if not self.crossing or not self._profile:
            self.gaze, self._looking_up_since = gait.gait.gaze, math.inf
            closer = follow(self.line.offset_of(place), speed / 2, math.inf, MAX_CUT_IN[True])
            return Decision(closer * self._closer), None
        offset, step, upright = self.line.offset_of(place), self._next(), gait.pose == UPRIGHT
        self.window = window = self._window(gait)
        if step and step.skill != self._awaited:
            self._docking, self._awaited = Docking(), step.skill
        to_go = (
            self._docking.to_go(window, offset, state.still) if step else window.last - offset[0]
        )
        room = self._seen_ahead(offset[0] + gait.sweep.front) - MARGIN / 2
        held = to_go is not None and room < min(to_go, MARGIN / 2)
        self._aim_head(state.time, gait, offset[0], window, room)
        if to_go is None:
            assert step
            if ready := state.still and self._may_start(step, state, offset[0]):
                return self._start(step, offset), step
            held = state.still and not ready and not self.looking_up
        self._held_since = min(self._held_since, state.time) if held else math.inf
        if state.time - self._held_since > SECOND_LOOK + GLANCE:
            self._limit, self._held_since = offset[0] + gait.sweep.front, math.inf
            self.crossing = None
        if to_go is None:
            return Decision(), None
        return Decision(follow(offset, speed, min(to_go, max(room, 0)), MAX_CUT_IN[upright])), None

    def _window(self, gait: Locomotion) -> Window:
        """Where the next step may begin."""
        assert self.crossing
        if not (step := self._next()):
            return Window(self.crossing.end, self.crossing.end + BEFORE)
        if step.edge and step.move and step.move.entry:
            return entry_window(step.move.entry, step.edge)
        at = max(step.at, self._not_before)
        if gait.pose == UPRIGHT:
            return Window(at - 2 * MARGIN, at + MARGIN / 2, *GETTING_DOWN)
        return Window(at - MARGIN / 2, at + 1.5 * MARGIN)

    def _seen_ahead(self, front: float) -> float:
        """Metres beyond the robot's front for which the floor has been seen."""
        assert self._profile
        row = self._profile.row(front)
        unseen = int(np.append(~self._profile.seen[row + 1 :], True).argmax())
        return float(self._profile.along[row + unseen] - front)

    def _rises(self, step: Step | None, gait: Locomotion) -> bool:
        return bool(step and step.move and step.move.sweep.height > gait.ground.clearance)

    def _aim_head(
        self, time: float, gait: Locomotion, here: float, window: Window, room: float
    ) -> None:
        step, to_go = self._next(), window.first - here
        overhead = [
            g.gait.gaze_overhead for g in self._can.gaits_of(gait.pose) if g.gait.gaze_overhead
        ]
        due = self._roofed and self._rises(step, gait) and to_go < LOOK_UP_WITHIN
        # Once it looks up, it goes on so until the floor that it has seen runs out.
        if overhead and due and room > (min(to_go, MARGIN) if self.looking_up else to_go + MARGIN):
            self.gaze, self._looking_up_since = overhead[0], min(self._looking_up_since, time)
            return
        self.gaze, self._looking_up_since = gait.gait.gaze, math.inf
        if (
            step
            and step.edge
            and step.move
            and step.move.entry
            and step.edge.at - here < LOOK_CLOSELY
        ):
            self.gaze = step.move.entry.gaze or self.gaze
        if gait.pose == UPRIGHT and room < min(to_go + MARGIN, LOOK_DOWN_WITHIN / 2):
            self.gaze = (0.0, LOOK_DOWN)

    def _may_start(self, step: Step, state: RobotState, here: float) -> bool:
        assert self._profile
        if not step.move:
            return True
        if step.edge or step.move.start == UPRIGHT:
            # A wall that shows only in patches looks like a ceiling, but has no floor under it.
            front = here + step.move.sweep.front
            reached = self._profile.rows(*((here, front) if step.edge else (front, UNDER_THE_RIM)))
            return bool(np.append(self._profile.seen[reached], True).mean() > LANDING_SEEN)
        if (
            step.move.start != UPRIGHT
            and abs(state.rise) > LEVEL
            and self._not_before < here - NUDGE
        ):
            self._not_before = here + NUDGE
            return False
        return not self.looking_up or state.time - self._looking_up_since > GLANCE

    def _start(self, step: Step, offset: Offset) -> Decision:
        squared = step.move and (step.edge or step.move.start == UPRIGHT)
        decision = Decision(start=step.skill, heading=self.line.heading if squared else None)
        if edge := step.edge:
            decision.obstacle = abs(edge.rise), edge.length, edge.at - offset[0], -offset[2]
        return decision
