"""Judges a run from the true state: what was cleared, how fast, the falls, and when it is over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.bumps import Bumps, Touches
from lbf_sim.course_file import Goal
from lbf_sim.terrain import TYPES, Obstacle
from lbf_skills.sensed import turn

WALK = "walk"
HEAD_FORCE = 5.0  # N; more is a fall
STANDING_HEIGHT = 0.27  # m, of the torso's origin over the ground: 0.31 at home, 0.17 on all fours
LYING_HEIGHT = 0.10
# The low crawl holds the torso at about that height on purpose. Lying, it is at 0.05.
LOW_SKILLS, LOW_LYING_HEIGHT = ("get_low", "low_crawl", "rise_to_crawl"), 0.07
# m round the torso. The ground is the lowest surface here, so a wall under the belly is not ground.
FOOTING = turn(np.tile([0.08, 0.0], (8, 1)), np.arange(8) * math.tau / 8)
UPRIGHT = math.cos(math.radians(25))
TOPPLED = math.radians(60)
STEADY = 0.5  # s upright before the robot counts as standing
BEYOND = 0.05  # m past the far edge, so that leaning over a wall is not clearing it
FINISH = 0.3  # m past the last obstacle
HALT_LIMIT = 5.0  # s
NEARBY = 5.0  # m from an obstacle, beyond which the robot's progress over it is not followed
PATH_PERIOD = 0.2  # s


@dataclass(frozen=True)
class Truth:
    time: float  # s
    position: Array  # m, of the torso's origin
    attitude: Array  # (3, 3), torso to world
    head_force: float = 0.0  # N
    touches: Touches | None = None


class Event(NamedTuple):
    time: float  # s
    kind: str  # halt, fall or bump
    place: Array  # of the torso; for a bump, of the contact
    cause: str


@dataclass
class Crossing:
    """The robot's progress over one obstacle."""

    obstacle: Obstacle
    along: float = -math.inf  # m past the near edge
    on_track: bool = False  # came in by the near edge, and has kept within the width since
    began: float | None = None
    seconds: float | None = None

    @property
    def cleared(self) -> bool:
        return self.seconds is not None

    @property
    def past(self) -> float:
        return self.along - self.obstacle.length

    def follow(self, position: Array) -> None:
        first = self.along == -math.inf
        self.along, left = self.obstacle.to_local(position[:2]).tolist()
        within = abs(left) <= self.obstacle.width / 2
        if self.along < 0 or (first and self.past <= 0 and self.obstacle.shape):  # it begins in it
            self.on_track = within
        elif self.past <= 0 and self.obstacle.type not in TYPES:  # over it or under it
            self.on_track &= within
        elif self.past <= 0:
            above = bool(position[2] > self.obstacle.height)
            self.on_track &= within and above != (self.obstacle.type == "chair")


def lying_height(skill: str) -> float:
    """m of the torso over the ground, below which the robot has fallen."""
    return LOW_LYING_HEIGHT if skill in LOW_SKILLS else LYING_HEIGHT


def time_allowed(obstacles: Sequence[Obstacle]) -> float:
    """Seconds: a slow walk to the end, and a minute at each obstacle, with room to retry."""
    return float(round((obstacles[-1].x + obstacles[-1].length) / 0.1 + 60 * len(obstacles)))


def time_allowed_in_room(distance: float, in_line: int) -> float:
    """Seconds: a slow walk three times as far as the straight line, and two crossings or more."""
    return float(round(3 * distance / 0.1 + 60 * max(2, in_line)))


class Referee:
    """The finish is the goal; or else the end of the line; or else past everything ahead."""

    def __init__(
        self,
        obstacles: Sequence[Obstacle],
        time_limit: float | None = None,
        goal: Goal | None = None,
        start: tuple[float, float, float] = (0.0, 0.0, 0.0),  # x, y, heading
    ) -> None:
        self._obstacles, self.goal = obstacles, goal
        line = [obstacle for obstacle in obstacles if obstacle.in_line]
        self.crossings = [Crossing(obstacle) for obstacle in line]
        self._circles = np.reshape([(o.x, o.y, o.length + o.width + NEARBY) for o in line], (-1, 3))
        self._bumps = Bumps(obstacles)
        self.ground = self._bumps.ground
        self._ahead = np.array([math.cos(start[2]), math.sin(start[2])])
        corners = np.vstack([start[:2], *(obstacle.corners() for obstacle in obstacles)])
        self._far_side = (corners @ self._ahead).max()
        self.to_go = self._to_go(np.array(start[:2]))  # m
        self.time_limit = time_limit or (
            time_allowed(line) if line and not goal else time_allowed_in_room(self.to_go, len(line))
        )
        self.time = 0.0
        self.falls = 0
        self.head_newtons = 0.0  # the peak
        self.path: list[Array] = []  # rows of time, x, y, z
        self._events: list[Event] = []
        self.finished = False
        self.ending = ""  # why the run is over; empty while it is not
        self._down = self._has_stood = False
        self._last_skill = "none"  # the planner may have stopped it by the time that a fall shows
        self._unsteady_at = 0.0
        self._busy_since: float | None = None
        self._driven = self._halted = 0.0  # s under autonomy; s of the present halt

    @property
    def events(self) -> list[Event]:
        bumps = [
            Event(b.time, "bump", b.point, f"{b.newtons:.0f} N against {self._name(b.obstacle)}")
            for b in self._bumps.counted
        ]
        return sorted([*bumps, *self._events], key=lambda event: event.time)

    def move_goal(self, at: tuple[float, float]) -> None:
        """To where a person sent the robot. The time allowed begins again."""
        self.goal = Goal.model_validate({**dict(self.goal or ()), "at": at})
        self._driven = 0.0

    def observe(self, truth: Truth, skill: str, autonomous: bool = True, halted: str = "") -> None:
        """Take in one tick. `skill` is the one in control, and `halted` the planner's reason."""
        step, self.time = truth.time - self.time, truth.time
        self._last_skill = skill or self._last_skill
        standing = self._judge_posture(truth, skill)
        self._judge_crossings(truth, skill, standing)
        self._record(truth)
        if autonomous and halted and not self._halted:
            self._events.append(Event(self.time, "halt", truth.position, halted))
        self._driven += step * autonomous
        self._halted = self._halted + step if autonomous and halted else 0.0

        self.to_go = self._to_go(truth.position[:2])
        if standing and self._arrived():
            self.finished = True
            self.ending = "reached the goal" if self.goal else "reached the end of the course"
        elif self._halted >= HALT_LIMIT:
            self.ending = f"the planner halted: {halted}"
        elif self._driven >= self.time_limit:
            self.ending = f"the time limit of {self.time_limit:g} s ran out"

    def _name(self, index: int) -> str:
        return f"obstacles[{index}] ({self._obstacles[index].type})"

    def _to_go(self, xy: Array) -> float:
        if self.goal:
            return math.dist(xy, self.goal.at)
        return max(0.0, float(self._far_side + FINISH - xy @ self._ahead))

    def _arrived(self) -> bool:
        if self.goal or not self.crossings:
            return self.to_go <= (self.goal.radius if self.goal else 0.0)
        return self.crossings[-1].past >= FINISH and all(c.cleared for c in self.crossings)

    def _record(self, truth: Truth) -> None:
        self.head_newtons = max(self.head_newtons, truth.head_force)
        self._bumps.observe(self.time, truth.position, truth.touches)
        if not self.path or round(self.time - self.path[-1][0], 6) >= PATH_PERIOD:
            self.path.append(np.r_[self.time, truth.position])

    def _judge_posture(self, truth: Truth, skill: str) -> bool:
        """Count falls, and say whether the robot stands. A fall lasts until it stands again."""
        chest, side, spine = truth.attitude[2].tolist()  # the upward part of each axis
        xy, z = truth.position[:2], truth.position[2:]
        height = z[0] - self.ground.below(xy + FOOTING[None], z).min()
        # A run may begin seated in an obstacle, such as a cart, which is not lying on the ground.
        low = (height if self._has_stood else max(height, z[0])) < lying_height(skill)
        signs = {
            "the head hit something": truth.head_force > HEAD_FORCE,
            "the torso came down to the ground": low,
            "it tipped onto its back": chest > math.sin(TOPPLED),
            "it tipped onto its side": abs(side) > math.sin(TOPPLED),
            "it toppled": skill == WALK and spine < math.cos(TOPPLED),  # others may go on all fours
        }
        fallen = next((cause for cause, shown in signs.items() if shown), "")
        if fallen or height < STANDING_HEIGHT or spine < UPRIGHT:
            self._unsteady_at = self.time
        standing = self.time - self._unsteady_at >= STEADY
        self._has_stood |= standing
        if fallen and not self._down:
            self.falls += 1
            cause = f"{fallen}; the last skill was {self._last_skill}"
            self._events.append(Event(self.time, "fall", truth.position, cause))
        self._down = bool(fallen or self._down) and not standing
        return standing

    def _judge_crossings(self, truth: Truth, skill: str, standing: bool) -> None:
        apart = np.hypot(*(self._circles[:, :2] - truth.position[:2]).T)
        nearby = [self.crossings[i] for i in np.flatnonzero(apart < self._circles[:, 2])]
        for crossing in nearby:
            crossing.follow(truth.position)
        remaining = [crossing for crossing in nearby if not crossing.cleared]

        if skill in ("", WALK):
            self._busy_since = None
        elif self._busy_since is None:
            self._busy_since = self.time
            current = next((c for c in remaining if c.on_track or c.past <= 0), None)
            if current and current.began is None:
                current.began = self.time

        for crossing in remaining:
            if not crossing.on_track or crossing.along < 0:
                continue
            if crossing.began is None:  # reached with no new skill, like the second of two chairs
                crossing.began = self._busy_since or self.time
            if standing and crossing.past >= BEYOND:
                crossing.seconds = self.time - crossing.began
