"""Steps a second of learning the wall, on every core."""

import time
from argparse import Namespace

import numpy as np

from lbf_cli.benchmarks import Figure, figure
from lbf_common.arrays import Array
from lbf_eval.workers import usable_cores
from lbf_motion.interpolation import interpolate
from lbf_skills.catalogue import load_catalogue
from lbf_training.defaults import task_config
from lbf_training.learner import Learner
from lbf_training.task import Task

SKILL = "climb_wall"
WARM_UP, ITERATIONS = 3, 20


def measure(args: Namespace) -> Figure:
    """The baseline counts only the time in physics, of the very same steps."""
    catalogue, rng, cores = load_catalogue(), np.random.default_rng(0), usable_cores()
    config = task_config(catalogue, SKILL)
    task = Task(catalogue, SKILL, config, interpolate(catalogue[SKILL]))
    environment = task.environment(config.ppo.num_envs, rng, threads=cores)
    learner = Learner(environment, config.ppo, cores)
    for _ in range(WARM_UP):
        learner.iterate(0.0)
    step, physics = environment.fleet.step, []

    def timed(targets: Array) -> None:
        began = time.perf_counter()
        step(targets)
        physics.append(time.perf_counter() - began)

    environment.fleet.step = timed  # type: ignore[method-assign]
    began = time.perf_counter()
    for _ in range(ITERATIONS):
        learner.iterate(0.0)
    seconds = time.perf_counter() - began
    steps = ITERATIONS * config.ppo.batch_steps
    return figure(steps / seconds, "steps/s", steps / sum(physics), cores=cores)
