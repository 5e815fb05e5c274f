"""Driving a gait that feels its way over an obstacle, until it feels the end."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_planner.inputs import Body, Decision, Place
from lbf_planner.steering import SwayFilter, follow
from lbf_skills.landing import LandingSense
from lbf_skills.skill import Skill

LEVEL_PATIENCE = 8.0  # s of stepping before the slope must have begun
PATIENCE = 30.0  # s of stepping, in all
NUDGE = 0.4  # s that it steps on, where it has stopped in a pose that nothing starts from
LEFT_TRUST = 0.5  # share of the sideways error that is believed, since limbs slip off edges


class Crossing:
    """One flight of stairs, along the line `axis`."""

    def __init__(self, name: str, skill: Skill, axis: Place) -> None:
        assert skill.gait and skill.gait.until
        cycle = skill.keyframes[-1].time
        self._name, self._skill, self._gait, self._axis = name, skill, skill.gait, axis
        self._sense = LandingSense(skill.gait.until, round(cycle / TICK))
        self._sway = SwayFilter(cycle)
        self._command: Array = np.zeros(3)
        self._stepped = self._nudge_until = 0.0  # s
        self.over = False

    def feel(self, body: Body) -> None:
        self._sense.feel(body.rise)

    def drive(self, body: Body) -> Decision:
        place = self._sway.update(body.place, self._command)
        self.feel(body)
        self._command = np.zeros(3)
        if self._stepped > (PATIENCE if self._sense.on_slope else LEVEL_PATIENCE):
            return Decision(halted=f"{self._name} has not found the {self._gait.until}")
        if self._sense.arrived and self._stepped >= self._nudge_until:
            self.over = body.still and body.pose == self._skill.end
            if self.over or not body.still:
                return Decision()
            self._nudge_until = self._stepped + NUDGE
        self._stepped += TICK
        velocity = follow(self._axis.offset_of(place) * [1, LEFT_TRUST, 1], self._gait.cruise)
        self._command = np.clip(velocity, *self._gait.speeds.bounds)
        return Decision(self._command)
