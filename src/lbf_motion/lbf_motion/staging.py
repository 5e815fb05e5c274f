"""Where a skill's obstacle stands, in the frame of its keyframes."""

from dataclasses import replace

import numpy as np

from lbf_common.errors import InputError, unknown_name
from lbf_sim.shapes import shape_of
from lbf_sim.terrain import TYPES, Box, Obstacle
from lbf_skills.skill import Skill

STEPS = (3, 5)  # risers to train on


def stage(skill: Skill, rng: np.random.Generator | None = None) -> list[Box]:
    """The nominal obstacle; or, given `rng`, any size and place that the skill's entry allows.

    Keyframes count heights from the surface that they begin on, so one underfoot is lowered.
    """
    if not (skill.terrain and skill.entry):
        return []
    terrain, entry, shape = skill.terrain, skill.entry, shape_of(skill.terrain)
    if not shape and terrain.type not in TYPES:
        problem = unknown_name("type", terrain.type, TYPES)
        raise InputError(f"terrain: {problem}; or give it `boxes` or a `mesh`")
    edge = Obstacle(terrain.type, sum(entry.distance) / 2, 0.0, 0.0, terrain.height, shape=shape)
    if rng:
        edge = replace(
            edge,
            x=rng.uniform(*entry.distance),
            y=rng.uniform(-1, 1) * (entry.offset or 0.0),
            yaw=rng.uniform(-1, 1) * np.radians(entry.angle_deg or 0.0),
            height=rng.uniform(*entry.height) if entry.height else edge.height,
            steps=int(rng.integers(*STEPS, endpoint=True)),
        )
    if entry.backwards:
        edge = replace(edge, x=-edge.x, yaw=edge.yaw + np.pi)
    x, y = edge.to_world([-edge.length if entry.edge == "far" else 0.0, 0.0])
    return [box.lowered(edge.height * entry.on_top) for box in replace(edge, x=x, y=y).boxes()]


def at_height(skill: Skill, height: float) -> Skill:
    """The same skill, to be staged at one height only."""
    assert skill.entry
    entry = skill.entry.model_copy(update={"height": (height, height)})
    return skill.model_copy(update={"entry": entry})
