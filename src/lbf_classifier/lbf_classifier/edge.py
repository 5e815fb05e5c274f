"""What geometry reports."""

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.sensed import turn

MAX_SKEW = math.radians(42)  # off the heading; beyond 45 degrees, a side would pass for an end


class Side(IntEnum):
    NEAR = 0
    FAR = 1


@dataclass(frozen=True)
class Edge:
    """As lbf_interfaces/Edge."""

    side: Side
    x: float
    y: float
    heading: float
    width: float = math.nan
    height: float = math.nan
    overhead: bool = False

    def to_local(self, points: Array) -> Array:
        """Points (n, 2 or 3) as distance past the edge, and left of its middle."""
        return turn(points[:, :2] - (self.x, self.y), -self.heading)

    def to_world(self, local: Array) -> Array:
        return np.asarray(turn(local, self.heading) + np.array([self.x, self.y]))
