"""PPO, by rsl-rl, on our environment."""

from collections import OrderedDict, defaultdict
from copy import deepcopy
from pathlib import Path

import numpy as np
import onnx
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict
from torch.nn.functional import pad

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description import robot
from lbf_training.config import Ppo
from lbf_training.devices import learning_device
from lbf_training.environment import Environment
from lbf_training.mirror import HalfCycle, Mirror, can_mirror
from lbf_training.soap import Soap

MOST_THREADS = 4  # for an update; the networks are small
GROUPS = {"actor": ["actor"], "critic": ["actor", "privileged"]}
OURS = {
    "num_envs",
    "horizon",
    "hidden",
    "first_noise",
    "last_noise",
    "last_kl",
    "warm_start",
    "critic_warm_up",
    "mirror",
    "ignored",
    "optimizer",
}
SETTLED_STEPS = 5_000_000  # that a warm start's normaliser counts as having seen


class Learner:
    def __init__(self, environment: Environment, config: Ppo, cores: int = 1) -> None:
        torch.set_num_threads(1)
        self._config, self._cores = config, min(cores, MOST_THREADS)
        self.device = learning_device()
        self._spec, privileged = environment.controller.spec, environment.privileged_layout()
        self._half: HalfCycle | None = None
        self._added = 0  # inputs that a warm start's file did not have
        if config.mirror and can_mirror(self._spec, privileged):
            self._half = HalfCycle(self._spec, torch.nn.Identity()).to(self.device)
            self._privileged = Mirror(self._spec, privileged).to(self.device)
        self.move_to(environment)
        observation, hidden = self._observation, config.hidden
        size, actions = environment.action.shape
        noise = {"class_name": "GaussianDistribution", "init_std": config.first_noise}
        self.actor = MLPModel(
            *(observation, GROUPS, "actor", actions, hidden, "elu", True),
            distribution_cfg=noise | {"learn_std": False},
        )
        critic = MLPModel(observation, GROUPS, "critic", 1, hidden, "elu", True)
        for parameter in self.actor.mlp[-1].parameters():
            torch.nn.init.zeros_(parameter)  # begin as a plain replay of the motion
        parts = OrderedDict(normaliser=self.actor.obs_normalizer, mlp=self.actor.mlp)
        network = torch.nn.Sequential(parts)
        self._policy = HalfCycle(self._spec, network).to(self.device) if self._half else network
        storage = RolloutStorage("rl", size, config.horizon, observation, [actions], self.device)
        self.ppo = PPO(
            *(self.actor, critic, storage),
            device=self.device,
            entropy_coef=0.0,  # the noise follows a schedule
            use_clipped_value_loss=False,
            **config.model_dump(exclude=OURS),
        )
        actors, critics = [*self.actor.parameters()], [*critic.parameters()]
        if config.optimizer == "soap":
            self.ppo.optimizer = Soap(actors, critics, config.learning_rate)
        else:
            self.ppo.optimizer = torch.optim.Adam(
                actors + critics, config.learning_rate, fused=True
            )
        self.ppo.optimizer.register_step_post_hook(lambda *_: self._ignore_joints())

    def move_to(self, environment: Environment) -> None:
        environment.stagger()
        self._environment = environment
        self._observation = self._observe()

    def warm_start(self, policy: Path) -> None:
        """Make the actor the network in a policy file that `lbf train` wrote.

        Inputs that the actor has after the file's own begin with no effect.
        """
        graph = onnx.load_model_from_string(policy.read_bytes()).graph
        stored = {i.name: torch.tensor(onnx.numpy_helper.to_array(i)) for i in graph.initializer}
        operands = {node.op_type: stored.get(node.input[-1]) for node in graph.node}
        if "Where" in operands and not self._half:
            needs = "ppo.mirror, a cycle whose halves are alike, and no observations of your own"
            raise InputError(f"ppo.warm_start: {policy} knows half a cycle, so it needs {needs}")
        layers = {name.partition("mlp.")[2]: v for name, v in stored.items() if "mlp." in name}
        normaliser = self.actor.obs_normalizer
        try:
            self._added = normaliser._mean.shape[1] - layers["0.weight"].shape[1]
            added = (0, self._added)
            self.actor.mlp.load_state_dict(layers | {"0.weight": pad(layers["0.weight"], added)})
            normaliser._mean.copy_(pad(operands["Sub"], added))
            normaliser._std.copy_(pad(operands["Div"] - normaliser.eps, added, value=1.0))
        except (KeyError, RuntimeError, TypeError) as error:
            wanted = f"a network of ours with hidden layers of {self._config.hidden}"
            raise InputError(f"ppo.warm_start: {policy} is not {wanted}") from error
        normaliser._var.copy_(normaliser._std**2)
        normaliser.count.fill_(SETTLED_STEPS)

    def iterate(self, progress: float, critic_only: bool = False) -> dict[str, float]:
        """Collect one batch and learn from it. `progress` runs from 0 to 1 over the whole run."""
        config = self._config
        noise = np.interp(progress, (0, 1), (config.first_noise, config.last_noise))
        self.actor.distribution.std_param.fill_(noise)
        self.ppo.desired_kl = np.interp(progress, (0, 1), (config.desired_kl, config.last_kl))
        with torch.no_grad():
            log = self._collect()
            self.ppo.compute_returns(self._observation)
        if critic_only and self._added:
            self._scale_added_inputs()
        self.actor.mlp.requires_grad_(not critic_only)
        self.ppo.schedule = "fixed" if critic_only else self._config.schedule
        torch.set_num_threads(self._cores)
        losses, statistics = self.ppo.update()
        torch.set_num_threads(1)  # or idle threads would spin against the physics
        return {**log, **{f"loss/{name}": value for name, value in losses.items()}, **statistics}

    def policy(self) -> torch.nn.Module:
        """A copy of the actor, without its exploration noise."""
        return deepcopy(self._policy)

    def act(self, observation: Array) -> Array:
        """What `policy` would answer."""
        with torch.no_grad():
            return np.asarray(self._policy(self._tensor(observation)).cpu())

    def _scale_added_inputs(self) -> None:
        """The normaliser counts as settled, so it would never learn their sizes by itself."""
        normaliser, added = self.actor.obs_normalizer, slice(-self._added, None)
        variance, mean = torch.var_mean(self.ppo.storage.observations["actor"][..., added], (0, 1))
        normaliser._mean[:, added], normaliser._var[:, added] = mean, variance
        normaliser._std[:, added] = variance.sqrt()

    def _ignore_joints(self) -> None:
        """The readings of joints that hold still are noise, which the normaliser makes as loud as
        any signal. Their weights would only wander.
        """
        widths = [width for _, width in self._spec.observation]
        columns = self.actor.mlp[0].weight.detach().split(widths, dim=1)
        for (term, _), weights in zip(self._spec.observation, columns, strict=True):
            for group in self._config.ignored if term in ("joint_offsets", "joint_speeds") else ():
                weights[:, robot.GROUPS[group]] = 0.0

    def _collect(self) -> dict[str, float]:
        environment, horizon = self._environment, self._config.horizon
        log: dict[str, float] = defaultdict(float)
        for _ in range(horizon):
            action = self.ppo.act(self._observation)
            action = self._half.action(action, self._late) if self._half else action
            outcome = environment.step(action.cpu().numpy())
            ended = outcome.failed | outcome.timed_out
            environment.reset(np.flatnonzero(ended))
            self._observation = self._observe()
            self.ppo.process_env_step(
                self._observation,
                self._tensor(np.array([*outcome.rewards.values()]).sum(0, np.float32)),
                self._tensor(ended),
                {"time_outs": self._tensor(outcome.timed_out)},
            )
            for name, values in outcome.rewards.items():
                if not np.isfinite(values).all():  # or every weight would become NaN
                    raise InputError(f"reward term {name!r} gave a value that is not finite")
                log[f"reward/{name}"] += values.mean() / horizon
            for name, values in outcome.terminations.items():
                log[f"terminations/{name}"] += np.count_nonzero(values)
            log["episodes/failed"] += outcome.failed.sum()
            log["episodes/completed"] += outcome.timed_out.sum()
        log["reward/total"] = sum(v for name, v in log.items() if name.startswith("reward/"))
        return log

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.from_numpy(values).to(self.device)

    def _observe(self) -> TensorDict:
        actor, privileged = map(self._tensor, self._environment.observe())
        if self._half:
            self._late = late = self._half.second_half(actor)
            actor, privileged = (
                self._half.observation(actor, late),
                self._privileged(privileged, late),
            )
        return TensorDict({"actor": actor, "privileged": privileged}, [len(actor)])
