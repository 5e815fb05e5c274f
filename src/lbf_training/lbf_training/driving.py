"""Speed and gaze commands for a gait to practise on."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_skills.catalogue import Speeds
from lbf_skills.control import NECK

HOLD_TICKS = (60, 180)
# Share of commands, then the factors on forward, sideways and turning speed.
MANOEUVRES = np.array(
    [
        [0.14, 0.0, 0.0, 0.0],  # stand
        [0.12, 0.0, 0.0, 1.0],  # turn on the spot
        [0.16, 0.3, 0.6, 0.3],  # shuffle into place
        [0.33, 1.0, 0.3, 0.3],  # travel, steering a little
        [0.25, 1.0, 1.0, 1.0],
    ]
)
FULL_SPEED_SHARE = 0.3  # of commands are near top speed, where a course spends its time


class RandomDriver:
    def __init__(self, speeds: Speeds | None, size: int, rng: np.random.Generator) -> None:
        self._speeds, self._rng = speeds, rng
        self.velocity, self.gaze = np.zeros((size, 3)), np.zeros((size, 2))
        self._hold = np.zeros(size, int)

    def reset(self, ids: Array) -> None:
        self._hold[ids] = 0

    def hold(self, velocity: Array | float, ticks: int) -> None:
        """Give every robot this command for a while."""
        self.velocity[:], self._hold[:] = velocity, ticks + 1

    def advance(self) -> None:
        self._hold -= 1
        due, rng = np.flatnonzero(self._hold <= 0), self._rng
        if not (self._speeds and len(due)):
            return
        self._hold[due] = rng.integers(*HOLD_TICKS, len(due))
        low, high = self._speeds.bounds
        velocity = rng.uniform(low, high, (len(due), 3))
        fast = rng.random(len(due)) < FULL_SPEED_SHARE
        velocity[fast, 0] = high[0] * rng.uniform(0.75, 1.0, fast.sum())
        manoeuvre = rng.choice(len(MANOEUVRES), len(due), p=MANOEUVRES[:, 0])
        self.velocity[due] = velocity * MANOEUVRES[manoeuvre, 1:]
        robot = load_robot()
        self.gaze[due] = rng.uniform(robot.lower[NECK], robot.upper[NECK], (len(due), 2))
        self.gaze[due, 0] *= rng.random(len(due)) < 0.5  # mostly it looks straight ahead
