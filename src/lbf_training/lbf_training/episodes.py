"""Single recorded runs of a skill: to look at, and to build the classifier's scenes around."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.terrain import Box
from lbf_skills.catalogue import Skill
from lbf_skills.policy_file import Policy
from lbf_training.rollout import Rollout, random_fleet
from lbf_training.starts import first_frame

GAIT_TICKS = 200


class Episode(NamedTuple):
    qpos: Array  # (T, 37)
    boxes: Sequence[Box]


def record(skill: Skill, policy: Policy, seed: int) -> Episode:
    """One run through physics. A gait follows random speed and gaze commands."""
    rng = np.random.default_rng(seed)
    rollout = Rollout(policy.spec, random_fleet(skill, 1, rng, fine=False), rng)
    rollout.start(np.array([0]), first_frame(policy.spec, 1, rng))
    rows = []
    for _ in range(GAIT_TICKS if skill.gait else rollout.controller.length):
        rollout.step(policy(rollout.observe()))
        rows.append(rollout.fleet.qpos[0].copy())
    return Episode(np.array(rows), rollout.fleet.members[0].boxes)
