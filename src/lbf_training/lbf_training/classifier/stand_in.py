"""Postures scattered about the named poses. They have not been through physics."""

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.poses import attitude_of, load_poses

TICKS = 100


def chair_passage(seed: int) -> dict[str, Array]:
    """By skill, (ticks, 37) of qpos."""
    rng, poses = np.random.default_rng(seed), load_poses()

    def scattered(name: str, height: float) -> Array:
        pitch, roll = rng.normal((poses.by_name[name].pitch_deg, 0.0), (4.0, 3.0))
        joints = rng.normal(poses.joints(name), 0.15)
        quaternion = attitude_of(0.0, pitch, roll).as_quat(scalar_first=True)
        return np.r_[0.0, 0.0, rng.normal(height, 0.008), quaternion, joints]

    return {
        "walk": np.array([scattered("standing", 0.305) for _ in range(TICKS)]),
        "crawl": np.array([scattered("crawling", 0.172) for _ in range(TICKS)]),
    }
