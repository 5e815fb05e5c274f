"""Any skill's task as a Gymnasium environment, single or vectorised."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_motion.interpolation import interpolate, motion_through
from lbf_motion.preparing import prepare
from lbf_skills.catalogue import Catalogue, load_catalogue
from lbf_skills.motion import Motion
from lbf_skills.policy_file import load_policy
from lbf_training.defaults import Overrides, task_config
from lbf_training.environment import Environment, Outcome
from lbf_training.starts import handovers
from lbf_training.task import Task

FEWEST_STARTS = 16  # so that one robot does not always begin alike
Info = dict[str, Any]


class _Robots:
    """What the two kinds of environment share. The robots themselves are drawn from a seed."""

    def __init__(
        self,
        size: int,
        skill: str,
        skills: Path | str | None = None,
        overrides: Overrides | None = None,
        fine: bool = False,
        threads: int = 1,
    ) -> None:
        catalogue = load_catalogue(skills)
        config = task_config(catalogue, skill, overrides)
        self.task = Task(catalogue, skill, config, _motion(catalogue, skill))
        self._size, self._fine, self._threads = size, fine, threads
        spec, rng = self.task.spec, np.random.default_rng(0)
        self._left = handovers(catalogue, skill, spec, max(size, FEWEST_STARTS), rng)
        width = sum(width for _, width in spec.observation)
        self.observation_space = Box(-np.inf, np.inf, (width,), np.float32)
        limit = spec.action_limit
        self.action_space = Box(-limit, limit, (len(spec.residual_joints),), np.float32)
        self._drawn: tuple[np.random.Generator, Environment] | None = None

    @property
    def environment(self) -> Environment:
        if not self._drawn:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._drawn[1]

    def reset(self, rng: np.random.Generator) -> None:
        """A new generator, as a seed makes, draws new robots. Otherwise the same begin again."""
        if self._drawn and self._drawn[0] is rng:
            self.environment.reset(np.arange(self._size))
        else:
            self._drawn = (
                rng,
                self.task.environment(self._size, rng, self._fine, self._threads, self._left),
            )

    def step(self, actions: Array) -> Outcome:
        if actions.shape != (wanted := self.environment.action.shape):
            raise ValueError(f"expected actions of shape {wanted}, found {actions.shape}")
        if not np.isfinite(actions).all():
            raise ValueError("an action is not finite")
        return self.environment.step(actions)


class SkillEnv(gymnasium.Env[Array, Array]):
    """One robot. docs/research.md lists the arguments."""

    def __init__(self, **arguments: Any) -> None:
        self._robots = _Robots(1, **arguments)
        self.task = self._robots.task
        self.observation_space = self._robots.observation_space
        self.action_space = self._robots.action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._robots.reset(self.np_random)
        actor, privileged = self._robots.environment.observe()
        return actor[0], {"privileged": privileged[0]}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        outcome = self._robots.step(np.asarray(action, float)[None])
        actor, privileged = self._robots.environment.observe()
        rewards = {name: float(values[0]) for name, values in outcome.rewards.items()}
        ends = bool(outcome.failed[0]), bool(outcome.timed_out[0])
        info = {"privileged": privileged[0], "rewards": rewards}
        return actor[0], sum(rewards.values()), *ends, info


class SkillVectorEnv(VectorEnv[Array, Array, Array]):
    """Many robots in one batch of physics. An episode that has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int, **arguments: Any) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be 1 or more, not {num_envs}")
        self.num_envs, self._robots = num_envs, _Robots(num_envs, **arguments)
        self.task = self._robots.task
        self.single_observation_space = self._robots.observation_space
        self.single_action_space = self._robots.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(num_envs, bool)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        if options:  # such as `reset_mask`, which must not be mistaken for a reset of all
            raise ValueError(f"reset takes no options, but was given {', '.join(options)}")
        super().reset(seed=seed)
        self._robots.reset(self.np_random)
        self._ended[:] = False
        return self._observe()

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        live, actions = ~self._ended, np.array(actions, float)
        if len(actions) == self.num_envs:
            actions[self._ended] = 0.0
        outcome = self._robots.step(actions)
        self._robots.environment.reset(np.flatnonzero(self._ended))
        terminated, truncated = outcome.failed & live, outcome.timed_out & live
        self._ended = terminated | truncated
        rewards = {name: np.where(live, values, 0.0) for name, values in outcome.rewards.items()}
        observation, info = self._observe()
        info |= _masked({"rewards": _masked(rewards, live)}, live)
        return observation, np.sum([*rewards.values()], axis=0), terminated, truncated, info

    def _observe(self) -> tuple[Array, Info]:
        actor, privileged = self._robots.environment.observe()
        return actor, _masked({"privileged": privileged}, np.ones(self.num_envs, bool))


def _masked(info: Info, present: Array) -> Info:
    """Gymnasium's vector form: `_key` says which environments have `key`."""
    return info | {f"_{key}": present.copy() for key in info}


def _motion(catalogue: Catalogue, name: str) -> Motion:
    """A repair takes minutes, so a one-shot skill that has a policy lends the one in that."""
    skill = catalogue[name]
    if skill.gait:
        return interpolate(skill)
    if not catalogue.policy_path(name).exists():
        return prepare(skill, Path("runs", name), 0, lambda done: None)
    reference = load_policy(catalogue, name, load_robot()).spec.reference
    qpos = np.hstack([reference.positions, reference.quaternions, reference.joints])
    return motion_through(qpos, np.array(reference.commands))
