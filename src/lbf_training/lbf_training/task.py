"""A skill, its motion and its config, from which environments are built."""

import numpy as np

from lbf_common.errors import InputError
from lbf_description.robot import GROUPS, JOINTS
from lbf_motion.policies import policy_spec
from lbf_motion.resizing import sizing
from lbf_skills.catalogue import Catalogue
from lbf_skills.motion import Motion
from lbf_training.config import TaskConfig
from lbf_training.environment import Environment
from lbf_training.starts import Handovers, first_frame, handovers, set_up
from lbf_training.states import States


class Task:
    def __init__(self, catalogue: Catalogue, name: str, config: TaskConfig, motion: Motion) -> None:
        self.catalogue, self.name, self.config, self.motion = catalogue, name, config, motion
        actions = config.actions
        spec = policy_spec(name, catalogue[name], motion)
        spec = spec.model_copy(
            update={
                "residual_joints": [j for group in actions.joints for j in JOINTS[GROUPS[group]]],
                "action_scale": actions.scale,
                "action_filter": actions.filter,
                "phase_bumps": config.observations.phase_bumps or spec.phase_bumps,
            }
        )
        skill = catalogue[name]
        if skill.tied or "obstacle" in config.observations.actor:
            if not skill.terrain:
                raise InputError(f"{name}: only a one-shot skill with a `terrain` sees `obstacle`")
            spec = spec.model_copy(update={"sizing": sizing(skill)})
        self.spec = spec.model_copy(update={"observation": spec.layout(config.observations.actor)})

    def environment(
        self,
        size: int,
        rng: np.random.Generator,
        fine: bool = False,
        threads: int = 1,
        left: Handovers | None = None,
    ) -> Environment:
        """`fine` is the whole servo law. `left` saves running the skills before this one again."""
        catalogue, name, spec = self.catalogue, self.name, self.spec
        left = left or handovers(catalogue, name, spec, size, rng, self.config.randomisation)
        rollout, starts = set_up(
            catalogue,
            name,
            spec,
            size,
            rng,
            fine,
            threads,
            self.config,
            left,
            self.config.polish_step,
        )
        # A third begin in the motion's own first pose.
        starts = States.join([starts, first_frame(spec, len(starts.qpos) // 2, rng)])
        return Environment(self.config, self.motion, rollout, starts, rng)
