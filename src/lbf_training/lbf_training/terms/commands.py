"""Speed and gaze commands for a gait to practise on."""

import numpy as np
from pydantic import NonNegativeFloat

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.fleet import Fleet
from lbf_skills.control import NECK
from lbf_skills.registry import Registry
from lbf_skills.sensed import turn, wrap
from lbf_skills.skill import Gait
from lbf_training.ranges import CountRange, Range, Share

command_term = Registry("command term")

HOLD_TICKS = (60, 179)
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
FULL_SPEED = (0.75, 1.0)  # of the top speed
LOOK_ASIDE_SHARE = 0.5
HEEL_REACH = 0.13  # m past the last step that the torso is, once the feet are off it
CROSSING_SLACK = 0.3  # m farther that the gait may go
SIDESTEP = 0.5  # of the sideways speed, on an obstacle
STEER_BACK = 2.0  # rad of heading for each metre off the axis
SIDE_GAIN = 1.0  # m/s sideways for each metre off it
MOST_STEER = 0.6  # rad
TURN_GAIN = 2.0  # rad/s for each rad off that heading


@command_term.named("none")
class CommandSampler:
    """Commands nothing, as a one-shot skill needs."""

    def __init__(self, gait: Gait | None, fleet: Fleet, rng: np.random.Generator) -> None:
        self.velocity, self.gaze = np.zeros((fleet.size, 3)), np.zeros((fleet.size, 2))
        self._hold = np.zeros(fleet.size, int)

    @property
    def finished(self) -> Array | bool:
        """Which robots have gone as far as they were to."""
        return False

    def reset(self, ids: Array) -> None:
        self._hold[ids] = 0

    def hold(self, velocity: Array | float, ticks: int) -> None:
        """Give every robot this command for a while."""
        self.velocity[:], self._hold[:] = velocity, ticks + 1

    def advance(self, heading: Array) -> None:
        """Call once a tick, with each robot's true heading."""


class _GaitSampler(CommandSampler):
    """Draws each robot a new command when the last has been held for long enough."""

    def __init__(
        self, gait: Gait | None, fleet: Fleet, rng: np.random.Generator, hold_ticks: CountRange
    ) -> None:
        if not gait:
            raise InputError("commands: only a gait follows commands; use `none`")
        super().__init__(gait, fleet, rng)
        self._gait, self._rng, self._hold_ticks = gait, rng, hold_ticks

    def advance(self, heading: Array) -> None:
        self._hold -= 1
        if len(due := np.flatnonzero(self._hold <= 0)):
            self._hold[due] = self._rng.integers(*self._hold_ticks, len(due), endpoint=True)
            self._draw(due)

    def _draw(self, due: Array) -> None:
        raise NotImplementedError

    def _manoeuvre(self, due: Array, full_speed: float = 0.0) -> None:
        """Any speeds in the gait's range, and any gaze."""
        rng, (low, high) = self._rng, self._gait.speeds.bounds
        velocity = rng.uniform(low, high, (len(due), 3))
        fast = rng.random(len(due)) < full_speed
        velocity[fast, 0] = high[0] * rng.uniform(*FULL_SPEED, fast.sum())
        manoeuvre = rng.choice(len(MANOEUVRES), len(due), p=MANOEUVRES[:, 0])
        self.velocity[due] = velocity * MANOEUVRES[manoeuvre, 1:]
        robot = load_robot()
        self.gaze[due] = rng.uniform(robot.lower[NECK], robot.upper[NECK], (len(due), 2))
        self.gaze[due[rng.random(len(due)) >= LOOK_ASIDE_SHARE], 0] = 0.0


@command_term.named("random")
class RandomSampler(_GaitSampler):
    """Any speeds in the gait's range. `full_speed` of them are near the top, as on a course."""

    def __init__(
        self,
        gait: Gait | None,
        fleet: Fleet,
        rng: np.random.Generator,
        *,
        hold_ticks: CountRange = HOLD_TICKS,
        full_speed: Share = 0.3,
    ) -> None:
        super().__init__(gait, fleet, rng, hold_ticks)
        self._full_speed = full_speed

    def _draw(self, due: Array) -> None:
        self._manoeuvre(due, self._full_speed)


@command_term.named("crossing")
class CrossingSampler(_GaitSampler):
    """Stands in for the planner on an obstacle: onwards, along the axis of its first box.

    `pace` is a share of the cruising speed, and `pause` the share of commands to stand still.
    The planner may have `misjudged` the axis by that many radians. A share of the commands are
    `manoeuvres`, as `random` draws them; one ends early if it turns the robot further off the axis
    than the gait may meet an edge.
    """

    def __init__(
        self,
        gait: Gait | None,
        fleet: Fleet,
        rng: np.random.Generator,
        *,
        hold_ticks: CountRange = HOLD_TICKS,
        pace: Range = (0.8, 1.05),
        pause: Share = 0.08,
        misjudged: NonNegativeFloat = 0.08,
        manoeuvres: Share = 0.0,
    ) -> None:
        super().__init__(gait, fleet, rng, hold_ticks)
        if not fleet.members[0].boxes:
            raise InputError("commands: `crossing` needs a terrain to cross")
        self._pace, self._pause, self._misjudged = pace, pause, misjudged
        self._manoeuvres, self._steered = manoeuvres, np.ones(fleet.size, bool)
        bases = [member.boxes[0] for member in fleet.members]
        self._position = fleet.qpos[:, :2]
        self._error, self._sidestep = np.zeros((2, fleet.size))
        self._middle = np.array([base.centre[:2] for base in bases])
        self._axis = np.array([base.yaw for base in bases])
        self._end = np.array([base.half_size[0] for base in bases]) + HEEL_REACH
        self.gaze[:] = self._gait.gaze

    @property
    def offset(self) -> Array:
        """(n, 2): metres past the obstacle's middle, and left of its axis."""
        return turn(self._position - self._middle, -self._axis)

    @property
    def past_end(self) -> Array:
        """Metres beyond the first place at which the gait may end."""
        return np.asarray(self.offset[:, 0] - self._end)

    @property
    def finished(self) -> Array:
        return self.past_end > CROSSING_SLACK

    def advance(self, heading: Array) -> None:
        super().advance(heading)
        askew, left = wrap(heading - self._axis), self.offset[:, 1]
        astray = askew + np.clip(STEER_BACK * left, -MOST_STEER, MOST_STEER) + self._error
        steering = np.column_stack([self._sidestep - SIDE_GAIN * left, -TURN_GAIN * astray])
        steering[self.velocity[:, 0] <= 0] = 0.0
        self.velocity[self._steered, 1:] = steering[self._steered]
        turning_away = askew * np.sign(self.velocity[:, 2])
        self._hold[~self._steered & (turning_away > np.radians(self._gait.ground.askew_deg))] = 0

    def _draw(self, due: Array) -> None:
        rng, gait, count = self._rng, self._gait, len(due)
        moving = rng.random(count) > self._pause
        self.velocity[due, 0] = moving * gait.cruise * rng.uniform(*self._pace, count)
        self._sidestep[due] = gait.speeds.sideways * rng.uniform(-SIDESTEP, SIDESTEP, count)
        self._error[due] = rng.uniform(-1, 1, count) * self._misjudged
        self._steered[due] = rng.random(count) >= self._manoeuvres
        self._manoeuvre(due[~self._steered[due]])
