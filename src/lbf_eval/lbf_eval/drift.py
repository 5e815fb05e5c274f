"""How far the robot's odometry strays from the truth in a run."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.sensed import heading, turn

if TYPE_CHECKING:
    from lbf_sim.node import BridgeNode

CHORD = 0.2  # m; the path is measured in steps this long, so that the torso's sway adds nothing
SHORTEST = 0.5  # m of path, under which a share of it says nothing


@dataclass(frozen=True)
class Drift:
    """Metres, in the floor's plane."""

    path: float  # that the robot truly travelled
    end: float  # odometry's error
    worst: float

    @classmethod
    def between(cls, believed: Array, true: Array) -> "Drift":
        """Both are (n, 2), in one frame."""
        path, last = 0.0, true[0]
        for place in true:
            if (step := math.dist(place, last)) >= CHORD:
                path, last = path + step, place
        errors = np.linalg.norm(believed - true, axis=1)
        figures = path + math.dist(true[-1], last), errors[-1], errors.max()
        return cls(*np.round(figures, 4).tolist())

    @property
    def shares(self) -> tuple[float, float] | None:
        """The errors at the end and at worst, over the whole path's length."""
        return (self.end / self.path, self.worst / self.path) if self.path >= SHORTEST else None


class OdometryWatch:
    """Pairs each message on `odom` with the truth of its tick. Make it before the first tick."""

    def __init__(self, bridge: "BridgeNode") -> None:
        from nav_msgs.msg import Odometry

        from lbf_common.node import RELIABLE, to_nanoseconds
        from lbf_sim.messages import TICK_NS

        world = bridge.world
        self._origin, self._heading = world.qpos[:2].copy(), heading(world.plant.attitude)
        self._rows: list[list[float]] = []

        def hear(message: Any) -> None:
            if to_nanoseconds(message.header.stamp) == world.clock * TICK_NS:
                position = message.pose.pose.position
                self._rows.append([position.x, position.y, *world.qpos[:2].tolist()])

        bridge.create_subscription(Odometry, "odom", hear, RELIABLE)

    def drift(self) -> Drift | None:
        if not self._rows:
            return None
        believed, true = np.hsplit(np.array(self._rows), 2)
        return Drift.between(believed, turn(true - self._origin, -self._heading))
