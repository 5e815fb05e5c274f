"""Obstacles, each a few boxes on a flat floor: the paper's four, a drop, and users' own."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lbf_common.arrays import Array

if TYPE_CHECKING:
    import mujoco

Triple = tuple[float, float, float]

CHAIR_OPENING = 0.41  # m clear between the legs
CHAIR_LEG = 0.035  # m, square
SEAT_THICKNESS = 0.025  # m
MAX_STEPS = 6
DECK_MARGIN = 2.0  # m that the ground before a drop reaches past the start, and to each side
SPARE = 0.002  # m, cubed


class Size(NamedTuple):
    """Metres. For stairs, `length` is one tread and `height` one riser."""

    length: float
    width: float
    height: float


SIZES = {
    "chair": Size(0.60, CHAIR_OPENING + 2 * CHAIR_LEG, 0.40),
    "wall": Size(0.039, 0.606, 0.12),
    "platform": Size(0.62, 0.64, 0.11),
    "stairs": Size(0.145, 0.61, 0.04),
    "drop": Size(0.01, 0.6, 0.2),
}
TYPES = tuple(SIZES)


@dataclass(frozen=True)
class Box:
    centre: Triple
    half_size: Triple
    yaw: float = 0.0
    hull: tuple[Triple, ...] = ()  # a convex piece in the box's place; ±1 reaches the box's faces

    @property
    def quat(self) -> tuple[float, float, float, float]:
        """The yaw as w, x, y, z."""
        return (math.cos(self.yaw / 2), 0.0, 0.0, math.sin(self.yaw / 2))

    def lowered(self, by: float) -> "Box":
        x, y, z = self.centre
        return replace(self, centre=(x, y, z - by))


class Shape(NamedTuple):
    """A user's type of obstacle. Other heights than that in `size` stretch it upwards."""

    size: Size
    boxes: tuple[Box, ...]  # with the near edge at x 0, and the middle at y 0


@dataclass(frozen=True)
class Obstacle:
    """(x, y) is the middle of the near edge, and `yaw` the direction that crosses it."""

    type: str
    x: float
    y: float
    yaw: float
    height: float  # m: the clearance under a chair, one riser of stairs, otherwise the top
    steps: int = 4  # risers up to the crest of stairs; as many lead down again
    shape: Shape | None = None

    @property
    def _size(self) -> Size:
        return self.shape.size if self.shape else SIZES[self.type]

    @property
    def length(self) -> float:
        return self._size.length * (2 * self.steps - 1 if self.type == "stairs" else 1)

    @property
    def width(self) -> float:
        return self._size.width

    def to_local(self, xy: Sequence[float] | Array) -> Array:
        """Points (..., 2) of the world as distance past the near edge, and left of the axis."""
        return np.asarray(np.subtract(xy, (self.x, self.y)) @ self._axes)

    def to_world(self, local: Sequence[float] | Array) -> Array:
        return np.asarray(np.asarray(local) @ self._axes.T + (self.x, self.y))

    def corners(self) -> Array:
        """The outline on the floor, (4, 2)."""
        return self.to_world(
            np.array([[0, -0.5], [1, -0.5], [1, 0.5], [0, 0.5]]) * (self.length, self.width)
        )

    def boxes(self) -> list[Box]:
        """Equally many for any size of a type, so that a compiled model can be resized."""
        if self.shape:
            stretch = np.array([1, 1, self.height / self.shape.size.height])
            return [
                replace(self._box(stretch * b.centre, 2 * stretch * b.half_size), hull=b.hull)
                for b in self.shape.boxes
            ]
        if self.type == "chair":
            return self._chair()
        if self.type == "drop":  # the whole course stands on this deck
            reach = math.hypot(self.x, self.y) + DECK_MARGIN
            return [self._box((-reach / 2, 0.0, -self.height / 2), (reach, 2 * reach, self.height))]
        if self.type == "stairs":
            return [self._layer(level) for level in range(MAX_STEPS)]
        return [self._slab(self.length, 0.0, self.height)]

    @property
    def _axes(self) -> Array:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin], [sin, cos]])

    def _box(self, centre: Triple | Array, size: Triple | Array) -> Box:
        x, y = self.to_world(centre[:2]).tolist()
        return Box((x, y, centre[2]), (size[0] / 2, size[1] / 2, size[2] / 2), self.yaw)

    def _slab(self, length: float, bottom: float, thickness: float) -> Box:
        centre = (self.length / 2, 0.0, bottom + thickness / 2)
        return self._box(centre, (length, self.width, thickness))

    def _chair(self) -> list[Box]:
        side = (CHAIR_OPENING + CHAIR_LEG) / 2
        legs = [
            self._box((along, left, self.height / 2), (CHAIR_LEG, CHAIR_LEG, self.height))
            for along in (CHAIR_LEG / 2, self.length - CHAIR_LEG / 2)
            for left in (side, -side)
        ]
        return [self._slab(self.length, self.height, SEAT_THICKNESS), *legs]

    def _layer(self, level: int) -> Box:
        tread = SIZES["stairs"].length
        if level >= self.steps:  # a spare, kept inside the lowest step
            return self._box((self.length / 2, 0.0, self.height / 2), (SPARE, SPARE, SPARE))
        return self._slab(self.length - 2 * level * tread, level * self.height, self.height)


def terrain_boxes(obstacles: Iterable[Obstacle]) -> list[Box]:
    return [box for obstacle in obstacles for box in obstacle.boxes()]


def floor_level(boxes: Sequence[Box]) -> float:
    """Zero, unless the boxes were lowered so that a motion could begin on top of them."""
    return min([0.0, *(box.centre[2] - box.half_size[2] for box in boxes)])


class Ground:
    """The height of the terrain, for several robots that each have their own."""

    def __init__(self, terrains: Sequence[Sequence[Box]]) -> None:
        rows = [[(*b.centre, *b.half_size, b.yaw) for b in boxes] for boxes in terrains]
        table = np.reshape(rows, (len(rows), 1, len(rows[0]), 7))
        self._x, self._y, z, self._along, self._across, up, yaw = np.moveaxis(table, -1, 0)
        self._cos, self._sin, self._tops = np.cos(yaw), np.sin(yaw), z + up
        self._floor = np.array([[floor_level(boxes)] for boxes in terrains])

    def below(self, xy: Array, ceiling: Array) -> Array:
        """(robots, n): the highest surface under each robot's `ceiling`, at xy (robots, n, 2)."""
        dx, dy = xy[..., :1] - self._x, xy[..., 1:] - self._y
        over = np.abs(dx * self._cos + dy * self._sin) < self._along
        over &= np.abs(dy * self._cos - dx * self._sin) < self._across
        over &= self._tops < ceiling[:, None, None]
        highest = np.where(over, self._tops, -np.inf).max(axis=2, initial=-np.inf)
        return np.asarray(np.maximum(highest, self._floor))


def add_terrain(spec: "mujoco.MjSpec", boxes: Sequence[Box]) -> list["mujoco.MjsGeom"]:
    """Add the geoms `floor`, `terrain_0`, `terrain_1`... to a model, and return them in order."""
    import mujoco  # not at the top: reading a course file should not wait for it

    kinds, add = mujoco.mjtGeom, spec.worldbody.add_geom
    floor = add(
        name="floor", type=kinds.mjGEOM_PLANE, size=(0, 0, 1), pos=(0, 0, floor_level(boxes))
    )
    geoms = [add(name=f"terrain_{i}", pos=box.centre, quat=box.quat) for i, box in enumerate(boxes)]
    for geom, box in zip(geoms, boxes, strict=True):
        if box.hull:
            spec.add_mesh(name=geom.name, uservert=np.multiply(box.hull, box.half_size).ravel())
            geom.type, geom.meshname = kinds.mjGEOM_MESH, geom.name
        else:
            geom.type, geom.size = kinds.mjGEOM_BOX, box.half_size
    return [floor, *geoms]
