"""What the planner is told, how it is set up, and what it answers."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.mapper import Update
from lbf_skills.sensed import heading, turn


@dataclass
class Settings:
    confidence: float = 0.7
    use_scores: bool = True
    fall_tilt: float = 0.8  # rad
    fall_patience: float = 0.3  # s
    prone_depth: float = 0.15  # m
    supine_depth: float = 0.8  # m
    depth_timeout: float = 1.0  # s
    retries: int = 2
    speed_scale: float = 1.0
    goal_tolerance: float = 0.25  # m


class Pose2D(NamedTuple):
    """A point on the floor and a direction, in odom. It also stands for the line through them."""

    x: float
    y: float
    heading: float

    @classmethod
    def at(cls, xy: Array, heading: float = 0.0) -> "Pose2D":
        return cls(float(xy[0]), float(xy[1]), heading)

    @property
    def xy(self) -> Array:
        return np.array(self[:2])

    def offset_of(self, other: "Pose2D") -> tuple[float, float, float]:
        """How far `other` is ahead of this pose, to its left, and turned to its left."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        x, y = other.x - self.x, other.y - self.y
        return cos * x + sin * y, cos * y - sin * x, _wrap(other.heading - self.heading)

    def moved(self, ahead: float, left: float = 0.0, turned: float = 0.0) -> "Pose2D":
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        x, y = self.x + cos * ahead - sin * left, self.y + sin * ahead + cos * left
        return Pose2D(x, y, _wrap(self.heading + turned))

    def local(self, points: Array) -> Array:
        """(n, 2) points in odom, as distances ahead and to the left."""
        return turn(points - self.xy, -self.heading)

    def distance(self, other: "Pose2D") -> float:
        return math.dist(self[:2], other[:2])


def _wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


@dataclass(frozen=True)
class RobotState:
    """One tick of the policy node's report."""

    time: float  # s
    place: Pose2D
    attitude: Array = field(default_factory=lambda: np.eye(3))  # torso to odom
    skill: str = ""
    goal: Literal["idle", "running", "succeeded", "failed"] = "idle"  # the planner's latest
    pose: str = ""
    still: bool = True
    tilt_error: float = 0.0  # rad
    rise: float = 0.0  # m from the lower foot up to the lower hand

    @property
    def pitch(self) -> float:
        """Radians that the chest faces above the horizon."""
        return math.asin(min(1.0, max(-1.0, self.attitude[2, 0])))


def place_of(position: Array, attitude: Array) -> Pose2D:
    return Pose2D.at(position, float(heading(attitude)))


@dataclass(frozen=True)
class Frame:
    """What one depth image showed. With no `update`, it was unusable."""

    time: float  # s, at capture
    scores: dict[str, float]
    update: Update | None = None
    nearest: float = math.nan  # m
    farthest: float = math.nan


@dataclass
class Decision:
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    halted: str = ""  # why the robot is held still
    start: str = ""  # a skill to start on the next tick
    heading: float | None = None  # for it to hold
    obstacle: tuple[float, ...] = ()  # as measured for it: height, length, distance and angle
