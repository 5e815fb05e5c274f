"""Courses and rooms: the built-in ones, reading one, and where a seed puts each obstacle."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import read_yaml, validate
from lbf_sim.corridor import CORRIDOR, draw_corridor
from lbf_sim.course_file import Course, Goal, Item, StartPose
from lbf_sim.shapes import mesh_shape, shape_of
from lbf_sim.terrain import SIZES, TYPES, Dimensions, Obstacle, Shape
from lbf_skills.sensed import turn
from lbf_skills.skill import Terrain

ROOM = "room"
MAX_SOLIDS = 20_000  # in all; a mesh is cut into as many as 64
DEFAULT_GAP = 0.7  # m
SHIFT, TURN = 0.05, math.radians(8)  # either way, for what a file leaves open
START = (-0.12, 0.0, 0.0)  # x, y, heading: the toes are behind the line that gaps count from
START_SPREAD = (0.03, 0.03, math.radians(5))
# m, for the built-in courses. The heights of the wall and the platform span the paper's Figure 7.
DRAWN_SIZES = {
    "chair": {"height": (0.35, 0.5), "length": (0.45, 0.75), "width": (0.48, 0.65)},
    "wall": {"height": (0.09, 0.14), "length": (0.03, 0.06), "width": (0.55, 0.8)},
    "platform": {"height": (0.085, 0.13), "length": (0.55, 0.9), "width": (0.6, 0.8)},
    "stairs": {"height": (0.03, 0.05), "tread": (0.13, 0.18), "width": (0.6, 0.8)},
}


def _in_order(*types: str) -> list[dict[str, Any]]:
    return [{"type": name} for name in types]


# The five orders are those of the paper's section IV-E.
BUILT_IN = {
    **{name: _in_order(name) for name in TYPES},
    "paper1": _in_order("chair", "wall", "platform", "stairs"),
    "paper2": _in_order("stairs", "wall", "platform", "chair"),
    "paper3": _in_order("wall", "stairs", "chair", "platform"),
    "paper4": _in_order("platform", "chair", "stairs", "wall"),
    "paper5": [*_in_order("stairs", "platform", "wall", "chair"), {"type": "chair", "gap": 0}],
}


def load_course(
    text: str, own: Mapping[str, Terrain] = {}, start: str = "", goal: str = "", seed: int = 0
) -> Course:
    """A name, several with commas between, or the path of a file. `own` are a user's types.

    `start` (X,Y,YAW_DEG) and `goal` (X,Y) replace the course's own. `seed` draws those that vary.
    """
    if text.strip() == ROOM and ROOM not in own:
        from lbf_sim.random_room import draw_room  # SciPy is slow to import

        course = validate(draw_room(seed).as_file(), Course, ROOM, own)
    elif text.strip().partition(":")[0] == CORRIDOR and text.strip() not in own:
        course = validate(draw_corridor(text.strip(), seed), Course, CORRIDOR, own)
    else:
        course = _read(text, own, seed)
    if start:
        x, y, yaw = _numbers(start, "start", "X,Y,YAW_DEG", "0.5,-1,90")
        pose = validate({"at": [x, y], "yaw_deg": yaw}, StartPose, "start")
        course = course.model_copy(update={"start": pose})
    if goal:
        kept = course.goal.model_dump() if course.goal else {}
        place = validate(kept | {"at": _numbers(goal, "goal", "X,Y", "3,-1.5")}, Goal, "goal")
        course = course.model_copy(update={"goal": place})
    return course


def _read(text: str, own: Mapping[str, Terrain], seed: int) -> Course:
    known = {name: _in_order(name) for name in own} | BUILT_IN
    names = [name.strip() for name in text.split(",")]
    unknown = [name for name in names if name not in known]
    if not unknown:
        items = _sized([item for name in names for item in known[name]], seed)
        return validate({"obstacles": items}, Course, "course", own)
    if unknown[0].partition(":")[0] in (ROOM, CORRIDOR):
        raise InputError(f"course: {unknown[0]} cannot be listed with others")
    path = Path(text).expanduser()
    if not (path.suffix or "/" in text or path.is_file()):
        problem = unknown_name("course", unknown[0], [*known, ROOM, CORRIDOR])
        raise InputError(f"{problem}, or a YAML file")
    course = read_yaml(path, Course, own)
    beside = [
        item.model_copy(update={"file": str(path.parent / Path(item.file).expanduser())})
        if item.file
        else item
        for item in course.obstacles
    ]
    return course.model_copy(update={"obstacles": beside})


def _sized(items: list[dict[str, Any]], seed: int) -> list[dict[str, Any]]:
    """One that touches the one before it is its twin."""
    rng, sizes, sized = np.random.default_rng(seed), dict[str, float](), []
    for item in items:
        if item.get("gap") != 0:
            sizes = {key: rng.uniform(*r) for key, r in DRAWN_SIZES.get(item["type"], {}).items()}
        sized.append(sizes | item)
    return sized


def _numbers(text: str, name: str, form: str, example: str) -> list[float]:
    try:
        if text.count(",") == form.count(","):
            return [float(part) for part in text.split(",")]
    except ValueError:
        pass
    raise InputError(f"{name}: write {form}, such as {example}, not {text!r:.60}")


def draw_start(rng: np.random.Generator) -> tuple[float, float, float]:
    """The robot's x, y and heading."""
    x, y, heading = (START + rng.uniform(-1, 1, 3) * START_SPREAD).tolist()
    return x, y, heading


def lay_out(
    course: Course, rng: np.random.Generator, own: Mapping[str, Terrain] = {}
) -> list[Obstacle]:
    """In the file's order. Those with no `at` stand in line along the x axis."""
    placed: list[Obstacle] = []
    line, solids = _Line(len(course.obstacles)), 0
    own_shape = cache(lambda name: shape_of(own[name]) if name in own else None)
    from_file = cache(_mesh)
    for item in course.obstacles:
        # Always drawn, so that fixing one field of a file moves nothing else.
        slack, y, yaw = (rng.uniform(-1, 1, 3) * (SHIFT, SHIFT, TURN)).tolist()
        shape = own_shape(item.type)
        if item.file:
            shape = from_file(item.file, item.scale or 1.0, item.up, item.height)
        if (solids := solids + (len(shape.boxes) if shape else 0)) > MAX_SOLIDS:
            raise InputError(f"the meshes make more than {MAX_SOLIDS:,} convex pieces; use fewer")
        obstacle = _built(item, shape)
        if item.at:
            placed.append(obstacle.centred_at(*item.at))
            continue
        if line.last and item.gap == 0:  # continue the row
            y, yaw = float(line.last.to_world((line.last.length, 0))[1]), line.last.yaw
        y = y if item.offset is None else item.offset
        obstacle = replace(obstacle, y=y, yaw=yaw if item.yaw_deg is None else obstacle.yaw)
        placed.append(line.add(obstacle, DEFAULT_GAP + slack if item.gap is None else item.gap))
    return placed


def _mesh(file: str, scale: float, up: str | None, height: float | None) -> Shape:
    """Measured to its top, since in a course `height` stretches a mesh."""
    size, boxes = mesh_shape(Path(file), scale, up, height)
    return Shape(size._replace(height=max(b.centre[2] + b.half_size[2] for b in boxes)), boxes)


def _built(item: Item, shape: Shape | None) -> Obstacle:
    """At the origin."""
    diameter, bottom = item.radius and 2 * item.radius, item.bottom or 0.0
    return Obstacle(
        type=item.type,
        x=0.0,
        y=0.0,
        yaw=math.radians(item.yaw_deg or 0),
        height=item.height or bottom + (shape.size if shape else SIZES[item.type]).height,
        steps=item.steps or Obstacle.steps,
        shape=shape,
        dimensions=Dimensions(diameter or item.length, diameter or item.width, item.tread, bottom),
        in_line=not item.at,
    )


class _Line:
    """Obstacles along the x axis, each clear of all before it."""

    def __init__(self, most: int) -> None:
        self.last: Obstacle | None = None
        self._count = 0
        self._corners: Array = np.empty((most, 4, 2))
        self._yaws: Array = np.empty(most)

    def add(self, new: Obstacle, gap: float) -> Obstacle:
        corners, yaws = self._corners[: self._count], self._yaws[: self._count, None]
        # How far it must slide along x for the other's far edge, or its own near one, to part them.
        past_far_edge = -turn(new.corners() - corners[:, 1:2], -yaws)[..., 0] / np.cos(yaws)
        past_near_edge = new.to_local(corners)[..., 0] / math.cos(new.yaw)
        slides = np.minimum(past_far_edge.max(axis=1), past_near_edge.max(axis=1))
        at_start_line = -new.corners()[:, 0].min()
        self.last = replace(new, x=float(slides.max(initial=at_start_line)) + gap)
        self._corners[self._count], self._yaws[self._count] = self.last.corners(), new.yaw
        self._count += 1
        return self.last
