"""A gait seldom falls, so it goes back and practises the moments before each fall."""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import PositiveInt

from lbf_common.arrays import Array
from lbf_skills.motion import Motion
from lbf_training.ranges import CountRange, Share
from lbf_training.states import States
from lbf_training.terms.resets import Episodes, FixedLength, reset_term

if TYPE_CHECKING:
    from lbf_training.rollout import Rollout


@reset_term.named("retries")
class Retries(FixedLength):
    """Moments are kept `spacing_ticks` apart, and a fall goes back by `rewind` of them.

    After the fall, and after each attempt of `retry_ticks`, `retry` of the robots try again.
    """

    def __init__(
        self,
        motion: Motion,
        rollout: "Rollout",
        rng: np.random.Generator,
        *,
        ticks: PositiveInt = 1000,
        retry: Share = 0.8,
        retry_ticks: PositiveInt = 100,
        rewind: CountRange = (3, 5),
        spacing_ticks: PositiveInt = 15,
    ) -> None:
        super().__init__(motion, rollout, rng, ticks=ticks)
        self._rollout, self._retry, self._retry_ticks = rollout, retry, retry_ticks
        self._rewind, self._spacing, self._clock = rewind, spacing_ticks, 0
        rollout.observe()  # which gives the controller's memory its size
        self._moments = [np.array([now] * (rewind[1] + 1)) for now in self._now()]  # newest first
        self._chosen = [now.copy() for now in self._now()]
        self._retrying = np.zeros(rollout.size, bool)

    def update(self, failed: Array, ticks_left: Array) -> None:
        self._clock += 1
        if self._clock % self._spacing == 0:
            for moments, now in zip(self._moments, self._now(), strict=True):
                moments[1:], moments[0] = moments[:-1].copy(), now

    def begin(self, ids: Array, starts: States, failed: Array) -> Episodes:
        fallen = ids[failed]
        back = self._rng.integers(*self._rewind, len(fallen), endpoint=True)
        for chosen, moments in zip(self._chosen, self._moments, strict=True):
            chosen[fallen] = moments[back, fallen]
        again = (failed | self._retrying[ids]) & (self._rng.random(len(ids)) < self._retry)
        self._retrying[ids] = again
        starts.put(again, States(*self._chosen[:3]).pick(ids[again]))
        frames = self._chosen[3][ids] * again
        return Episodes(starts, frames, np.where(again, self._retry_ticks, self._ticks))

    def begun(self, ids: Array) -> None:
        again = ids[self._retrying[ids]]
        self._rollout.controller.resume(again, *(values[again] for values in self._chosen[4:]))
        for moments, now in zip(self._moments, self._now(), strict=True):
            moments[:, ids] = now[ids]

    def _now(self) -> list[Array]:
        gait = self._rollout.controller
        under_way = gait.velocity, gait.stepping, gait.action, gait.memory.rows
        return [*self._rollout.present(), gait.frame, *under_way]
