"""The true ground around each robot, for rewards and the critic. The actor never sees it."""

from functools import cached_property

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.fleet import Fleet
from lbf_sim.referee import FOOTING
from lbf_sim.terrain import Ground

PROFILE = np.linspace(-0.16, 0.16, 9)  # m ahead of the torso at which the ground is sampled


class Footing:
    """Heights in metres. Each is worked out when first asked for, and holds for one tick."""

    def __init__(self, ground: Ground, fleet: Fleet, heading: Array) -> None:
        self._ground, self._fleet, self._heading = ground, fleet, heading[:, None]

    @cached_property
    def under_soles(self) -> Array:
        return self.ahead_of_soles(0.0)

    @cached_property
    def torso_height(self) -> Array:
        """Over the ground, as the referee measures it."""
        xy, z = self._fleet.qpos[:, None, :2], self._fleet.qpos[:, 2]
        return np.asarray(z - self._ground.below(xy + FOOTING, z).min(axis=1))

    @cached_property
    def profile(self) -> Array:
        return self._ahead(self._fleet.qpos[:, None, :2], PROFILE)

    @property
    def slope(self) -> Array:
        """Radians uphill, of the line that best fits the profile."""
        return np.asarray(np.arctan(self.profile @ PROFILE / (PROFILE @ PROFILE)))

    def ahead_of_soles(self, distance: float) -> Array:
        return self._ahead(self._fleet.soles[..., :2], distance)

    def _ahead(self, xy: Array, distance: Array | float) -> Array:
        shift = [distance * np.cos(self._heading), distance * np.sin(self._heading)]
        return self._ground.below(xy + np.stack(shift, axis=-1), self._fleet.qpos[:, 2])
