"""Things of every kind that a home holds, in sizes drawn over the range that a robot should cross.

Each is made of a course file's items, centred on the origin and crossed along x.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from lbf_common.arrays import Array
from lbf_sim.terrain import CHAIR_LEG
from lbf_skills.sensed import turn

LONGEST = 1.2  # m
TOO_HIGH = (0.3, 0.9)  # m
CLEARANCE = (0.24, 0.5)  # m; the robot stands 0.56 high
NARROWEST = 0.36  # m between legs


class Thing(NamedTuple):
    length: float  # m
    width: float
    items: list[dict[str, Any]]

    def placed(self, at: Array, yaw: float) -> list[dict[str, Any]]:
        return [
            {
                **item,
                "at": (turn(np.array(item.get("at", (0, 0))), yaw) + at).tolist(),
                "yaw_deg": (item.get("yaw_deg", 0) + math.degrees(yaw)) % 360,
            }
            for item in self.items
        ]


def block(length: float, width: float, height: float, **more: Any) -> Thing:
    item = {"type": "box", "length": length, "width": width, "height": height, **more}
    return Thing(length, width, [item])


def sill(rng: Generator, width: float) -> Thing:
    return block(rng.uniform(0.02, 0.15), width, rng.uniform(0.01, 0.03))


def wall(rng: Generator, width: float) -> Thing:
    return block(rng.uniform(0.02, 0.12), width, rng.uniform(0.05, 0.17), type="wall")


def platform(rng: Generator, width: float) -> Thing:
    return block(rng.uniform(0.12, LONGEST), width, rng.uniform(0.07, 0.18), type="platform")


def stairs(rng: Generator, width: float) -> Thing:
    steps = int(rng.integers(1, 4, endpoint=True))
    treads = 2 * steps - 1
    length = treads * rng.uniform(0.12, min(0.4, LONGEST / treads))
    return block(length, width, rng.uniform(0.03, 0.07), type="stairs", steps=steps)


def hump(rng: Generator, width: float) -> Thing:
    """A ramp up, a level top and a ramp down, steeper than the robot walks."""
    run, top = rng.uniform(0.2, 0.45), rng.uniform(0.1, 0.3)
    height = run * math.tan(math.radians(rng.uniform(6, 20)))
    parts = [block(top, width, height)] + [
        block(run, width, height, type="ramp", at=(side * (run + top) / 2, 0), yaw_deg=yaw)
        for side, yaw in ((-1, 0), (1, 180))
    ]
    return Thing(2 * run + top, width, [part.items[0] for part in parts])


def underpass(rng: Generator, width: float) -> Thing:
    """A chair, a table, or a bar on two legs."""
    width, clearance = rng.uniform(NARROWEST + 2 * CHAIR_LEG, width), rng.uniform(*CLEARANCE)
    if rng.random() < 2 / 3:
        return block(rng.uniform(0.3, LONGEST), width, clearance, type="chair")
    side = (width - CHAIR_LEG) / 2
    parts = [block(CHAIR_LEG, CHAIR_LEG, clearance, at=(0, y)) for y in (-side, side)]
    parts.append(block(CHAIR_LEG, width, clearance + rng.uniform(0.02, 0.1), bottom=clearance))
    return Thing(CHAIR_LEG, width, [part.items[0] for part in parts])


def rug(rng: Generator, width: float) -> Thing:
    return block(rng.uniform(0.4, LONGEST), width, rng.uniform(0.003, 0.02))


def cabinet(rng: Generator, width: float) -> Thing:
    return block(rng.uniform(0.25, 0.6), width, rng.uniform(*TOO_HIGH))


def post(rng: Generator, width: float) -> Thing:
    across = rng.uniform(0.04, min(0.4, width))
    return block(across, across, rng.uniform(*TOO_HIGH), type="cylinder")


Kind = Callable[[Generator, float], Thing]  # given the most width that it may take
CROSSABLE: tuple[Kind, ...] = (sill, wall, platform, stairs, hump, underpass)  # but not by walking
KINDS: tuple[Kind, ...] = (*CROSSABLE, rug, cabinet, post)
