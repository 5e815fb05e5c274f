"""A robot with no physics, among boxes. To hit one, or to start a skill amiss, fails the test."""

import math
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from lbf_description.robot import RATE_HZ, TICK, load_robot
from lbf_mapper.height_map import CELL, Columns, cell_of
from lbf_mapper.mapper import Update
from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Decision, Frame, Pose2D, RobotState, Settings
from lbf_planner.planner import State
from lbf_planner.repertoire import Repertoire
from lbf_planner.survey import FOOTFALL
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import load_policy
from lbf_skills.poses import attitude_of
from lbf_skills.sensed import turn
from lbf_skills.sizing import Measurement
from lbf_skills.sweep import sweep_of

FRAME_TICKS = 12
SIGHT, HALF_VIEW, UNDERFOOT = 1.2, 0.8, 0.25  # m; rad beside the gaze; m that are seen all round
OVERHANG = 0.1  # share of the body that may be past an edge, as its feet are after a climb
DISC = np.array([p for p in product(np.linspace(-1, 1, 21), repeat=2) if math.hypot(*p) <= 1])


class Box(NamedTuple):
    """Its top is the floor there: negative for a pit, NaN if unseen. Or it is a slab overhead."""

    x: tuple[float, float]
    y: tuple[float, float]
    z: float
    overhead: bool = False


@cache
def repertoire(folder=None):
    """It takes a second to load, so tests share it."""
    return Repertoire(load_catalogue(folder))


@cache
def motion(folder, name):
    spec = load_policy(repertoire(folder).catalogue, name, load_robot()).spec
    return spec, sweep_of(spec.reference, load_robot())


class World:
    def __init__(self, *boxes, goal=None, start=(0.0, 0.0, 0.0), folder=None, worker=None):
        self.boxes, self.folder, self.settings = list(boxes), folder, Settings()
        self.can = repertoire(folder)
        with patch("lbf_planner.autonomy.Repertoire", return_value=self.can):
            self.autonomy = Autonomy(self.can.catalogue, self.settings, worker)
        self.autonomy.switch(True)
        if goal:
            self.autonomy.aim(Pose2D(*goal))
        self.robot = RobotState(0.0, Pose2D(*start), pose="standing")
        self.cameras, self.scores, self.failing = "working", {}, set()
        self.command = np.zeros(3)  # a person's, with autonomy off
        self.snag = math.inf  # x at which something unseen stops a walking robot
        self.unseen = []  # boxes that the cameras miss
        self.slope = math.inf, math.inf  # x between which its hands are higher than its feet
        self.decision, self.proposal = Decision(), None
        self.started, self.reasons = [], {}
        self._ticks, self._ending = 0, None

    @property
    def planner(self):
        return self.autonomy.planner

    @property
    def place(self):
        return self.robot.place

    @property
    def halted(self):
        return self.decision.halted

    @property
    def ground(self):
        return float(self.heights(self.place.xy)[0])

    def run(self, seconds):
        for _ in range(round(seconds * RATE_HZ)):
            self._tick()
        return self

    def until(self, condition, seconds=60):
        for _ in range(seconds * RATE_HZ):
            self._tick()
            if condition():
                return self
        raise AssertionError(f"still at {self.place} after {self.started}: {self.halted!r}")

    def arrive(self):
        self.until(lambda: self.planner.state is State.ARRIVED)
        assert self.place.distance(self.autonomy.goal) < self.settings.goal_tolerance
        assert self.robot.pose == "standing"
        return self

    def halt(self):
        return self.until(lambda: self.halted).halted

    def knock_over(self):
        attitude = attitude_of(0, 90, 0).as_matrix()
        fallen = {"pose": "prone", "attitude": attitude, "tilt_error": math.pi / 2, "still": True}
        self.robot = replace(self.robot, **fallen)

    def heights(self, points, spread=0.0, boxes=None):
        """The true floor and ceiling at (..., 2) points, or within `spread` m of them."""
        x, y = points[..., 0], points[..., 1]
        floor, ceiling = np.zeros(x.shape), np.full(x.shape, np.inf)
        for (x0, x1), (y0, y1), z, overhead in self.boxes + self.unseen if boxes is None else boxes:
            more = spread if z > 0 else -spread
            inside = (x > x0 - more) & (x < x1 + more) & (y > y0 - more) & (y < y1 + more)
            (ceiling if overhead else floor)[inside] = z
        return floor, ceiling

    def _tick(self):
        if self._ticks % FRAME_TICKS == 0:
            self._check_the_body()
            if self.cameras != "dead":
                update = self._view() if self.cameras == "working" else None
                self.autonomy.surroundings.see(Frame(self.robot.time, self.scores, update))
        if self.autonomy.on:
            self.decision = self.autonomy.drive(self.robot)
        else:
            self.proposal = self.autonomy.watch(self.robot, others_goal=False)
            self.decision = Decision(self.command)
        self._ticks += 1
        self.robot = replace(self._obey(self.decision), time=self._ticks * TICK)

    def _view(self):
        """Nothing hides anything. As in the mapper, a cell is solid if any part of it is."""
        reach = 0 if self._ending or self.robot.tilt_error else round(SIGHT / CELL)
        cells = np.indices((2 * reach,) * 2).reshape(2, -1).T - reach + cell_of(self.place.xy)
        yaw = self.planner.gaze[0] if self.planner else 0.0
        ahead, left = self.place.moved(0, 0, yaw).local((cells + 0.5) * CELL).T
        ranges = np.hypot(ahead, left)
        seen = (ranges < SIGHT) & (ahead > ranges * math.cos(HALF_VIEW)) | (ranges < UNDERFOOT)
        floor, ceiling = self.heights((cells[seen] + 0.5) * CELL, CELL / 2, self.boxes)
        face = 1 + np.abs(floor) / CELL
        columns = *cells[seen].T, floor, ceiling, face, ranges[seen]
        return Update(Columns(*(values[np.isfinite(floor)] for values in columns)), self.ground)

    def _obey(self, decision):
        robot = self.robot
        if decision.start:
            assert not self._ending, f"{decision.start} interrupts {robot.skill}"
            return self._begin(decision)
        if self._ending and robot.time >= self._ending.time:
            robot, self._ending = self._ending, None
        elif not self._ending and robot.skill in self.can.gaits and not robot.tilt_error:
            velocity = np.clip(decision.velocity, *self.can.gaits[robot.skill].gait.speeds.bounds)
            moved = self.place.moved(*velocity * TICK)
            if robot.pose != "standing" or not self.place.x <= self.snag < moved.x:
                robot = replace(robot, place=moved)
            rise = 0.06 * (self.slope[0] < robot.place.x < self.slope[1])
            return replace(robot, still=not velocity.any(), rise=rise)
        return robot

    def _begin(self, decision):
        name, robot = decision.start, self.robot
        skill = self.can.catalogue[name]
        assert robot.pose == skill.start, f"{name} starts {robot.pose}"
        self.started.append(name)
        self.reasons[name] = self.planner.reason
        robot = replace(robot, skill=name, goal="succeeded", tilt_error=0.0, attitude=np.eye(3))
        if skill.gait:
            return robot
        assert robot.still, f"{name} starts on the move"
        spec, sweep = motion(self.folder, name)
        if skill.kind == "terrain":
            self._check_the_entry(name, skill.entry, decision.obstacle)
        else:
            self._check_the_room(name, sweep)
        moved = spec.end_pose(decision.obstacle or None)
        end = {"place": self.place.moved(*moved), "pose": skill.end}
        end = {"goal": "failed"} if name in self.failing else end
        self._ending = replace(robot, time=robot.time + sweep.seconds, **end)
        return replace(robot, goal="running", pose="", still=False)

    def _check_the_body(self):
        if self.robot.skill in self.can.gaits and not self.robot.tilt_error:
            gait = self.can.gaits[self.robot.skill]
            self._check_the_room(gait.name, gait.sweep, gait.ground.edge)

    def _check_the_room(self, name, sweep, edge=0.0):
        """A sweep is a box round a rounder body, so it is taken as the ellipse a cell inside."""
        radii = np.array([(sweep.front - sweep.back) / 2, sweep.half_width]) - CELL
        points = DISC * radii + [(sweep.front + sweep.back) / 2, 0.0]
        floor, ceiling = self.heights(self.place.xy + turn(points, self.place.heading))
        where = f"{name} at {self.place}, after {self.started},"
        assert np.isfinite(floor).all(), f"{where} is on floor that was never seen"
        hands = (np.abs(points[:, 1]) > FOOTFALL) & (self.robot.pose == "standing")
        lowest = np.where(hands, sweep.height / 3, edge)  # they hang clear of low things
        assert (floor <= self.ground + lowest).all(), f"{where} hits a box"
        assert (floor < self.ground - edge).mean() < OVERHANG, f"{where} goes over an edge"
        assert ceiling.min() > self.ground + sweep.height, f"{where} hits a ceiling"

    def _check_the_entry(self, name, entry, told):
        """The map places an edge to half a cell."""
        line = self.place.moved(0, 0, math.pi * entry.backwards)
        along = np.arange(0, 2, 0.001)
        floor, _ = self.heights(line.xy + along[:, None] * (line.moved(1).xy - line.xy))
        first, *others = np.flatnonzero(np.diff(floor)) + 1
        distance, rise = along[first], floor[first] - floor[0]
        assert (rise > 0) == (entry.edge == "near"), name
        assert entry.distance[0] - CELL / 2 <= distance <= entry.distance[1] + CELL / 2, name
        assert entry.height[0] <= abs(rise) <= entry.height[1], name
        askew = math.remainder(line.heading, math.pi / 2)  # the boxes are square to the axes
        assert abs(math.degrees(askew)) <= entry.angle_deg, name
        if entry.length and rise > 0:
            length = along[others[0]] - distance if others else along[-1]
            assert entry.length[0] <= length <= entry.length[1], name
        measured = Measurement(*told)
        assert abs(measured.height - abs(rise)) < CELL / 2, name
        assert abs(measured.distance - distance) < CELL, name
