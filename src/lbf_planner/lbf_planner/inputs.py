"""What the planner is told, how it is set up, and what it answers."""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.sensed import turn, wrap


@dataclass
class Settings:
    confidence: float = 0.7
    fall_tilt: float = 0.8  # rad
    fall_patience: float = 0.3  # s
    prone_depth: float = 0.15  # m
    supine_depth: float = 0.8  # m
    depth_timeout: float = 1.0  # s
    retries: int = 2
    speed_scale: float = 1.0


@dataclass(frozen=True)
class Place:
    """A point on the floor and a direction, in odom."""

    x: float
    y: float
    heading: float

    def offset_of(self, other: "Place") -> Array:
        """How far `other` is ahead of this place, to its left, and turned to its left."""
        along, left = turn(np.array([other.x - self.x, other.y - self.y]), -self.heading)
        return np.array([along, left, wrap(other.heading - self.heading)])

    def ahead(self, distance: float) -> "Place":
        dx, dy = distance * math.cos(self.heading), distance * math.sin(self.heading)
        return Place(self.x + dx, self.y + dy, self.heading)

    def shifted(self, by: Array) -> "Place":
        return Place(self.x + by[0], self.y + by[1], self.heading)

    def reversed(self) -> "Place":
        return Place(self.x, self.y, float(wrap(self.heading + math.pi)))


@dataclass(frozen=True)
class Body:
    """One tick of the policy node's report."""

    time: float  # s
    place: Place
    skill: str = ""
    goal: Literal["idle", "running", "succeeded", "failed"] = "idle"  # the planner's latest
    pose: str = ""
    still: bool = True
    tilt_error: float = 0.0  # rad
    pitch: float = 0.0  # rad that the chest faces above the horizon
    rise: float = 0.0  # m from the lower foot up to the lower hand


@dataclass(frozen=True)
class Edge:
    """As lbf_interfaces/Edge."""

    side: Literal["near", "far"]
    place: Place
    width: float = math.nan
    height: float = math.nan
    overhead: bool = False

    @property
    def is_brink(self) -> bool:
        return self.side == "far" and not self.overhead


@dataclass(frozen=True)
class Frame:
    """What one depth image showed. With no scores, it was unusable."""

    time: float  # s, at capture
    scores: dict[str, float]
    nearest: float = math.nan  # m
    farthest: float = math.nan
    edges: tuple[Edge, ...] = ()
    free: float = math.inf  # m; NaN if the cameras were not looking ahead


@dataclass
class Decision:
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    halted: str = ""  # why the robot is held still
    start: str = ""  # a skill to start on the next tick
    heading: float | None = None  # for it to hold
