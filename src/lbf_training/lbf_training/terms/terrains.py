"""The ground that one robot trains on. It starts at the origin, and faces along x.

A term draws from `rng`; given None, it gives its nominal terrain. It always gives equally many
boxes, since a fleet's models must be alike.
"""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from lbf_motion.staging import stage
from lbf_sim.terrain import SHAPES, Box
from lbf_skills.registry import Registry
from lbf_skills.skill import Skill
from lbf_training.ranges import PositiveRange, Range, Share

terrain_term = Registry("terrain term")

WIDTH = 2.4  # m of rough ground, across
BEHIND, LANDING = 0.7, 1.0  # m of level ground, before the start and after the last edge
FOOTING = 0.02  # m from the lowest level down to the floor
THIN = 0.001  # m
Degrees = Annotated[float, Field(ge=0, le=45)]


@terrain_term
def obstacle(skill: Skill, rng: np.random.Generator | None) -> list[Box]:
    """The skill's own `terrain`, anywhere within its `entry`; or else a level floor."""
    return stage(skill, rng)


@terrain_term
def rough(
    skill: Skill,
    rng: np.random.Generator | None,
    *,
    edges: Annotated[int, Field(ge=0, le=20)] = 5,
    height: Range = (0.01, 0.07),
    tread: PositiveRange = (0.12, 0.35),
    rising: Share = 0.5,
    reverse: Share = 0.3,
    slope_deg: Degrees = 20.0,
    slope_length: PositiveRange = (0.3, 0.6),
    askew_deg: Degrees = 20.0,
    distance: PositiveRange = (0.28, 0.4),
) -> list[Box]:
    """A run of `edges` with one slope among them, from `distance` ahead, then level ground.

    The first edge goes up for `rising` of the robots, and `reverse` of the later ones go the other
    way from the one before. All are up to `askew_deg` off square. Lengths are in metres.
    """
    rng = rng or np.random.default_rng(0)
    first = 1 if rng.random() < rising else -1
    turns = np.where(rng.random(edges) < reverse, -1, 1)
    turns[:1] = first
    rises, lengths = np.cumprod(turns) * rng.uniform(*height, edges), rng.uniform(*tread, edges)
    place, run = int(rng.integers(edges + 1)), rng.uniform(*slope_length)
    climb = run * math.tan(math.radians(rng.uniform(-slope_deg, slope_deg)))
    start, yaw = rng.uniform(*distance), math.radians(rng.uniform(-askew_deg, askew_deg))

    # Level i reaches from bound i to bound i + 1. The slope's wedge stands on the lower of its two.
    rises, lengths = np.insert(rises, place, climb), np.insert(lengths, place, rng.uniform(*tread))
    levels, spans = np.r_[0, np.cumsum(rises)], np.r_[BEHIND + start, lengths[:-1], LANDING]
    spans[place + (climb < 0)] += run
    bounds, bottom = np.r_[0, np.cumsum(spans)] - BEHIND, levels.min() - FOOTING

    def block(near: float, far: float, low: float, high: float) -> Box:
        middle = (near + far) / 2
        centre = (middle * math.cos(yaw), middle * math.sin(yaw), (low + high) / 2)
        return Box(centre, ((far - near) / 2, WIDTH / 2, max(THIN, high - low) / 2), yaw)

    blocks = [block(bounds[i], bounds[i + 1], bottom, level) for i, level in enumerate(levels)]
    foot = bounds[place + 1] - run * (climb >= 0)
    wedge = block(foot, foot + run, *sorted(levels[place : place + 2]))
    wedge = replace(wedge, yaw=yaw + math.pi * (climb < 0), hull=SHAPES["ramp"].boxes[0].hull)
    end = max(bounds[-2], foot + run) / math.cos(yaw)
    path = Box(
        (end / 2, 0.0, bottom + THIN), (end / 2, THIN, THIN)
    )  # buried; `crossing` follows it
    return [path, *blocks, wedge]
