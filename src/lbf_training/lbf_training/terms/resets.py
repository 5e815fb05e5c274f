"""Where in its motion an episode begins, and how long it lasts."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from lbf_common.arrays import Array
from lbf_skills.motion import Motion
from lbf_skills.registry import Registry
from lbf_training.fitting import FittedMotion
from lbf_training.ranges import CountRange, Share
from lbf_training.states import States

if TYPE_CHECKING:
    from lbf_training.rollout import Rollout

reset_term = Registry("reset term")

END_HOLD_TICKS = 25  # a one-shot skill must stay in its last pose
STAGGER_TICKS = 500  # at most


class Episodes(NamedTuple):
    states: States
    frames: Array
    ticks: Array | int


class Resets:
    def begin(self, ids: Array, starts: States, failed: Array) -> Episodes:
        """New episodes for these robots. `starts` has a state at the motion's start for each."""
        raise NotImplementedError

    def begun(self, ids: Array) -> None:
        """The robots have been put in those states."""

    def update(self, failed: Array, ticks_left: Array) -> None:
        """Called once a tick."""

    def stagger(self, ticks_left: Array) -> Array:
        """Lengths for the first episodes, so that they do not all end in the same batch."""
        return ticks_left


@reset_term.named("fixed_length")
class FixedLength(Resets):
    def __init__(
        self,
        motion: Motion,
        rollout: "Rollout",
        rng: np.random.Generator,
        *,
        ticks: PositiveInt = 500,
    ) -> None:
        self._rng, self._ticks = rng, ticks

    def begin(self, ids: Array, starts: States, failed: Array) -> Episodes:
        return Episodes(starts, np.zeros(len(ids), int), self._ticks)

    def stagger(self, ticks_left: Array) -> Array:
        return self._rng.integers(1, max(2, min(self._ticks, STAGGER_TICKS)), len(ticks_left))


@reset_term.named("waypoints")
class Waypoints(Resets):
    """Episodes run to the motion's end. `from_start` of them begin at its start, others part way.

    `retry` of the failures go back by `rewind` waypoints, so that practice goes where it is needed.
    Cutting episodes off at `most_ticks` gives more practice to the start of a long motion.
    """

    def __init__(
        self,
        motion: Motion,
        rollout: "Rollout",
        rng: np.random.Generator,
        *,
        from_start: Share = 0.4,
        retry: Share = 0.6,
        rewind: CountRange = (2, 5),
        spacing_ticks: PositiveInt = 20,
        hold_ticks: NonNegativeInt = END_HOLD_TICKS,
        most_ticks: PositiveInt = 100_000,
    ) -> None:
        self._rollout, self._rng, self._length = rollout, rng, len(motion)
        self._from_start, self._retry, self._rewind = from_start, retry, rewind
        self._spacing, self._hold, self._most = spacing_ticks, hold_ticks, most_ticks
        # Each robot's own latest state at each waypoint, since the motion's fit its obstacle
        # only roughly. Until it has got that far, the motion's stand in.
        frames = np.arange(0, len(motion), spacing_ticks)
        self._count = len(frames)
        reference = States(motion.qpos, motion.qvel, motion.commands)
        self._states = reference.pick(np.tile(frames, rollout.size))
        fitted = FittedMotion(motion, rollout.controller.spec.sizing, rollout.obstacles)
        qpos = np.stack([fitted.qpos(np.full(rollout.size, frame)) for frame in frames], axis=1)
        self._states.targets[:] += (np.concatenate(qpos) - self._states.qpos)[:, 7:]
        self._states.qpos[:] = np.concatenate(qpos)

    def begin(self, ids: Array, starts: States, failed: Array) -> Episodes:
        rng, count = self._rng, len(ids)
        point = rng.integers(self._count, size=count) * (rng.random(count) > self._from_start)
        reached = self._rollout.controller.frame[ids] // self._spacing
        back = reached - rng.integers(*self._rewind, count, endpoint=True)
        point = np.where(failed & (rng.random(count) < self._retry), back.clip(0), point)
        starts.put(point > 0, self._states.pick((ids * self._count + point)[point > 0]))
        frames = point * self._spacing
        return Episodes(starts, frames, np.minimum(self._length - frames + self._hold, self._most))

    def update(self, failed: Array, ticks_left: Array) -> None:
        point, late = np.divmod(self._rollout.controller.frame, self._spacing)
        ids = np.flatnonzero(~failed & (ticks_left > self._hold) & (late == 0))
        self._states.put(ids * self._count + point[ids], self._rollout.present().pick(ids))
