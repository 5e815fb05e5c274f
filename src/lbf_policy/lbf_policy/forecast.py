"""What a skill would go on to do without new readings, so that the driver can bridge a gap."""

import numpy as np

from lbf_common.arrays import Array
from lbf_common.modes import PASSING_SECONDS
from lbf_description.robot import RATE_HZ
from lbf_skills.control import BLEND, NECK, Controller, PolicySpec

HORIZON = round(PASSING_SECONDS * RATE_HZ)  # ticks
PLANTED = 0.03  # rad from a gait's first frame, within which all its limbs are down


class Forecaster(Controller):
    """Runs one robot. A gait repeats its last cycle's corrections; other skills keep the latest.

    Walking falls in a gap of 0.3 s more often than not if the correction is only held.
    """

    def __init__(self, spec: PolicySpec, lower: Array, upper: Array) -> None:
        super().__init__(spec, lower, upper)
        self._cycle = np.zeros((self.length, len(self.residual)))  # the action at each frame
        self._planted = np.flatnonzero(np.abs(self._joints - self._joints[0]).max(axis=1) < PLANTED)
        self._acted = 0  # the frame of the latest targets

    def act(self, action: Array) -> Array:
        self._acted = int(self.frame[0])
        targets = super().act(action)
        if self.stepping[0] == 1:
            self._cycle[self._acted] = self.action[0]
        return targets

    def forecast(self) -> Array:
        """(ticks, 30): targets for `HORIZON` ticks, and on until a gait has all its limbs down."""
        ticks = HORIZON
        if self.stepping[0]:
            ticks += int(((self._planted - self._acted - HORIZON) % self.length).min())
        return self._look_ahead(ticks)[1]

    def skip(self, ticks: int) -> None:
        """Go on from where the forecast has taken the robot, in ticks that had no reading."""
        ticks = min(ticks, HORIZON)
        actions, targets = self._look_ahead(ticks)
        self.action[:], self.targets = actions[-1], targets[-1:]
        self._blend *= BLEND**ticks
        self._acted, self.frame[0] = self._frames(ticks + 1)[-2:].tolist()

    def _frames(self, ticks: int) -> Array:
        """That of the latest targets, and those that follow."""
        frames = self._acted + np.arange(ticks + 1)
        return frames % self.length if self.spec.speeds else np.minimum(frames, self.length - 1)

    def _look_ahead(self, ticks: int) -> tuple[Array, Array]:
        frames = self._frames(ticks)
        actions = self.action + self.stepping[0] * (self._cycle[frames] - self.action)
        rows = self._at_speed(self._commands, frames)
        rows[:, self.residual] += self.spec.action_scale * actions
        if self.spec.speeds:
            rows[:, NECK] = self.targets[:, NECK]
        rows += (self.targets - rows[0]) * BLEND ** np.arange(ticks + 1)[:, None]
        return actions[1:], np.minimum(np.maximum(rows[1:], self._lower), self._upper)
