"""Where a skill's obstacle stands, in the frame of its keyframes."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lbf_common.errors import InputError, unknown_name
from lbf_sim.shapes import shape_of
from lbf_sim.terrain import TYPES, Box, Dimensions, Obstacle
from lbf_skills.sensed import turn, wrap
from lbf_skills.sizing import Measurement
from lbf_skills.skill import Skill, Span

STEPS = (3, 5)  # risers to train on
LONGER = 0.4  # m over the shortest; a skill that takes any length touches nothing further off


def as_drawn(skill: Skill) -> Measurement:
    """The obstacle that the keyframes are for."""
    edge = _nominal(skill)
    return Measurement(edge.height, edge.length, edge.x, 0.0)


def ranges(skill: Skill) -> tuple[Span, Span, Span, Span]:
    """Of each measure, as the skill's entry allows it."""
    assert skill.entry
    entry, (height, length, _, _) = skill.entry, as_drawn(skill)
    angle = math.radians(entry.angle_deg or 0.0)
    return (
        entry.height or (height,) * 2,
        entry.length or (length,) * 2,
        entry.distance,
        (-angle, angle),
    )


def stage(skill: Skill, rng: np.random.Generator | None = None) -> list[Box]:
    """The nominal obstacle; or, given `rng`, any size and place that the skill's entry allows.

    Keyframes count heights from the surface that they begin on, so one underfoot is lowered.
    """
    if not (skill.terrain and skill.entry):
        return []
    entry, edge = skill.entry, _nominal(skill)
    if rng:
        edge = replace(
            edge,
            x=rng.uniform(*entry.distance),
            y=rng.uniform(-1, 1) * (entry.offset or 0.0),
            yaw=rng.uniform(-1, 1) * np.radians(entry.angle_deg or 0.0),
            height=rng.uniform(*entry.height) if entry.height else edge.height,
            steps=int(rng.integers(*STEPS, endpoint=True)),
        )
        if entry.length:
            low, high = entry.length
            length = rng.uniform(low, min(high, low + LONGER))
            edge = replace(edge, dimensions=Dimensions(length=length))
    ahead = -edge.x if entry.backwards else edge.x
    x, y = turn(np.array([ahead, edge.y]), edge.yaw).tolist()
    edge = replace(edge, x=x, y=y, yaw=edge.yaw + np.pi * entry.backwards)
    x, y = edge.to_world([-edge.length if entry.edge == "far" else 0.0, 0.0])
    return [box.lowered(edge.height * entry.on_top) for box in replace(edge, x=x, y=y).boxes()]


def measure(skill: Skill, boxes: Sequence[Box]) -> Measurement:
    """The true size and place of an obstacle that `stage` has made."""
    assert skill.entry and skill.terrain
    yaw = boxes[0].yaw
    middles = turn(np.array([box.centre for box in boxes]), -yaw)[:, 0]
    halves = np.array([box.half_size for box in boxes])
    near, far = (middles - halves[:, 0]).min(), (middles + halves[:, 0]).max()
    stretch = halves[:, 2].max() / max(box.half_size[2] for box in stage(skill))
    return Measurement(
        skill.terrain.height * stretch,
        far - near,
        far if skill.entry.edge == "far" else near,
        float(wrap(yaw - np.pi * skill.entry.backwards)),
    )


def _nominal(skill: Skill) -> Obstacle:
    """With its near edge at the middle of the entry's distances."""
    assert skill.terrain and skill.entry
    terrain, shape = skill.terrain, shape_of(skill.terrain)
    if not shape and terrain.type not in TYPES:
        problem = unknown_name("type", terrain.type, TYPES)
        raise InputError(f"terrain: {problem}; or give it `boxes` or a `mesh`")
    distance, size = sum(skill.entry.distance) / 2, Dimensions(length=terrain.length)
    return Obstacle(terrain.type, distance, 0.0, 0.0, terrain.height, shape=shape, dimensions=size)


def at_height(skill: Skill, height: float) -> Skill:
    """The same skill, to be staged at one height only."""
    assert skill.entry
    entry = skill.entry.model_copy(update={"height": (height, height)})
    return skill.model_copy(update={"entry": entry})
