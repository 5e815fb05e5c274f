"""PPO, by rsl-rl, on our environment."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict

from lbf_common.arrays import Array
from lbf_training.devices import learning_device
from lbf_training.environment import Environment

ENVIRONMENTS, HORIZON = 256, 24
HIDDEN = (128, 128)
FIRST_NOISE, LAST_NOISE = 0.4, 0.15  # of the actions; the robot runs with none
MOST_THREADS = 4  # for an update; the networks are small
GROUPS = {"actor": ["seen"], "critic": ["seen", "hidden"]}
PPO_SETTINGS: dict[str, Any] = {
    "num_learning_epochs": 4,
    "num_mini_batches": 4,
    "gamma": 0.98,
    "entropy_coef": 0.0,
    "learning_rate": 1e-3,
    "desired_kl": 0.025,
    "use_clipped_value_loss": False,
}


class Learner:
    def __init__(self, environment: Environment, cores: int = 1) -> None:
        torch.set_num_threads(1)
        self._cores = min(cores, MOST_THREADS)
        self.device = learning_device()
        self.move_to(environment)
        observation = self._observation
        size, actions = environment.rollout.controller.action.shape
        noise = {"class_name": "GaussianDistribution", "init_std": FIRST_NOISE, "learn_std": False}
        self.actor = MLPModel(
            observation, GROUPS, "actor", actions, HIDDEN, "elu", True, distribution_cfg=noise
        )
        critic = MLPModel(observation, GROUPS, "critic", 1, HIDDEN, "elu", True)
        for parameter in self.actor.mlp[-1].parameters():
            torch.nn.init.zeros_(parameter)  # begin as a plain replay of the motion
        storage = RolloutStorage("rl", size, HORIZON, observation, [actions], self.device)
        self.ppo = PPO(self.actor, critic, storage, device=self.device, **PPO_SETTINGS)
        parameters = [*self.actor.parameters(), *critic.parameters()]
        self.ppo.optimizer = torch.optim.Adam(parameters, self.ppo.learning_rate, fused=True)
        self.steps_per_iteration = size * HORIZON

    def move_to(self, environment: Environment) -> None:
        self._environment = environment
        self._observation = self._observe()

    def iterate(self, progress: float) -> dict[str, float]:
        """Collect one batch and learn from it. `progress` runs from 0 to 1 over the whole run."""
        self.actor.distribution.std_param.fill_(FIRST_NOISE + progress * (LAST_NOISE - FIRST_NOISE))
        log: dict[str, float] = defaultdict(float)
        with torch.no_grad():
            for _ in range(HORIZON):
                outcome = self._environment.step(self.ppo.act(self._observation).cpu().numpy())
                self._observation = self._observe()
                self.ppo.process_env_step(
                    self._observation,
                    self._tensor(np.array([*outcome.terms.values()]).sum(0, np.float32)),
                    self._tensor(outcome.failed | outcome.timed_out),
                    {"time_outs": self._tensor(outcome.timed_out)},
                )
                for name, values in outcome.terms.items():
                    log[f"reward/{name}"] += values.mean() / HORIZON
                log["episodes/failed"] += outcome.failed.sum()
                log["episodes/completed"] += outcome.timed_out.sum()
            self.ppo.compute_returns(self._observation)
        log["reward/total"] = sum(v for name, v in log.items() if name.startswith("reward/"))
        torch.set_num_threads(self._cores)
        losses, statistics = self.ppo.update()
        torch.set_num_threads(1)  # or idle threads would spin against the physics
        return {**log, **{f"loss/{name}": value for name, value in losses.items()}, **statistics}

    def act(self, observation: Array) -> Array:
        """The actor without its exploration noise."""
        with torch.no_grad():
            return np.asarray(self.actor(TensorDict({"seen": self._tensor(observation)})).cpu())

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.from_numpy(values).to(self.device)

    def _observe(self) -> TensorDict:
        seen, hidden = map(self._tensor, self._environment.observe())
        return TensorDict({"seen": seen, "hidden": hidden}, [len(seen)])
