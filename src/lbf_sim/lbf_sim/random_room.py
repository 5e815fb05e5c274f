"""`--course room`: a walled room, cut in three by two barriers, with furniture in each part.

A barrier is a gate, which is something to cross, with a high partition from each of its sides to a
wall. The gates' sizes are drawn once and only their places are tried again, so that large ones are
no rarer than small ones.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from lbf_common.arrays import Array
from lbf_sim.furniture import CROSSABLE, KINDS, TOO_HIGH, Kind, Thing, block
from lbf_skills.sensed import turn

# All in metres. The room lies along x, with its middle at the origin.
LENGTH, WIDTH = (4.8, 5.4), (3.7, 4.3)
WALL_THICKNESS, WALL_HEIGHT, PARTITION = 0.1, 1.0, 0.05
GATE_WIDTH, FURNITURE_WIDTH = (0.8, 1.6), (0.5, 0.9)
GATE_TURN = math.radians(45)  # either way from the room's length
PARTITION_TURN = math.radians(60)  # either way from square to the gate's side
LANDING = (0.7, 0.6)  # free floor before and after a gate, and its width
ELBOW_ROOM = 0.25  # from the way's middle to anything
STANDING_ROOM = 0.4  # from the start and the goal to anything
LEAST_DISTANCE = 3.0
MORE_THINGS = 2  # at most, beyond one of each kind
CELL = 0.04
TRIES = 200  # to place one thing, or the barriers
GROWTH = 0.2  # added to the room's length each time that the barriers find no place


class Placed(NamedTuple):
    thing: Thing
    at: Array
    yaw: float

    def to_world(self, along: float, left: float = 0.0) -> Array:
        return np.asarray(turn(np.array([along, left]), self.yaw) + self.at)


class Room(NamedTuple):
    start: Array  # x, y, heading
    goal: Array
    gates: list[Placed]  # in the order of the way
    others: list[Placed]

    def as_file(self) -> dict[str, Any]:
        return {
            "start": {"at": self.start[:2].tolist(), "yaw_deg": math.degrees(self.start[2])},
            "goal": {"at": self.goal.tolist()},
            "obstacles": [i for p in self.gates + self.others for i in p.thing.placed(p.at, p.yaw)],
        }


class _Plan:
    """The floor as cells. A cell is taken if any part of it may be."""

    def __init__(self, half: Array) -> None:
        self.half = half
        axes = [np.arange(-side - 2 * CELL, side + 2 * CELL, CELL) for side in half]
        self._points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        self.walls = (np.abs(self._points) > half - CELL).any(axis=-1)

    def under(self, *things: Placed) -> Array:
        cells = np.zeros_like(self.walls)
        for thing, at, yaw in things:
            half = np.divide(thing[:2], 2) + CELL
            reach = np.abs(turn(np.diag(half), yaw)).sum(axis=0) + CELL
            (i, j), (i_end, j_end) = self._cells(np.array([-reach, reach]) + at)
            local = np.abs(turn(self._points[i:i_end, j:j_end] - at, -yaw))
            cells[i:i_end, j:j_end] |= (local[..., 0] < half[0]) & (local[..., 1] < half[1])
        return cells

    def joins(self, taken: Array, stops: Array) -> bool:
        """Whether each pair of stops, (pairs, 2, 2), has a way of its own over bare floor."""
        regions, _ = ndimage.label(ndimage.distance_transform_edt(~taken) * CELL > ELBOW_ROOM)
        cells = self._cells(stops)
        first, second = regions[cells[..., 0], cells[..., 1]].T
        return bool(first.all() and (first == second).all() and len(set(first)) == len(first))

    def _cells(self, points: Array) -> Array:
        return np.asarray(((points - self._points[0, 0]) / CELL).round().clip(0), int)


def draw_room(seed: int) -> Room:
    rng = np.random.default_rng(seed)
    length, width = rng.uniform(*LENGTH), rng.uniform(*WIDTH)
    barring = [CROSSABLE[i] for i in rng.permutation(len(CROSSABLE))[:2]]
    loose = [kind for kind in KINDS if kind not in barring]
    loose += [KINDS[i] for i in rng.integers(len(KINDS), size=rng.integers(MORE_THINGS + 1))]
    gates = [kind(rng, rng.uniform(*GATE_WIDTH)) for kind in barring]
    while True:
        plan = _Plan(np.array([length, width]) / 2)
        for _ in range(TRIES):
            if room := _arrange(plan, gates, loose, rng):
                return room
        length += GROWTH


def _arrange(
    plan: _Plan, things: list[Thing], loose: list[Kind], rng: np.random.Generator
) -> Room | None:
    reach = plan.half - STANDING_ROOM - 2 * CELL
    start, goal = rng.uniform((0.5, -1), 1, (2, 2)) * reach * [[-1, 1], [1, 1]]
    places = rng.uniform((0.1, -0.7), (0.6, 0.7), (2, 2)) * plan.half * [[-1, 1], [1, 1]]
    yaws = rng.uniform(-GATE_TURN, GATE_TURN, 2)
    gates = [Placed(*gate) for gate in zip(things, places, yaws, strict=True)]
    partitions = [[_partition(gate, side, plan.half, rng) for side in (-1, 1)] for gate in gates]
    landings = [
        Placed(block(*LANDING, 0), gate.to_world(side * beyond), gate.yaw)
        for gate in gates
        for beyond in [(gate.thing.length + LANDING[0]) / 2 + 2 * CELL]
        for side in (-1, 1)
    ]
    stands = [
        Placed(block(2 * STANDING_ROOM, 2 * STANDING_ROOM, 0), xy, 0.0) for xy in (start, goal)
    ]
    along = [
        math.cos(p.yaw - g.yaw) for g, pair in zip(gates, partitions, strict=True) for p in pair
    ]
    if math.dist(start, goal) < LEAST_DISTANCE or np.abs(along).max() > math.sin(PARTITION_TURN):
        return None
    first, second = (
        plan.under(gate, *sides) for gate, sides in zip(gates, partitions, strict=True)
    )
    taken, kept_free = plan.walls | first | second, plan.under(*landings, *stands)
    if (first & second).any() or (taken & kept_free).any():
        return None
    stops = np.reshape([start, *(landing.at for landing in landings), goal], (3, 2, 2))
    if (plan.under(*gates) & plan.walls).any() or not plan.joins(taken, stops):
        return None

    others = [*partitions[0], *partitions[1], *_walls(plan.half)]
    furniture = [kind(rng, rng.uniform(*FURNITURE_WIDTH)) for kind in loose]
    for thing in sorted(furniture, key=lambda thing: -thing.length * thing.width):
        for _ in range(TRIES):
            placed = Placed(thing, rng.uniform(-plan.half, plan.half), rng.uniform(0, math.tau))
            cells = plan.under(placed)
            if not (cells & (taken | kept_free)).any() and plan.joins(taken | cells, stops):
                taken, others = taken | cells, [*others, placed]
                break
        else:
            return None
    return Room(np.r_[start, rng.uniform(-math.pi, math.pi)], goal, gates, others)


def _partition(gate: Placed, side: int, half: Array, rng: np.random.Generator) -> Placed:
    """From the middle of one of the gate's sides into a long wall."""
    begin = gate.to_world(0, side * (gate.thing.width + PARTITION) / 2)
    end = np.array([begin[0] + rng.uniform(-0.4, 0.4), side * (half[1] + WALL_THICKNESS / 2)])
    return _between(begin, end, PARTITION, rng.uniform(*TOO_HIGH))


def _walls(half: Array) -> list[Placed]:
    corners = (half + WALL_THICKNESS / 2) * [[1, 1], [-1, 1], [-1, -1], [1, -1], [1, 1]]
    return [_between(*ends, WALL_THICKNESS, WALL_HEIGHT) for ends in pairwise(corners)]


def _between(begin: Array, end: Array, thickness: float, height: float) -> Placed:
    dx, dy = end - begin
    return Placed(
        block(math.hypot(dx, dy), thickness, height), (begin + end) / 2, math.atan2(dy, dx)
    )
