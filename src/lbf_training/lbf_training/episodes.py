"""Recorded runs of the shipped skills, around which the classifier's scenes are built."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training.rollout import Rollout, random_fleet
from lbf_training.starts import first_frame

GAIT_TICKS = 200


def record(name: str, seed: int) -> Array:
    """One run of a skill through physics. A gait follows random speed and gaze commands."""
    catalogue, rng = load_catalogue(), np.random.default_rng(seed)
    skill, policy = catalogue[name], Policy(catalogue.policy_path(name), load_robot())
    rollout = Rollout(policy.spec, random_fleet(skill, 1, rng, fine=False), rng)
    rollout.start(np.array([0]), first_frame(policy.spec, 1, rng))
    rows = []
    for _ in range(GAIT_TICKS if skill.gait else rollout.controller.length):
        rollout.step(policy(rollout.observe()))
        rows.append(rollout.fleet.qpos[0].copy())
    return np.array(rows)
