"""Single recorded runs of a skill: to look at, and to build the classifier's scenes around."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.terrain import Box
from lbf_skills.catalogue import Catalogue
from lbf_skills.policy_file import Policy
from lbf_training.config import RolloutConfig
from lbf_training.evaluation import trial_ticks
from lbf_training.starts import from_rest


class Episode(NamedTuple):
    qpos: Array  # (T, 37)
    boxes: Sequence[Box]


def record(
    catalogue: Catalogue, policy: Policy, seed: int, config: RolloutConfig | None = None
) -> Episode:
    """One trial, on the training physics. A plain gait follows random speed and gaze commands."""
    rollout, starts = from_rest(catalogue, policy.spec, 1, np.random.default_rng(seed), config)
    rollout.start(np.array([0]), starts)
    rows = []
    for _ in trial_ticks(rollout):
        rollout.step(policy(rollout.observe()))
        rows.append(rollout.fleet.qpos[0].copy())
    return Episode(np.array(rows), rollout.fleet.members[0].boxes)
