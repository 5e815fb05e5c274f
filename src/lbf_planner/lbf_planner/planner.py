"""Decides, every tick, which skill runs and what it is told."""

import math
from enum import Enum

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_planner.crossing import lands_below
from lbf_planner.falls import FallDetector, confines, near_a_brink
from lbf_planner.inputs import Decision, Pose2D, RobotState, Settings
from lbf_planner.journey import Journey
from lbf_planner.links import BEYOND
from lbf_planner.profile import Profile
from lbf_planner.repertoire import UPRIGHT, Move, Repertoire
from lbf_planner.steering import SwayFilter, sure_footed
from lbf_planner.surroundings import Surroundings

SAME_PLACE = 1.0  # m within which setbacks count against one obstacle
MOST_RECOVERIES = 12  # skills after one fall
FRAMES_TO_CALL = 8  # that the classifier is given to name what the robot sits in
SETTLE = 0.5  # s; setting off at once from the straight knees that a skill ends on can topple it
STEADYING = 1.5  # s at most that a skill which ends upright goes on balancing, until it is still
MARKING_TIME = np.array([0.01, 0.0, 0.0])  # m/s: a gait that follows another steps into its stance


class State(str, Enum):
    TRAVEL = "travel"  # walking the route
    APPROACH = "approach"  # walking into place for a crossing
    EXECUTE = "execute"  # waiting for a skill to end
    CROSS = "cross"  # on all fours, along a line
    RECOVER = "recover"  # it has fallen, and has yet to get up
    ARRIVED = "arrived"  # standing at the goal, or where the goal was cancelled
    HALTED = "halted"  # held still, with a reason
    PAUSED = "paused"  # autonomy is off


class Planner:
    """One run of autonomy. It starts skills and gets up from falls; `journey` does the rest."""

    def __init__(
        self, can: Repertoire, settings: Settings, surroundings: Surroundings, place: Pose2D
    ) -> None:
        self._can, self._settings, self._surroundings = can, settings, surroundings
        self.journey = Journey(can, settings, surroundings, place)
        self.state = State.TRAVEL
        self.skill = ""  # in control, or about to be
        self.reason = ""  # for the last switch
        self.gaze = can.walk.gait.gaze
        self.given_up = ""
        self._falls, self._down = FallDetector(settings), False
        self._setbacks: list[Pose2D] = []  # where it has fallen or failed lately
        self._tried: list[str] = []  # the recovery skills that have run since a gait last did
        self._waiting = False  # for the outcome of a goal
        self._ended = -math.inf  # s, when the last one came
        self._followers: list[Decision] = []  # skills that are to start straight after it
        self._sway: SwayFilter | None = None  # while a gait runs
        self._gait_began, self._changed_gait = 0.0, False
        self._command: Array = np.zeros(3)

    def aim(self, goal: Pose2D | None) -> None:
        """A new goal, or None to stand at the next place where it can."""
        if goal:  # to cancel is no reason to try again
            self.given_up, self._setbacks, self._tried = "", [], []
        self.journey.aim(goal)

    def tick(self, state: RobotState) -> Decision:
        decision = Decision(halted=self.given_up) if self.given_up else self._decide(state)
        self._command = decision.velocity
        if decision.halted:
            self.state = State.HALTED
        return decision

    def _decide(self, state: RobotState) -> Decision:
        # Until a recovery has begun, the policy still reports the tilt of the fall that it is for.
        starting = state.goal == "running" and state.skill != self.skill and self._tried
        if self._falls.fallen(state, self._surroundings.frame) and not (self._down or starting):
            self._down, self._waiting = True, False
            self._setback(state)
            self._surroundings.map.doubt()  # odometry means little through a fall
        toppling = state.tilt_error > self._settings.fall_tilt
        if state.goal == "running" or (toppling and not self._down):
            return Decision()
        if self._waiting:
            self._waiting, self._ended = False, state.time
            if state.goal != "succeeded" and self.skill not in self._tried:
                self._setback(state)
            elif self._followers:
                return self._start(self._followers.pop(0), f"it follows {self.skill}")
        if len(self._setbacks) > self._settings.retries:
            return self._give_up(f"failed {len(self._setbacks)} times at the same place")
        if self._down or state.skill not in self._can.gaits:
            return self._get_going(state)
        return self._drive(state)

    def _setback(self, state: RobotState) -> None:
        near = [place for place in self._setbacks if place.distance(state.place) < SAME_PLACE]
        self._setbacks, self._followers, self._sway = [*near, state.place], [], None
        self.journey.abandon()

    def _get_going(self, state: RobotState) -> Decision:
        """Start a gait of the pose that the robot is in, or else get out of that pose."""
        self.state = State.RECOVER if self._down else self.state
        if not state.still and (self._down or not state.pose):
            return Decision()
        if state.pose == UPRIGHT and not state.still and state.time - self._ended < STEADYING:
            return Decision()
        if not state.pose:
            return Decision(halted="the robot is in no known pose")
        if gaits := self._can.gaits_of(state.pose):
            name = self.journey.gait_for(state.pose) or gaits[0].name
            return self._start(Decision(start=name), f"the robot is {state.pose}")
        ways_out = [move for move in self._can.moves if move.start == state.pose]
        if ways_out and not self._down:
            return self._get_out(state, ways_out)
        condition = f"has fallen ({state.pose})" if self._down else f"is {state.pose}"
        survey = self._surroundings.nearby(state.place, state.time)
        if near_a_brink(survey, state.place):
            return self._give_up(f"the robot {condition} by a drop, where getting up is not safe")
        if len(self._tried) == MOST_RECOVERIES:
            return self._give_up(f"the robot {condition}, and cannot work its way clear")
        cells = confines(survey, state.place)
        if recovery := self._can.recoveries.choose(state.pose, state.attitude, cells, self._tried):
            self._tried.append(recovery)
            return self._start(Decision(start=recovery), f"the robot {condition}")
        return self._give_up(f"the robot {condition}, and no skill gets up from there")

    def _get_out(self, state: RobotState, moves: list[Move]) -> Decision:
        """It cannot see what it sits in. The classifier may know it; or the ground may fit."""
        seen = self._surroundings
        fitting = [move for move in moves if move.skills[0] == seen.choice]
        reason = f"seen with confidence {seen.selector.smoothed.get(seen.choice, 0.0):.2f}"
        if not fitting and seen.frames >= FRAMES_TO_CALL:
            survey = seen.nearby(state.place, state.time)
            profile = Profile(survey, state.place, 0.0, BEYOND)
            fitting = [move for move in moves if lands_below(profile, survey.ground, move)]
            reason = "it alone fits the drop ahead; the classifier is unsure"
        if seen.blind(state.time) or len(fitting) != 1:
            wanted = moves[0].skills[0]
            return Decision(halted=f"the robot is {state.pose}, and sees no call for {wanted}")
        first, *others = fitting[0].skills
        self._followers = [Decision(start=name) for name in others]
        return self._start(Decision(start=first), reason)

    def _drive(self, state: RobotState) -> Decision:
        gait, journey, self._tried = self._can.gaits[state.skill], self.journey, []
        if state.skill != self.skill:
            self.skill, self.reason, self._sway = state.skill, "it was started from outside", None
        if not self._sway:
            self._sway, self._gait_began, self.gaze = (
                SwayFilter(gait.cycle),
                state.time,
                gait.gait.gaze,
            )
            self._surroundings.forget_choice()
        place = self._sway.update(state.place, self._command)
        self.state = State.TRAVEL if gait.pose == UPRIGHT else State.CROSS
        if blind := self._surroundings.blind(state.time, journey.looking_up):
            self.gaze = gait.gait.gaze
            return Decision(halted=blind)
        if state.time - self._gait_began < (gait.cycle if self._changed_gait else SETTLE):
            return Decision(MARKING_TIME * self._changed_gait)
        decision, step = journey.drive(state, place, gait)
        self.gaze = journey.gaze
        if journey.arrived:
            self.state = State.ARRIVED
        elif journey.traverse and gait.pose == UPRIGHT:
            self.state = State.APPROACH
        if decision.velocity.any() and journey.navigator.lost(place, TICK):
            return self._give_up("it has been going over the same ground, and finds no way on")
        if not step:
            velocity = sure_footed(decision.velocity) if gait.pose == UPRIGHT else decision.velocity
            return Decision(np.clip(velocity, *gait.gait.speeds.bounds), decision.halted)
        followers = self._can.followers(step.move, decision.obstacle) if step.move else []
        self._followers = [Decision(start=name, obstacle=measured) for name, measured in followers]
        return self._start(decision, journey.reason)

    def _start(self, decision: Decision, reason: str) -> Decision:
        skill = self._can.catalogue[decision.start]
        self._changed_gait = bool(skill.gait) and self.skill in self._can.gaits and not self._down
        self.skill, self.reason, self._waiting = decision.start, reason, True
        self._down, self._sway = False, None
        self.state = State.RECOVER if skill.kind == "recovery" else State.EXECUTE
        if skill.gait:
            self.gaze = skill.gait.gaze
        return decision

    def _give_up(self, reason: str) -> Decision:
        self.given_up = reason
        return Decision(halted=reason)
