"""The scenes that the classifier learns in: short furnished courses along x, side by side."""

import math
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.furniture import TOO_HIGH
from lbf_sim.terrain import MAX_STEPS, Dimensions, Obstacle

SPACING = 3.0  # m between lanes; out of the network's sight of each other
GAPS = (0.5, 1.3)  # m
REACH = (-1.6, 3.0)  # m along a lane, of a corridor's walls
ASIDE = (0.4, 0.9)  # m from a lane's middle to a wall or to furniture
DOORWAY = (0.5, 0.95)  # m wide
ELBOW_ROOM = 0.16  # m from the torso to furniture


class Kind(NamedTuple):
    """Ranges are in metres."""

    type: str
    height: tuple[float, float]
    length: tuple[float, float]  # of stairs, one tread
    shares: tuple[float, float]  # of an upright and of a crawling robot's frames, taken there


KINDS = (
    Kind("chair", (0.34, 0.5), (0.3, 0.7), (0.07, 0.4)),
    Kind("chair", (0.34, 0.5), (0.7, 1.3), (0.04, 0.22)),
    Kind("chair", (0.24, 0.5), (0.08, 0.6), (0.08, 0.0)),  # bars, and what only the low crawl fits
    Kind("wall", (0.06, 0.145), (0.02, 0.05), (0.11, 0.01)),
    Kind("wall", (0.06, 0.17), (0.06, 0.17), (0.11, 0.01)),
    Kind("platform", (0.07, 0.16), (0.18, 0.37), (0.11, 0.01)),
    Kind("platform", (0.07, 0.18), (0.4, 0.8), (0.06, 0.14)),
    Kind("platform", (0.07, 0.18), (0.8, 1.3), (0.07, 0.1)),
    Kind("stairs", (0.03, 0.07), (0.12, 0.25), (0.12, 0.01)),
    # As high as a seat, so that only room underneath makes a chair.
    Kind("platform", (0.22, 0.55), (0.05, 0.6), (0.07, 0.02)),
)
OPEN_SHARES = (0.08, 0.04)  # for each of two lanes with only furniture


class Lane(NamedTuple):
    y: float
    obstacles: list[Obstacle]  # on its line; the first begins at x 0
    shares: tuple[float, float]
    furniture: tuple[Obstacle, ...] = ()  # beside the line, which calls for no skill

    def has_room(self, xy: Array) -> bool:
        offsets = (
            np.abs(thing.to_local(xy) - (thing.length / 2, 0))
            - np.divide((thing.length, thing.width), 2)
            for thing in self.furniture
        )
        return all(offset.max() > ELBOW_ROOM for offset in offsets)


def lay_out(rng: np.random.Generator) -> list[Lane]:
    """Most lanes have a second obstacle, of any kind."""
    lanes = []
    for index, kind in enumerate(KINDS):
        first = _obstacle(kind, 0.0, y := index * SPACING, 0.0, rng)
        place = first.length + rng.uniform(*GAPS), y + rng.normal(0, 0.05), rng.normal(0, 0.1)
        second = _obstacle(KINDS[rng.integers(len(KINDS))], *place, rng)
        obstacles = [first, second] if rng.random() < 0.6 else [first]
        lanes.append(Lane(y, obstacles, kind.shares, _furniture(y, rng.random() < 0.25, rng)))
    for y in (len(lanes) + np.arange(2)) * SPACING:
        lanes.append(Lane(y, [], OPEN_SHARES, _furniture(y, rng.random() < 0.7, rng)))
    return lanes


def _obstacle(kind: Kind, x: float, y: float, yaw: float, rng: np.random.Generator) -> Obstacle:
    length, width = rng.uniform(*kind.length), rng.uniform(0.48, 0.8 if rng.random() < 0.5 else 1.4)
    sizes = Dimensions(None, width, length) if kind.type == "stairs" else Dimensions(length, width)
    steps = int(rng.integers(2, MAX_STEPS, endpoint=True))
    return Obstacle(kind.type, x, y, yaw, rng.uniform(*kind.height), steps, dimensions=sizes)


def _furniture(y: float, doorway: bool, rng: np.random.Generator) -> tuple[Obstacle, ...]:
    """On each side a corridor's wall, or cabinets and posts, or nothing."""

    def thing(
        kind: str, x: float, left: float, length: float, width: float, yaw: float = 0.0
    ) -> Obstacle:
        sizes = Dimensions(length, width)
        height = rng.uniform(*TOO_HIGH) + (0.4 if length > 1 else 0.0)
        middle = y + left + math.copysign(width / 2, left)
        return Obstacle(kind, x, middle, yaw, height, dimensions=sizes)

    things, door, gap = [], rng.uniform(-0.4, 0.3), rng.uniform(*DOORWAY)
    for side in (-1, 1):
        if (draw := rng.random()) < 0.3:
            things.append(thing("box", REACH[0], side * rng.uniform(*ASIDE), np.ptp(REACH), 0.05))
        for _ in range(3 if 0.3 < draw < 0.75 else 0):
            x, left = rng.uniform(-1.0, 1.5), side * rng.uniform(*ASIDE)
            length, width = rng.uniform(0.05, 0.5, 2)
            kind = "cylinder" if rng.random() < 0.3 else "box"
            things.append(
                thing(
                    kind,
                    x,
                    left,
                    width if kind == "cylinder" else length,
                    width,
                    rng.normal(0, 0.2),
                )
            )
        if doorway:
            things.append(thing("box", door, side * gap / 2, 0.08, 0.8))
    return tuple(things)
