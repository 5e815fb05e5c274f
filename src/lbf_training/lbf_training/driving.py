"""Speed and gaze commands for a gait to practise on."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_sim.fleet import Fleet
from lbf_skills.control import NECK
from lbf_skills.sensed import turn, wrap
from lbf_skills.skill import Gait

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
PAUSE_SHARE = 0.08  # of the commands on an obstacle
CREST_REACH = 0.1  # m before the crest's middle that the torso is, once the hands are on it
HEEL_REACH = 0.13  # m past the last step that the torso is, once the feet are off it
CROSSING_SLACK = 0.3  # m farther that the gait may go
MISJUDGED = 0.08  # rad either way that the planner may be wrong about an obstacle's axis


class RandomDriver:
    def __init__(self, gait: Gait | None, fleet: Fleet, rng: np.random.Generator) -> None:
        self._gait, self._rng, size = gait, rng, fleet.size
        self.velocity, self.gaze = np.zeros((size, 3)), np.zeros((size, 2))
        self._hold = np.zeros(size, int)

    def reset(self, ids: Array) -> None:
        self._hold[ids] = 0

    def hold(self, velocity: Array | float, ticks: int) -> None:
        """Give every robot this command for a while."""
        self.velocity[:], self._hold[:] = velocity, ticks + 1

    def advance(self, facing: Array) -> None:
        """Call once a tick, with each robot's true heading."""
        self._hold -= 1
        due = np.flatnonzero(self._hold <= 0)
        if self._gait and len(due):
            self._hold[due] = self._rng.integers(*HOLD_TICKS, len(due))
            self._draw(self._gait, due)

    def _draw(self, gait: Gait, due: Array) -> None:
        rng, (low, high) = self._rng, gait.speeds.bounds
        velocity = rng.uniform(low, high, (len(due), 3))
        fast = rng.random(len(due)) < FULL_SPEED_SHARE
        velocity[fast, 0] = high[0] * rng.uniform(0.75, 1.0, fast.sum())
        manoeuvre = rng.choice(len(MANOEUVRES), len(due), p=MANOEUVRES[:, 0])
        self.velocity[due] = velocity * MANOEUVRES[manoeuvre, 1:]
        robot = load_robot()
        self.gaze[due] = rng.uniform(robot.lower[NECK], robot.upper[NECK], (len(due), 2))
        self.gaze[due, 0] *= rng.random(len(due)) < 0.5  # mostly it looks straight ahead


class CrossingDriver(RandomDriver):
    """Stands in for the planner on an obstacle: onwards along its axis, with a pause at times."""

    def __init__(self, gait: Gait | None, fleet: Fleet, rng: np.random.Generator) -> None:
        super().__init__(gait, fleet, rng)
        bases = [member.boxes[0] for member in fleet.members]
        self._position, self._error = fleet.qpos[:, :2], np.zeros(fleet.size)
        self._middle = np.array([base.centre[:2] for base in bases])
        self._axis = np.array([base.yaw for base in bases])
        lengths = np.array([base.half_size[0] for base in bases])
        assert gait
        self.gaze[:], upwards = gait.gaze, gait.until == "crest"
        self._end = 0 * lengths - CREST_REACH if upwards else lengths + HEEL_REACH

    @property
    def offset(self) -> Array:
        """(n, 2): metres past the obstacle's middle, and left of its axis."""
        return turn(self._position - self._middle, -self._axis)

    @property
    def past_end(self) -> Array:
        """Metres beyond the first place at which the gait may end."""
        return np.asarray(self.offset[:, 0] - self._end)

    def advance(self, facing: Array) -> None:
        super().advance(facing)
        astray = wrap(facing - self._axis) + 2 * self.offset[:, 1] + self._error
        self.velocity[:, 2] = -2 * astray * (self.velocity[:, 0] > 0)

    def _draw(self, gait: Gait, due: Array) -> None:
        rng, count = self._rng, len(due)
        moving = rng.random(count) > PAUSE_SHARE
        self.velocity[due, 0] = moving * gait.cruise * rng.uniform(0.8, 1.05, count)
        self.velocity[due, 1] = moving * gait.speeds.sideways * rng.uniform(-0.5, 0.5, count)
        self._error[due] = rng.uniform(-1, 1, count) * MISJUDGED
