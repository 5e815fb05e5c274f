"""Where a skill's obstacle stands, in the frame of its keyframes."""

from dataclasses import replace

import numpy as np

from lbf_common.errors import InputError, unknown_name
from lbf_sim.terrain import TYPES, Box, Obstacle
from lbf_skills.catalogue import Skill


def stage(skill: Skill, rng: np.random.Generator | None = None) -> list[Box]:
    """The nominal obstacle; or, given `rng`, any size and place that the skill's entry allows."""
    if not (skill.terrain and skill.entry):
        return []
    if skill.terrain.type not in TYPES:
        raise InputError(f"terrain: {unknown_name('type', skill.terrain.type, TYPES)}")
    entry = skill.entry
    edge = Obstacle(skill.terrain.type, sum(entry.distance) / 2, 0.0, 0.0, skill.terrain.height)
    if rng:
        edge = replace(
            edge,
            x=rng.uniform(*entry.distance),
            y=rng.uniform(-1, 1) * (entry.offset or 0.0),
            yaw=rng.uniform(-1, 1) * np.radians(entry.angle_deg or 0.0),
            height=rng.uniform(*entry.height) if entry.height else edge.height,
        )
    x, y = edge.to_world([-edge.length if entry.edge == "far" else 0.0, 0.0])
    return replace(edge, x=x, y=y).boxes()
