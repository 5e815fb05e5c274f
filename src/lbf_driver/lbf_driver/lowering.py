"""Getting a standing robot onto all fours with no policy, since that may be what has failed."""

from collections.abc import Iterator

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ, Robot
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import Policy
from lbf_skills.poses import load_poses

UPRIGHT = "standing"
BLEND_TICKS = RATE_HZ // 2


class Lowering:
    """A plain replay of the shipped transition from standing, which needs no feedback."""

    def __init__(self, robot: Robot) -> None:
        catalogue = load_catalogue()
        name = catalogue.starting_in(UPRIGHT, "transition")
        assert name
        self._commands = np.array(
            Policy(catalogue.policy_path(name), robot).spec.reference.commands
        )

    def targets(self, goal: Array, joints: Array, gravity: Array) -> Iterator[Array]:
        """One for each tick, beginning at `goal`. None if the robot is low already."""
        if load_poses().recognise(gravity, joints) == UPRIGHT:
            yield from np.linspace(goal, self._commands[0], BLEND_TICKS)
            yield from self._commands
