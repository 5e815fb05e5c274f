"""The ground that one robot trains on. It starts at the origin, and faces along x.

A term draws from `rng`; given None, it gives its nominal terrain. It always gives equally many
boxes, since a fleet's models must be alike.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_motion.staging import stage
from lbf_sim.terrain import SHAPES, Box, Ground
from lbf_skills.registry import Registry
from lbf_skills.skill import Skill
from lbf_training.ranges import PositiveRange, Range, Share

terrain_term = Registry("terrain term")

WIDTH = 2.4  # m of rough ground, across
BEHIND, LANDING = 0.7, 1.0  # m of level ground, before the start and after the last edge
FOOTING = 0.02  # m from the lowest level down to the floor
THIN = 0.001  # m
CLEAR = 0.2  # m from the start to anything that lies on the floor
RUG, RUG_ASIDE = 0.6, 0.06  # m: the width of one, and how far its middle is from the path
RAMP, RAMP_ASKEW = 0.35, 0.5  # m of each slope and of the level between them; rad off square
TABLE, POST = 0.4, 0.035  # m: from the last edge to the table, and the thickness of its parts
OVERHEAD = 10.0  # m
Count = Annotated[int, Field(ge=0, le=20)]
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
    edges: Count = 5,
    height: Range = (0.01, 0.07),
    tread: PositiveRange = (0.12, 0.35),
    rising: Share = 0.5,
    reverse: Share = 0.3,
    regular: Share = 0.0,
    slope_deg: Degrees = 20.0,
    steepness: Range = (0.0, 1.0),
    slope_length: PositiveRange = (0.3, 0.6),
    askew_deg: Degrees = 20.0,
    distance: PositiveRange = (0.28, 0.4),
) -> list[Box]:
    """A run of `edges` with one slope among them, from `distance` ahead, then level ground.

    The first edge goes up for `rising` of the robots, and `reverse` of the later ones go the other
    way from the one before. `regular` of the runs have all edges and treads alike, as stairs do.
    All are up to `askew_deg` off square. The slope's angle is `steepness` times `slope_deg`.
    Lengths are in metres.
    """
    rng = rng or np.random.default_rng(0)
    first = 1 if rng.random() < rising else -1
    turns = np.where(rng.random(edges) < reverse, -1, 1)
    turns[:1] = first
    sizes = 1 if rng.random() < regular else edges
    rises: Array = np.cumprod(turns) * rng.uniform(*height, sizes)
    lengths: Array = np.resize(rng.uniform(*tread, sizes), edges)
    place, run = int(rng.integers(edges + 1)), rng.uniform(*slope_length)
    climb = rng.choice([-1, 1]) * run * math.tan(math.radians(slope_deg * rng.uniform(*steepness)))
    start, yaw = rng.uniform(*distance), math.radians(rng.uniform(-askew_deg, askew_deg))

    # Level i reaches from bound i to bound i + 1. The slope's wedge stands on the lower of its two.
    rises, lengths = np.insert(rises, place, climb), np.insert(lengths, place, rng.uniform(*tread))
    levels, spans = np.r_[0, np.cumsum(rises)], np.r_[BEHIND + start, lengths[:-1], LANDING]
    spans[place + (climb < 0)] += run
    bounds, bottom = np.r_[0, np.cumsum(spans)] - BEHIND, levels.min() - FOOTING

    block = partial(_block, (0.0, 0.0), yaw, WIDTH)
    blocks = [block(bounds[i], bounds[i + 1], bottom, level) for i, level in enumerate(levels)]
    foot = bounds[place + 1] - run * (climb >= 0)
    wedge = _wedge(block(foot, foot + run, *sorted(levels[place : place + 2])), climb >= 0)
    return [_path(max(bounds[-2], foot + run) / math.cos(yaw)), *blocks, wedge]


@terrain_term
def rugs(
    skill: Skill,
    rng: np.random.Generator | None,
    *,
    count: Count = 2,
    height: Range = (0.003, 0.01),
    length: PositiveRange = (0.03, 0.4),
    gap: PositiveRange = (0.25, 0.45),
    slope_deg: Degrees = 6.0,
    steepness: Range = (0.0, 1.0),
) -> list[Box]:
    """`count` rugs on the floor, `gap` apart and at any angle, and among them a ramp up and down.

    The rugs may overlap, and one is never higher for lying on another. Lengths are in metres.
    """
    rng = rng or np.random.default_rng(0)
    flat, ramp, x, place = [], [], CLEAR, rng.integers(count + 1)
    for i in range(count + 1):
        if i == place:
            yaw = rng.uniform(-1, 1) * RAMP_ASKEW
            top = RAMP * math.tan(math.radians(slope_deg * rng.uniform(*steepness)))
            block = partial(_block, (x, 0.0), yaw, WIDTH)
            up, level, down = (block(n * RAMP, (n + 1) * RAMP, 0.0, top) for n in range(3))
            ramp = [_wedge(up, True), level, _wedge(down, False)]
            end = x = x + 3 * RAMP / math.cos(yaw)
        else:
            yaw, top = rng.uniform(-1, 1) * math.pi / 2, rng.uniform(*height)
            x = max(x, CLEAR + RUG / 2 * abs(math.sin(yaw)))
            middle = x, rng.uniform(-1, 1) * RUG_ASIDE
            flat.append(_block(middle, yaw, RUG, 0.0, rng.uniform(*length), 0.0, top))
            end, x = x + length[1], x + rng.uniform(*gap)
    return [_path(end), *flat, *ramp]


@terrain_term
def claimed(
    skill: Skill,
    rng: np.random.Generator | None,
    *,
    edges: Count = 4,
    share: PositiveRange = (0.1, 1.0),
    posts: bool = True,
) -> list[Box]:
    """What the gait's `ground` says that it takes, with a `share` of that edge and that slope.

    That is `rugs` if it takes them at any angle, and `rough` if not. Last comes a table that is as
    low and narrow as the gait allows; without its `posts`, only the top is there.
    """
    if not skill.gait:
        raise InputError("terrain: only a gait claims any ground")
    ground = skill.gait.ground
    height, askew = (share[0] * ground.edge, share[1] * ground.edge), ground.askew_deg
    if askew == 90:
        run = partial(rugs, count=edges // 2)
    else:
        run = partial(rough, edges=edges, regular=0.5, askew_deg=askew)
    path, *boxes = run(skill, rng, height=height, slope_deg=ground.slope_deg, steepness=share)
    near = 2 * path.half_size[0] + TABLE
    level = Ground([boxes]).below(np.array([[[near, 0.0]]]), np.array([np.inf])).item()
    top, aside = level + ground.clearance, (ground.width + POST) / 2
    table = [_block((near, 0.0), 0.0, 2 * aside + POST, 0.0, POST, top, top + POST)]
    table += [_block((near, y), 0.0, POST, 0.0, POST, level, top) for y in (aside, -aside) if posts]
    return [_path(near + POST), *boxes, *table]


def _block(
    origin: tuple[float, float],
    yaw: float,
    width: float,
    near: float,
    far: float,
    low: float,
    high: float,
) -> Box:
    """From `near` to `far` metres past `origin`, in the direction of `yaw`."""
    middle, (x, y), up = (near + far) / 2, origin, max(THIN, high - low) / 2
    centre = (x + middle * math.cos(yaw), y + middle * math.sin(yaw), low + up)
    return Box(centre, ((far - near) / 2, width / 2, up), yaw)


def _wedge(block: Box, rises: bool) -> Box:
    yaw = block.yaw if rises else block.yaw + math.pi
    return replace(block, yaw=yaw, hull=SHAPES["ramp"].boxes[0].hull)


def _path(end: float) -> Box:
    """A thread along x, far out of reach, which `crossing` follows."""
    return Box((end / 2, 0.0, OVERHEAD), (end / 2, THIN, THIN))
