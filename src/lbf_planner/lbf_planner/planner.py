"""Decides, every tick, which skill runs and what it is told. It knows no skill by name."""

import math
from copy import deepcopy
from dataclasses import replace
from itertools import compress

from lbf_planner.crossing import Crossing
from lbf_planner.falls import BEFORE_A_FALL, FallDetector, unseen_slide, way_back, why_not_get_up
from lbf_planner.inputs import Body, Decision, Edge, Frame, Place, Settings
from lbf_planner.selection import Selector
from lbf_planner.shadow import Memory
from lbf_planner.tracking import Surroundings
from lbf_planner.travel import Travel
from lbf_skills.catalogue import Catalogue

SAME_PLACE = 1.0  # m within which setbacks count against one obstacle
SETTLE = 0.5  # s; setting off at once from the straight knees that a skill ends on can topple it
ONWARDS = 1.3  # rad off the course, beyond which an edge is not one to cross


class Planner:
    """One spell of autonomy. The course is the line that the robot first faces along."""

    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue, self._settings = catalogue, settings
        self.selector = Selector(settings)
        self.skill = ""  # in control, or about to be
        self.reason = ""  # for the last switch
        self.gaze = (0.0, 0.0)
        self._falls, self.surroundings = FallDetector(settings), Surroundings()
        self._course: Place | None = None
        self._travel: Travel | Crossing | None = None  # while a gait runs
        self._travel_began = 0.0
        self._stranded_since = math.inf  # in a pose that has no gait
        self._edge: Edge | None = None  # at which the last skill with an entry began
        self._wanted = ""  # Algorithm 1's choice
        self._promised = ""  # the skill that the running one only prepares for
        self.on_top = False  # of an obstacle
        self._frame: Frame | None = None
        self._waiting = False  # for the outcome of a goal
        self._down = False
        self._setbacks: list[Place] = []  # where it has fallen or failed lately
        self._upright_at: Place | None = None  # from a fall until it lies still
        self._fell_at: Place | None = None  # until it has gone back there
        self.given_up = ""

    def see(self, frame: Frame) -> None:
        """Take in a frame. Those from before or during any but a plain gait only confirm falls."""
        self._frame, travel, course = frame, self._travel, self._course
        if frame.scores and frame.time >= self._stranded_since:
            self._wanted = self.selector.select(frame.scores, "")
        if not (isinstance(travel, Travel) and course):
            return
        if not frame.scores or frame.time < self._travel_began:
            return
        # Facing back, it sees the obstacle that it has just come down from.
        onward = [e for e in frame.edges if abs(course.offset_of(e.place)[2]) < ONWARDS]
        onward *= not self._fell_at
        self.surroundings.see(replace(frame, edges=tuple(onward)))
        travel.see(frame)
        choice = self.selector.select(frame.scores, self._wanted)
        if choice in self._catalogue and self._first_step(choice):
            self._wanted = choice

    def wait(self, body: Body) -> None:
        """In place of `tick` while it is paused: keep track, and decide nothing."""
        self.surroundings.move(body.time, body.place)
        if isinstance(self._travel, Crossing):
            self._travel.feel(body)

    def memory(self) -> Memory:
        return Memory(deepcopy(self.surroundings), self._wanted, self.skill, self._promised)

    def tick(self, body: Body) -> Decision:
        self._course = self._course or body.place
        self.surroundings.move(body.time, body.place)
        if self.given_up:
            return Decision(halted=self.given_up)
        if self._falls.fallen(body, self._frame) and not self._down:
            self._down, self._travel, self._waiting = True, None, False
            self._setback(body)
            self._upright_at = self.surroundings.place_at(body.time - BEFORE_A_FALL)
        if self._upright_at and body.still:
            back = -unseen_slide(self._upright_at, body.place)
            self.surroundings.shift(back)
            self._course = self._course.shifted(back)
            self._fell_at, self._upright_at = (
                (self._fell_at or self._upright_at).shifted(back),
                None,
            )
        toppling = body.tilt_error > self._settings.fall_tilt and not self._down
        if body.goal == "running" or toppling:
            return Decision()
        if self._waiting:
            self._waiting = False
            if follower := self._conclude(body):
                return self._start(follower, f"it follows {self.skill}")
        if len(self._setbacks) > self._settings.retries:
            return self._give_up(f"failed {len(self._setbacks)} times at the same place")
        if self._down or not body.skill or not self._catalogue[body.skill].gait:
            self._travel = None
            return self._get_going(body)
        if not self._travel or body.skill != self.skill:
            self._begin_travel(body)
        if not self._frame or body.time - self._frame.time > self._settings.depth_timeout:
            return Decision(halted="depth is stale" if self._frame else "waiting for depth")
        return self._cross(body) if isinstance(self._travel, Crossing) else self._drive(body)

    def _first_step(self, name: str) -> str | None:
        return self._catalogue.first_step(name, self._catalogue[self.skill].end)

    def _setback(self, body: Body) -> None:
        gaps = [math.dist((p.x, p.y), (body.place.x, body.place.y)) for p in self._setbacks]
        self._setbacks = [*compress(self._setbacks, [gap < SAME_PLACE for gap in gaps]), body.place]
        self._promised = ""

    def _conclude(self, body: Body) -> str | None:
        """Book the outcome of the last goal. Returns the skill that is to start straight away."""
        skill = self._catalogue[self.skill]
        if body.goal != "succeeded":
            self._setback(body)
            return None
        if skill.gait:
            return None  # it has only begun
        if skill.kind == "recovery":
            self.surroundings.forget()  # odometry means little through a fall
        elif skill.kind == "terrain" and skill.entry:
            if skill.end != skill.start:
                self.on_top = skill.entry.edge == "near"
                self.surroundings.forget()
            elif skill.entry.edge == "near" and self._edge:
                self.surroundings.leave_behind(self._edge)
        promised, self._promised = self._promised, ""
        return promised or skill.then

    def _get_going(self, body: Body) -> Decision:
        """Start the gait of the pose that the robot is in, or get up."""
        if self._down and not body.still:
            return Decision()
        gait = self._catalogue.starting_in(body.pose, "gait")
        if gait and not (self._down and self.on_top):
            return self._start(gait, f"the robot is {body.pose}")
        if not body.pose:
            return Decision(halted="the robot is in no known pose")
        ways_out = [
            name
            for name, skill in self._catalogue.items()
            if skill.start == body.pose and skill.kind == "terrain" and not skill.begins_midway
        ]
        if ways_out and not self._down:
            return self._choose_way_out(body, ways_out)
        state = f"has fallen ({body.pose})" if self._down else f"is {body.pose}"
        place = why_not_get_up(self.surroundings.edges(body.place), body.place)
        if place := "on or off an obstacle" if self.on_top else place:
            return self._give_up(f"the robot {state} {place}, where getting up is not safe")
        if recovery := self._catalogue.starting_in(body.pose, "recovery"):
            return self._start(recovery, f"the robot {state}")
        return self._give_up(f"the robot {state}, and no skill gets up from there")

    def _choose_way_out(self, body: Body, skills: list[str]) -> Decision:
        """With no gait to approach by, one of `skills` starts from here once it is seen."""
        if self._stranded_since == math.inf:
            self._stranded_since, self._wanted = body.time, ""
            self.selector.forget()
        fresh = self._frame and body.time - self._frame.time <= self._settings.depth_timeout
        if self._wanted not in skills or not fresh:
            return Decision(halted=f"the robot is {body.pose}, and sees no call for {skills[0]}")
        entry = self._catalogue[self._wanted].entry
        self._edge, self.on_top = None, bool(entry and entry.on_top)
        return self._start(self._wanted, self._seen(self._wanted))

    def _seen(self, skill: str) -> str:
        return f"seen with confidence {self.selector.smoothed.get(skill, 0.0):.2f}"

    def _begin_travel(self, body: Body) -> None:
        skill = self._catalogue[body.skill]
        if body.skill != self.skill:
            self.reason, self._edge = "it was started from outside", None
        assert skill.gait
        if skill.gait.until:
            axis = self._edge.place if self._edge else body.place
            self._travel, self.on_top = Crossing(body.skill, skill, axis), True
        else:
            self._travel = Travel(skill, self.surroundings, self._settings, self.on_top)
        self._travel_began, self._stranded_since, self.gaze = body.time, math.inf, skill.gait.gaze
        self.skill = self._wanted = body.skill
        self.selector.forget()

    def _cross(self, body: Body) -> Decision:
        assert isinstance(self._travel, Crossing)
        decision, skill = self._travel.drive(body), self._catalogue[self.skill]
        if not self._travel.over:
            return decision
        assert skill.gait
        self.on_top = skill.gait.until != "floor"
        self.surroundings.forget()
        if skill.then:
            return self._start(skill.then, f"it felt the {skill.gait.until}")
        return self._get_going(body)

    def _drive(self, body: Body) -> Decision:
        assert isinstance(self._travel, Travel) and self._course and self._frame
        if not self._frame.scores:
            return Decision(halted="the cameras see nothing usable")
        if not self.selector.smoothed or body.time - self._travel_began < SETTLE:
            return Decision()  # it is new to this pose, and has yet to look or to find its stance

        if self._fell_at and (line := way_back(body.place, self._fell_at, self._course)):
            return self._travel.drive(body, line, self.skill, None)
        self._fell_at, wanted = None, self._wanted
        entry = self._catalogue[wanted].entry
        if entry or wanted == self.skill:
            decision = self._travel.drive(body, self._course, wanted, entry)
        else:
            decision = Decision(start=wanted)  # it can begin anywhere
        self.gaze = self._travel.gaze
        if not decision.start:
            return decision
        self._edge = edge = self._travel.edge
        if edge:  # obstacles mark the course better than odometry does
            self._course = replace(edge.place, heading=self._course.heading)
        first, reason = self._first_step(wanted) or wanted, self._seen(wanted)
        if first != wanted:
            reason = f"{wanted} is next, {reason}"
        self._promised = wanted if first != wanted else ""
        return self._start(first, reason, decision.heading)

    def _start(self, skill: str, reason: str, heading: float | None = None) -> Decision:
        self.skill, self.reason, self._waiting = skill, reason, True
        self._down, self._travel, self._stranded_since = False, None, math.inf
        if gait := self._catalogue[skill].gait:
            self.gaze = gait.gaze
        return Decision(start=skill, heading=heading)

    def _give_up(self, reason: str) -> Decision:
        self.given_up = reason
        return Decision(halted=reason)
