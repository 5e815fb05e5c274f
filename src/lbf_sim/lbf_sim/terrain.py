"""Obstacles, each a few solids on a flat floor: the paper's four, a drop, shapes, users' own."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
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
UPRIGHT_FACE = 1e-6  # the upward part of a normal that counts as none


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
    round: bool = False  # an upright cylinder in the box's place, which is then square

    @property
    def quat(self) -> tuple[float, float, float, float]:
        """The yaw as w, x, y, z."""
        return (math.cos(self.yaw / 2), 0.0, 0.0, math.sin(self.yaw / 2))

    def lowered(self, by: float) -> "Box":
        x, y, z = self.centre
        return replace(self, centre=(x, y, z - by))


class Shape(NamedTuple):
    """An obstacle made of any solids. Other sizes than `size` stretch it."""

    size: Size
    boxes: tuple[Box, ...]  # with the near edge at x 0, and the middle at y 0


def _unit(hull: Iterable[Triple] = (), round: bool = False) -> Shape:
    return Shape(Size(1, 1, 1), (Box((0.5, 0, 0.5), (0.5, 0.5, 0.5), 0, tuple(hull), round),))


SHAPES = {
    "box": _unit(),
    "cylinder": _unit(round=True),
    "ramp": _unit((x, y, z) for x, z in ((-1, -1), (1, -1), (1, 1)) for y in (-1, 1)),
}
OVAL = _unit((math.cos(a), math.sin(a), z) for a in np.arange(48) * math.tau / 48 for z in (-1, 1))


@dataclass(frozen=True)
class Dimensions:
    """Metres, where they are not the type's own."""

    length: float | None = None  # the whole of it
    width: float | None = None
    tread: float | None = None  # of stairs. With `length` too, the crest takes what is left
    bottom: float = 0.0  # of a shape, above the floor


@dataclass(frozen=True)
class Obstacle:
    """(x, y) is the middle of the near edge, and `yaw` the direction that crosses it."""

    type: str
    x: float
    y: float
    yaw: float
    height: float  # m: the clearance under a chair, one riser of stairs, otherwise the top
    steps: int = 4  # risers up to the crest of stairs; as many lead down again
    shape: Shape | None = None  # of a mesh, or of a user's type
    dimensions: Dimensions = Dimensions()
    in_line: bool = True  # on a course's line, and so to be crossed

    @property
    def _shape(self) -> Shape | None:
        oval = self.type == "cylinder" and self.dimensions.length != self.dimensions.width
        return self.shape or (OVAL if oval else SHAPES.get(self.type))

    @property
    def _size(self) -> Size:
        return shape.size if (shape := self._shape) else SIZES[self.type]

    @property
    def length(self) -> float:
        usual = self.tread * (2 * self.steps - 1) if self.type == "stairs" else self._size.length
        return self.dimensions.length or usual

    @property
    def width(self) -> float:
        return self.dimensions.width or self._size.width

    @property
    def tread(self) -> float:
        length, tread = self.dimensions.length, self.dimensions.tread
        return tread or (length / (2 * self.steps - 1) if length else SIZES["stairs"].length)

    def centred_at(self, x: float, y: float) -> "Obstacle":
        """The same, with the middle of its footprint there."""
        back_x, back_y = (self._axes[:, 0] * self.length / 2).tolist()
        return replace(self, x=x - back_x, y=y - back_y)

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
        if shape := self._shape:
            bottom = self.dimensions.bottom
            stretch = np.divide((self.length, self.width, self.height - bottom), shape.size)
            return [
                replace(
                    self._box(stretch * b.centre + (0, 0, bottom), 2 * stretch * b.half_size),
                    hull=b.hull,
                    round=b.round,
                )
                for b in shape.boxes
            ]
        if self.type == "chair":
            return self._chair()
        if self.type == "drop":  # the whole course stands on this deck
            reach = math.hypot(self.x, self.y) + DECK_MARGIN
            end, width = self.dimensions.length or 0.0, self.dimensions.width or 2 * reach
            centre = ((end - reach) / 2, 0.0, -self.height / 2)
            return [self._box(centre, (reach + end, width, self.height))]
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
        side = (self.width - CHAIR_LEG) / 2
        legs = [
            self._box((along, left, self.height / 2), (CHAIR_LEG, CHAIR_LEG, self.height))
            for along in (CHAIR_LEG / 2, self.length - CHAIR_LEG / 2)
            for left in (side, -side)
        ]
        return [self._slab(self.length, self.height, SEAT_THICKNESS), *legs]

    def _layer(self, level: int) -> Box:
        if level >= self.steps:  # a spare, kept inside the lowest step
            return self._box((self.length / 2, 0.0, self.height / 2), (SPARE, SPARE, SPARE))
        return self._slab(self.length - 2 * level * self.tread, level * self.height, self.height)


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
        self._round = np.array([[box.round for box in boxes] for boxes in terrains], bool)
        # Each distinct hull's planes, repeated to one length; and each box's row there, or -1.
        hulls = list(dict.fromkeys(box.hull for boxes in terrains for box in boxes if box.hull))
        most = max((len(_planes(hull)) for hull in hulls), default=0)
        self._planes = np.array([np.resize(_planes(hull), (most, 4)) for hull in hulls])
        row_of = {(): -1} | {hull: row for row, hull in enumerate(hulls)}
        self._hull = np.array([[row_of[box.hull] for box in boxes] for boxes in terrains], int)
        self._up, self._shaped = up[:, 0], bool(hulls or self._round.any())

    def below(self, xy: Array, ceiling: Array) -> Array:
        """(robots, n): the highest surface under each robot's `ceiling`, at xy (robots, n, 2)."""
        tops = self.tops(xy)
        highest = tops.max(axis=2, initial=-np.inf, where=tops < ceiling[:, None, None])
        return np.asarray(np.maximum(highest, self._floor))

    def tops(self, xy: Array) -> Array:
        """(robots, n, boxes): the height of each box's top at xy, or -inf beside it."""
        dx, dy = xy[..., :1] - self._x, xy[..., 1:] - self._y
        u = (dx * self._cos + dy * self._sin) / self._along
        v = (dy * self._cos - dx * self._sin) / self._across
        over = (np.abs(u) < 1) & (np.abs(v) < 1)
        tops = np.where(over, self._tops, -np.inf)
        if self._shaped:
            robot, _, box = where = np.nonzero(over)
            tops[where] -= self._up[robot, box] * self._dip(robot, box, u[where], v[where])
        return tops

    def _dip(self, robot: Array, box: Array, u: Array, v: Array) -> Array:
        """How far under its box's top each solid's top is, or inf beside it; all in half sizes."""
        dip = np.where(self._round[robot, box] & (u * u + v * v > 1), np.inf, 0.0)
        if (hulled := self._hull[robot, box] >= 0).any():
            a, b, c, d = np.moveaxis(self._planes[self._hull[robot, box][hulled]], -1, 0)
            outside = a * u[hulled, None] + b * v[hulled, None] + d  # at z 0
            top = np.divide(-outside, c, out=np.ones_like(c), where=c > UPRIGHT_FACE).min(axis=1)
            missed = (outside + c * top[:, None]).max(axis=1) > UPRIGHT_FACE
            dip[hulled] = np.where(missed, np.inf, 1 - top)
        return dip


@cache
def _planes(hull: tuple[Triple, ...]) -> Array:
    """(faces, 4): a point p is inside where `planes @ [*p, 1]` is nowhere positive."""
    from scipy.spatial import ConvexHull  # as for mujoco below

    return np.unique(ConvexHull(hull).equations, axis=0)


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
        elif box.round:
            geom.type, geom.size = kinds.mjGEOM_CYLINDER, (*box.half_size[::2], 0)
        else:
            geom.type, geom.size = kinds.mjGEOM_BOX, box.half_size
    return [floor, *geoms]
