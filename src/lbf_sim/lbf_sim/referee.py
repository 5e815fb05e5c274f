"""Judges a run from the true state: what was cleared, how fast, the falls, and when it is over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.terrain import Ground, Obstacle, terrain_boxes
from lbf_skills.sensed import turn

WALK = "walk"
HEAD_FORCE = 5.0  # N; more is a fall
STANDING_HEIGHT = 0.27  # m, of the torso's origin over the ground: 0.31 at home, 0.17 on all fours
LYING_HEIGHT = 0.10
# m round the torso. The ground is the lowest surface here, so a wall under the belly is not ground.
FOOTING = turn(np.tile([0.08, 0.0], (8, 1)), np.arange(8) * math.tau / 8)
UPRIGHT = math.cos(math.radians(25))
TOPPLED = math.radians(60)
STEADY = 0.5  # s upright before the robot counts as standing
BEYOND = 0.05  # m past the far edge, so that leaning over a wall is not clearing it
FINISH = 0.3  # m past the last obstacle
HALT_LIMIT = 5.0  # s


@dataclass(frozen=True)
class Truth:
    time: float  # s
    position: Array  # m, of the torso's origin
    attitude: Array  # (3, 3), torso to world
    head_force: float = 0.0  # N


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
        if self.along < 0 or (first and self.obstacle.shape):  # a run may begin in a user's
            self.on_track = within
        elif self.past <= 0 and self.obstacle.shape:  # over it or under it, as its skill likes
            self.on_track &= within
        elif self.past <= 0:
            above = bool(position[2] > self.obstacle.height)
            self.on_track &= within and above != (self.obstacle.type == "chair")


def time_allowed(obstacles: Sequence[Obstacle]) -> float:
    """Seconds: a slow walk to the end, and a minute at each obstacle, with room to retry."""
    return float(round((obstacles[-1].x + obstacles[-1].length) / 0.1 + 60 * len(obstacles)))


class Referee:
    def __init__(self, obstacles: Sequence[Obstacle], time_limit: float | None = None) -> None:
        self.crossings = [Crossing(obstacle) for obstacle in obstacles]
        self.time_limit = time_limit or time_allowed(obstacles)
        self._ground = Ground([terrain_boxes(obstacles)])
        self.time = 0.0
        self.falls = 0
        self.finished = False
        self.ending = ""  # why the run is over; empty while it is not
        self._down = False
        self._unsteady_at = 0.0
        self._busy_since: float | None = None
        self._driven = self._halted = 0.0  # s under autonomy; s of the present halt

    def observe(self, truth: Truth, skill: str, autonomous: bool = True, halted: str = "") -> None:
        """Take in one tick. `skill` is the one in control, and `halted` the planner's reason."""
        step, self.time = truth.time - self.time, truth.time
        standing = self._judge_posture(truth, skill)
        self._judge_crossings(truth, skill, standing)
        self._driven += step * autonomous
        self._halted = self._halted + step if autonomous and halted else 0.0

        cleared = all(crossing.cleared for crossing in self.crossings)
        if cleared and standing and self.crossings[-1].past >= FINISH:
            self.finished, self.ending = True, "reached the end of the course"
        elif self._halted >= HALT_LIMIT:
            self.ending = f"the planner halted: {halted}"
        elif self._driven >= self.time_limit:
            self.ending = f"the time limit of {self.time_limit:g} s ran out"

    def _judge_posture(self, truth: Truth, skill: str) -> bool:
        """Count falls, and say whether the robot stands. A fall lasts until it stands again."""
        chest, side, spine = truth.attitude[2].tolist()  # the upward part of each axis
        xy, z = truth.position[:2], truth.position[2:]
        height = z[0] - self._ground.below(xy + FOOTING[None], z).min()
        fallen = (
            truth.head_force > HEAD_FORCE
            or height < LYING_HEIGHT
            or max(chest, abs(side)) > math.sin(TOPPLED)  # on the back or a side, at any height
            or (skill == WALK and spine < math.cos(TOPPLED))  # others may go on all fours
        )
        if fallen or height < STANDING_HEIGHT or spine < UPRIGHT:
            self._unsteady_at = self.time
        standing = self.time - self._unsteady_at >= STEADY
        self.falls += bool(fallen and not self._down)
        self._down = bool(fallen or self._down) and not standing
        return standing

    def _judge_crossings(self, truth: Truth, skill: str, standing: bool) -> None:
        for crossing in self.crossings:
            crossing.follow(truth.position)
        remaining = [crossing for crossing in self.crossings if not crossing.cleared]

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
