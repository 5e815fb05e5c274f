"""Getting to the goal while a gait runs: along the route on foot, and along a line at each link."""

import math

import numpy as np

from lbf_planner.choice import SECOND_LOOK
from lbf_planner.crossing import MARGIN, Options, Step, Task, plan_crossing
from lbf_planner.inputs import Decision, Pose2D, RobotState, Settings
from lbf_planner.links import BEFORE, BEYOND
from lbf_planner.navigator import Navigator
from lbf_planner.profile import Profile
from lbf_planner.repertoire import UPRIGHT, Locomotion, Repertoire
from lbf_planner.steering import TURN_RATE, Headway
from lbf_planner.surroundings import Surroundings
from lbf_planner.survey import HEIGHT_ERROR
from lbf_planner.travel import MAX_GAZE, Travel
from lbf_planner.traverse import Traverse
from lbf_skills.sensed import turn

AT_GOAL, FACING_GOAL = 0.07, 0.12  # m from the route's end, and rad from the goal's heading
JOINING = 0.25, 0.1  # m before a link's entry and beside its line, from where it follows that
JOINING_LEG = 15  # of the route's points
CALLS_WITHIN = 1.0  # m from a barrier, within which the classifier is speaking of it
PATIENCE, CREEPING = 2.5, 0.03  # s that it may be held below so many m/s, before it goes elsewhere
SNAGGED_AT = 0.1  # m ahead of the torso: an edge that a foot has caught on
FELT_AT = 0.25  # m ahead of the torso: the middle of something unseen that has stopped it
LOOK_ABOUT = 4.0  # s with no route, in which it looks to each side before it says so
FACING_THE_WAY, TURNING_BACK = 0.5, 5.0  # rad from the goal; and s that it may take to turn so
TURNING = turn(np.tile([1.0, 0.0], (32, 1)), np.arange(32) * math.tau / 32)  # a unit circle
WAYS_OFF = np.radians([0, 15, -15, 30, -30, 60, -60, 90, -90, 180])  # tried from all fours


class Journey:
    def __init__(
        self, can: Repertoire, settings: Settings, surroundings: Surroundings, place: Pose2D
    ) -> None:
        self._can, self._settings, self._surroundings = can, settings, surroundings
        self.navigator = Navigator(can, settings, surroundings, lane=place)
        self._travel, self._headway = Travel(can.walk), Headway()
        self.traverse: Traverse | None = None
        self.gaze = can.walk.gait.gaze
        self.reason = ""  # for the last step
        self.arrived = False
        self._there = self._cancelled = False
        self._frames = 0  # that it has acted on
        self._call = "", 0.0  # the classifier's for the next barrier, and its confidence
        self._steps: tuple[Step, ...] = ()  # the last that was taken, and those to come
        self._linked: Pose2D | None = None  # the line of the link that it is on
        self._turned_aside = False  # since it last stood
        self._waiting_since = self._routeless_since = math.inf
        self._turned_for = 0.0  # s, since then

    @property
    def looking_up(self) -> bool:
        return bool(self.traverse and self.traverse.looking_up)

    def aim(self, goal: Pose2D | None) -> None:
        self._cancelled, self._there, self.arrived = goal is None, False, False
        self._routeless_since = math.inf
        self.navigator.aim(goal)
        if not self._steps:  # once begun, a crossing is finished
            self.traverse = None

    def abandon(self) -> None:
        """After a fall or a failure, it is not where it meant to be."""
        self.traverse, self._linked, self._steps, self._there = None, None, (), False
        self.navigator.forget_route()

    def gait_for(self, pose: str) -> str:
        """The one that the crossing goes on in, if it has one for this pose."""
        planned = [self._can.gaits[step.skill] for step in self._steps[:2] if not step.move]
        return next((gait.name for gait in planned if gait.pose == pose), "")

    def drive(
        self, state: RobotState, place: Pose2D, gait: Locomotion
    ) -> tuple[Decision, Step | None]:
        """`place` is the robot's without its sway. Also returns the step that begins, if any."""
        news, self._frames = self._frames != self._surroundings.frames, self._surroundings.frames
        speed = self._settings.speed_scale * gait.gait.cruise
        if gait is self._can.walk and self.traverse:
            self._end_traverse(self.traverse, place)
        if gait is not self._can.walk and not self.traverse:
            self.traverse, self._linked = self._way_off(state, gait), None
        elif gait is not self._can.walk and self.traverse and self.traverse.choice.trouble:
            self._turn_aside(state, gait)
        self._turned_aside &= gait is not self._can.walk
        if not self.traverse:
            decision = self._walk(state, place, speed, news)
            if not self.traverse:
                return decision, None
        traverse = self.traverse
        if news or not traverse.looked:
            self._hear_classifier()
            survey = self._surroundings.nearby(place, state.time)
            traverse.look(survey, place, state.time, gait, self._call[0])
            if traverse.choice.vanished:
                self._surroundings.suspect(traverse.choice.vanished, state.time)
        decision, step = traverse.drive(state, place, gait, speed)
        self.gaze = traverse.gaze
        if step and traverse.choice.crossing:
            self._steps, self.reason = traverse.choice.crossing.steps[1:], self._why(step, traverse)
            self._call = "", 0.0
            traverse.took(step)
        decision.halted = traverse.choice.trouble if gait is not self._can.walk else ""
        return decision, step

    def _end_traverse(self, traverse: Traverse, place: Pose2D) -> None:
        """Upright again, it goes back to the route; and so it does if the line does not serve."""
        past = traverse.line.offset_of(place)[0] > traverse.choice.past
        if not (past or self._steps or traverse.choice.trouble):
            return
        if self._linked and not past:
            self.navigator.links.refuse(self._linked)
        elif self._linked:  # obstacles mark a course better than odometry does
            on_line = traverse.line.moved(traverse.line.offset_of(place)[0])
            self.navigator.lane = on_line._replace(heading=self.navigator.lane.heading)
        self.traverse, self._steps, self._call = None, (), ("", 0.0)
        self.navigator.forget_route()

    def _turn_aside(self, state: RobotState, gait: Locomotion) -> None:
        """It can neither go on nor back out. If it has room to turn, it tries one other way."""
        survey = self._surroundings.nearby(state.place, state.time)
        around = survey.index(state.place.xy + TURNING * (gait.sweep.front + MARGIN))
        level = np.abs(survey.floor[around] - survey.ground) < gait.ground.edge + HEIGHT_ERROR
        roomy = survey.headroom[around] > gait.sweep.height
        if not self._turned_aside and (level & roomy).all():
            if self._linked:
                self.navigator.links.refuse(self._linked)
            self.traverse, self._linked, self._steps = self._way_off(state, gait), None, ()
            self._turned_aside = True

    def _way_off(self, state: RobotState, gait: Locomotion) -> Traverse:
        """On all fours with no line to follow: the least turn that leads to room for standing."""
        survey = self._surroundings.nearby(state.place, state.time)
        for turned in WAYS_OFF:
            line = state.place.moved(0.0, 0.0, turned)
            options = Options(Profile(survey, line, -BEFORE, BEYOND), self._can, slack=0.015)
            if plan_crossing(options, self._can, Task(0.0, [gait.name], -math.inf)):
                return Traverse(self._can, line, -math.inf, self.navigator.goal)
        return Traverse(self._can, state.place, -math.inf, self.navigator.goal)

    def _walk(self, state: RobotState, place: Pose2D, speed: float, news: bool) -> Decision:
        navigator, travel, goal = self.navigator, self._travel, self.navigator.goal
        if self._cancelled or self._there:
            askew = place.offset_of(goal)[2] if goal else 0.0
            self.arrived |= abs(askew) < FACING_GOAL
            self.gaze = self._can.walk.gait.gaze
            return Decision(np.array([0.0, 0.0, 0.0 if self.arrived else TURN_RATE * askew]))
        if news or not navigator.route:
            navigator.update(place, state.time, travel.barred)
        if not (route := navigator.route):
            return self._look_about(state.time, place)
        self._routeless_since, self._turned_for, leg = math.inf, 0.0, route.legs[0]
        if news or travel.leg is not leg:
            travel.look(self._surroundings.nearby(place, state.time), leg, place)
        if route.links:
            link = route.links[0]
            along, left, _ = link.entry.offset_of(place)
            if link.line.distance(place) < CALLS_WITHIN:
                self._hear_classifier()
            # And with room to turn, and nothing between the robot and the line.
            clear = (len(leg) < JOINING_LEG or along > 0) and not travel.cramped
            if (
                clear
                and -JOINING[0] < along < -link.crossing.steps[0].at
                and abs(left) < JOINING[1]
            ):
                self.traverse, self._linked = Traverse(self._can, link.line, 0.0, goal), link.line
        elif goal and math.dist(leg[-1], place.xy) < AT_GOAL:
            self._there = goal.distance(place) < self._settings.goal_tolerance + AT_GOAL
        velocity, self.gaze = travel.drive(place, speed), travel.gaze
        waiting = travel.hindrance is not None and math.hypot(*velocity[:2]) < CREEPING
        facing = waiting and abs(velocity[2]) < TURN_RATE * MAX_GAZE / 2
        self._waiting_since = min(self._waiting_since, state.time) if facing else math.inf
        if travel.hindrance is not None and state.time - self._waiting_since > PATIENCE:
            self._waiting_since = math.inf
            navigator.shun(travel.hindrance)
        if self._headway.stuck(place, velocity):
            self._feel(place, state.time)
        return Decision(velocity)

    def _feel(self, place: Pose2D, time: float) -> None:
        """It is tried on all fours first, which gets over a sill and under a bar."""
        if self._surroundings.suspect(place.moved(SNAGGED_AT), time):
            self.navigator.forget_route()
        else:
            self.navigator.shun(place.moved(FELT_AT).xy, felt=True)

    def _look_about(self, time: float, place: Pose2D) -> Decision:
        """It faces what bars the way, and keeps looking once halted, in case that is cleared."""
        self._routeless_since = min(self._routeless_since, time)
        waited, navigator = time - self._routeless_since, self.navigator
        bearing = math.atan2(*place.local(navigator.target(place))[::-1])
        if abs(bearing) > FACING_THE_WAY and waited < TURNING_BACK and navigator.may_turn(place):
            self._turned_for = waited
            self.gaze = self._can.walk.gait.gaze
            return Decision(np.array([0.0, 0.0, TURN_RATE * bearing]))
        waited -= min(waited, self._turned_for)
        yaw = MAX_GAZE * math.sin(math.tau * max(0.0, waited - SECOND_LOOK / 2) / (LOOK_ABOUT - 1))
        self.gaze = (yaw, self._can.walk.gait.gaze[1])
        return Decision(halted=navigator.why_no_route(place) if waited > LOOK_ABOUT else "")

    def _hear_classifier(self) -> None:
        """Its last call for a skill stands, since close up the cameras look over the obstacle."""
        choice, scores = self._surroundings.choice, self._surroundings.selector.smoothed
        sure = scores.get(choice, 0.0) > self._settings.confidence
        carry_on = choice in self._can.gaits and self._can.gaits[choice].ground.edge < 0.02
        if self._settings.use_scores and sure and not carry_on:
            self._call = choice, scores[choice]

    def _why(self, step: Step, traverse: Traverse) -> str:
        assert traverse.choice.crossing
        (called, confidence), edge = self._call, step.edge
        if called in traverse.choice.crossing.skills:
            lead = "" if called == step.skill else f"{called} is next, "
            return f"{lead}seen with confidence {confidence:.2f}"
        if edge:
            ground = f"a {'step' if edge.rise > 0 else 'drop'} of {abs(edge.rise):.2f} m"
        elif step.move and step.move.end == UPRIGHT:
            return "there is room to stand"
        else:
            ground = "the ground ahead"
        doubt = f"the classifier's {called} does not" if called else "the classifier is unsure"
        return f"it fits {ground}; {doubt}"
