"""`--course corridor:KIND`: one ordinary thing across a corridor, with a goal beyond it.

Each is as large as real ones are, within the range that the robot is meant to cross.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from lbf_common.errors import InputError, unknown_name
from lbf_sim.furniture import Kind, Thing, block, hump, rug, sill

CORRIDOR = "corridor"
# All in metres. The corridor lies along x, and the robot starts near the origin.
WIDTH, WALL_THICKNESS, WALL_HEIGHT = 0.8, 0.1, 1.0
APPROACH = (0.9, 1.3)  # from the start to the thing
BEYOND = 0.8  # from the thing to the goal
END = 0.8  # from the start and the goal to the walls that close the corridor
START_SPREAD, START_TURN_DEG = 0.08, 15  # either way, across the corridor


def plank(rng: Generator, width: float) -> Thing:
    """Sawn timber, from 20 by 89 mm to 45 by 170, lying flat or on its edge."""
    sides = rng.permutation([rng.uniform(0.02, 0.045), rng.uniform(0.089, 0.17)])
    return block(sides[0], width, sides[1])


def thick_wall(rng: Generator, width: float) -> Thing:
    """One or two courses of brick, or a kerb."""
    return block(rng.uniform(0.07, 0.12), width, rng.uniform(0.065, 0.17))


def carton(rng: Generator, width: float) -> Thing:
    """From the depth of a shoe box to that of a flat pack. It is too wide to pass."""
    return block(rng.uniform(0.2, 0.5), rng.uniform(0.6, width), rng.uniform(0.08, 0.18))


def pallet(rng: Generator, width: float) -> Thing:
    """A closed deck on three runners, open between them. A Euro pallet is 1.2 by 0.8 by 0.144."""
    length, height, deck, runner = rng.uniform(0.6, 1.2), rng.uniform(0.12, 0.16), 0.022, 0.1
    sides = np.array([-1, 0, 1]) * (width - runner) / 2
    parts = [block(length, runner, height - deck, at=(0, y)) for y in sides]
    parts.append(block(length, width, height, bottom=height - deck))
    return Thing(length, width, [part.items[0] for part in parts])


def table(rng: Generator, width: float) -> Thing:
    """A coffee table."""
    length, across = rng.uniform(0.5, 1.2), rng.uniform(0.55, width)
    return block(length, across, rng.uniform(0.3, 0.48), type="chair")


def bench(rng: Generator, width: float) -> Thing:
    """From a child's to an adult's."""
    return block(rng.uniform(0.25, 0.45), width, rng.uniform(0.24, 0.43), type="chair")


def bar(rng: Generator, width: float) -> Thing:
    """A broom handle or a rail, from wall to wall."""
    across, clearance = rng.uniform(0.022, 0.045), rng.uniform(0.24, 0.5)
    return block(across, width, clearance + across, bottom=clearance)


def stairs(rng: Generator, width: float) -> Thing:
    """Up and down again. A house's treads, but its risers are beyond the robot."""
    steps, tread = int(rng.integers(2, 4, endpoint=True)), rng.uniform(0.12, 0.3)
    return block(
        (2 * steps - 1) * tread, width, rng.uniform(0.03, 0.07), type="stairs", steps=steps
    )


def raised_floor(rng: Generator, width: float) -> Thing:
    """A step up into the next room. It reaches the corridor's end, and the goal is on it."""
    return block(BEYOND + END, width, rng.uniform(0.07, 0.18))


KINDS: dict[str, Kind] = {
    "rug": rug,
    "sill": sill,
    "plank": plank,
    "thick_wall": thick_wall,
    "carton": carton,
    "pallet": pallet,
    "table": table,
    "bench": bench,
    "bar": bar,
    "ramp": hump,
    "stairs": stairs,
    "raised_floor": raised_floor,
}
CORRIDORS = tuple(f"{CORRIDOR}:{kind}" for kind in KINDS)


def draw_corridor(name: str, seed: int) -> dict[str, Any]:
    """As a course file. Plain `corridor` takes the kinds in turn, by seed."""
    if name == CORRIDOR:
        name = CORRIDORS[seed % len(CORRIDORS)]
    if name not in CORRIDORS:
        raise InputError(unknown_name("course", name, CORRIDORS))
    rng, kind = np.random.default_rng([seed, *name.encode()]), KINDS[name.partition(":")[2]]
    thing, near = kind(rng, WIDTH), rng.uniform(*APPROACH)
    goal = near + BEYOND + (0 if kind is raised_floor else thing.length)
    y, yaw = rng.uniform(-1, 1, 2) * (START_SPREAD, START_TURN_DEG)

    middle, half = np.array([goal / 2, 0]), np.array([goal / 2 + END, WIDTH / 2])
    items = thing.placed(np.array([near + thing.length / 2, 0]), 0)
    for axis in np.eye(2):
        length, width = np.where(axis, WALL_THICKNESS, 2 * (half + WALL_THICKNESS))
        for side in (-1, 1):
            at = middle + side * axis * (half + WALL_THICKNESS / 2)
            items += block(length, width, WALL_HEIGHT).placed(at, 0)
    return {"start": {"at": [0, y], "yaw_deg": yaw}, "goal": {"at": [goal, 0]}, "obstacles": items}
