"""Episodes on a batch of robots, with whichever terms a task's config names."""

from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import TICK
from lbf_skills.motion import Motion
from lbf_skills.sensed import Sensed
from lbf_training import terms
from lbf_training.config import TaskConfig
from lbf_training.rollout import Rollout
from lbf_training.states import States
from lbf_training.terms.resets import Resets
from lbf_training.terms.tracking import Tracking


class Outcome(NamedTuple):
    rewards: dict[str, Array]  # by term, weighted
    terminations: dict[str, Array]  # by term
    failed: Array
    timed_out: Array


class Environment:
    """Each tick: `observe`, the network, `step`, and `reset` for the robots that have ended.

    Reward, termination and privileged terms are given this object, and read its public fields.
    """

    def __init__(
        self,
        config: TaskConfig,
        motion: Motion,
        rollout: Rollout,
        starts: States,
        rng: np.random.Generator,
    ) -> None:
        self.rollout, self.size, self._starts, self._rng = rollout, rollout.size, starts, rng
        self.fleet, self.controller = rollout.fleet, rollout.controller
        self.tracking: Tracking = terms.tracking_term.chosen(config.tracking)(motion, rollout)
        self._resets: Resets = terms.reset_term.chosen(config.resets)(motion, rollout, rng)
        self._privileged = {n: terms.privileged_term[n] for n in config.observations.privileged}
        self._terminations = {
            name: terms.termination_term.bind(name, parameters)
            for name, parameters in config.terminations.items()
        }
        self._rewards = {}
        for name, entry in config.rewards.items():
            parameters = dict(entry)
            weight = TICK * parameters.pop("weight")
            self._rewards[name] = weight, terms.reward_term.bind(name, parameters)

        self.action: Array = np.zeros_like(self.controller.action)
        self.previous_action: Array = self.action
        self._ticks_left: Array = np.zeros(self.size, int)
        self._failed = np.zeros(self.size, bool)
        self.reset(np.arange(self.size))
        self.previous_soles, self.errors = self.fleet.soles.copy(), self.tracking.errors()
        self._check_shapes()

    @property
    def truth(self) -> Sensed:
        return self.rollout.truth

    def observe(self) -> tuple[Array, Array]:
        """The actor's observation, and the privileged one. Call once a tick."""
        actor = self.rollout.observe()
        privileged = [term(self) for term in self._privileged.values()]
        return actor, np.concatenate(privileged, axis=1, dtype=np.float32)

    def privileged_layout(self) -> list[tuple[str, int]]:
        """Each of the privileged terms, with its width."""
        return [(name, term(self).shape[1]) for name, term in self._privileged.items()]

    def step(self, action: Array) -> Outcome:
        """A robot that has failed stays so, until it is reset."""
        self.previous_soles = self.fleet.soles.copy()
        self.previous_action, self.action = self.action, action.copy()
        self.rollout.step(action)
        self.errors = self.tracking.errors()
        rewards = {name: weight * term(self) for name, (weight, term) in self._rewards.items()}
        terminations = {name: term(self) for name, term in self._terminations.items()}
        failed = self._failed = np.any([self._failed, *terminations.values()], axis=0)

        self._ticks_left -= 1
        self.tracking.update(self.errors)
        self._resets.update(failed, self._ticks_left)
        over = (self._ticks_left <= 0) | self.rollout.command_sampler.finished
        return Outcome(rewards, terminations, failed.copy(), over & ~failed)

    def reset(self, ids: Array) -> None:
        if not len(ids):
            return
        starts = self._starts.pick(self._rng.integers(len(self._starts.qpos), size=len(ids)))
        states, frames, self._ticks_left[ids] = self._resets.begin(ids, starts, self._failed[ids])
        self.action[ids], self._failed[ids] = 0.0, False
        self.rollout.start(ids, states, frames)
        self._resets.begun(ids)
        self.tracking.reset(ids)

    def stagger(self) -> None:
        """Cut the present episodes short at random, so that they end at different times."""
        self._ticks_left = self._resets.stagger(self._ticks_left)

    def _check_shapes(self) -> None:
        """NumPy would broadcast a script's slip into a wrong result."""
        rewards = {name: term for name, (_, term) in self._rewards.items()}
        for kind, named, wanted in (
            ("reward", rewards, "(robots,)"),
            ("termination", self._terminations, "(robots,)"),
            ("privileged", self._privileged, "(robots, width)"),
        ):
            for name, term in named.items():
                shape = np.shape(term(self))
                if len(shape) != 1 + (kind == "privileged") or shape[0] != self.size:
                    raise InputError(f"{kind} term {name!r} gave {shape}; expected {wanted}")
