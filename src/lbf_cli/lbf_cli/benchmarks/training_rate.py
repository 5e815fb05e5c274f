"""Steps a second of learning the wall, on every core."""

import time
from argparse import Namespace
from unittest.mock import patch

import numpy as np

from lbf_cli.benchmarks import Figure, figure
from lbf_cli.workers import usable_cores
from lbf_common.arrays import Array
from lbf_motion.interpolation import interpolate
from lbf_motion.policies import policy_spec
from lbf_skills.catalogue import load_catalogue
from lbf_training.environment import Environment
from lbf_training.learner import ENVIRONMENTS, Learner
from lbf_training.starts import set_up

SKILL = "climb_wall"
WARM_UP, ITERATIONS = 3, 20


def measure(args: Namespace) -> Figure:
    """The baseline counts only the time in physics, of the very same steps."""
    catalogue, rng, cores = load_catalogue(), np.random.default_rng(0), usable_cores()
    motion = interpolate(catalogue[SKILL])
    spec = policy_spec(SKILL, catalogue[SKILL], motion)
    rollout, starts = set_up(catalogue, SKILL, spec, ENVIRONMENTS, rng, False, cores)
    learner = Learner(Environment(motion, rollout, starts, rng), cores)
    for _ in range(WARM_UP):
        learner.iterate(0.0)
    step, physics = rollout.fleet.step, []

    def timed(targets: Array) -> None:
        began = time.perf_counter()
        step(targets)
        physics.append(time.perf_counter() - began)

    with patch.object(rollout.fleet, "step", timed):
        began = time.perf_counter()
        for _ in range(ITERATIONS):
            learner.iterate(0.0)
        seconds = time.perf_counter() - began
    steps = ITERATIONS * learner.steps_per_iteration
    return figure(steps / seconds, "steps/s", steps / sum(physics), cores=cores)
