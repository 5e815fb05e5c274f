"""Courses: the file format, the built-in ones, and where a seed puts each obstacle."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section, read_yaml, validate
from lbf_sim.shapes import shape_of
from lbf_sim.terrain import MAX_STEPS, SIZES, TYPES, Obstacle
from lbf_skills.skill import Terrain

MAX_OBSTACLES = 100
DEFAULT_GAP = 0.7  # m
SHIFT, TURN = 0.05, math.radians(8)  # either way, for what a file leaves open
START = (-0.12, 0.0, 0.0)  # x, y, heading: the toes are behind the line that gaps count from
START_SPREAD = (0.03, 0.03, math.radians(5))

# m. Wider than any skill can manage, so that a course can also test that the robot stops.
HEIGHTS = {
    "chair": (0.1, 0.9),
    "wall": (0.01, 0.6),
    "platform": (0.01, 0.6),
    "stairs": (0.01, 0.2),
    "drop": (0.05, 1.0),
}
OWN_HEIGHT = (0.005, 1.0)
DISTANCES = {"gap": (0.0, 3.0), "offset": (-0.9, 0.9)}


class Item(Section):
    """One obstacle as a file gives it."""

    type: str
    height: float | None = None
    gap: float | None = None
    offset: float | None = None
    yaw_deg: float | None = Field(None, ge=-45, le=45)
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)

    @field_validator("type")
    @classmethod
    def _known(cls, name: str, info: ValidationInfo) -> str:
        if name not in (types := [*TYPES, *(info.context or ())]):
            raise ValueError(unknown_name("type", name, types))
        return name

    @field_validator("height", "gap", "offset", mode="before")
    @classmethod
    def _metres(cls, value: Any, info: ValidationInfo) -> Any:
        if value is None or "type" not in info.data:
            return value
        low, high = DISTANCES.get(str(info.field_name), HEIGHTS.get(info.data["type"], OWN_HEIGHT))
        try:
            metres = float(value)
        except (TypeError, ValueError, OverflowError):
            problem = f"{value!r:.60} is not a number; write metres with no unit, such as {high}"
            raise ValueError(problem) from None
        if not low <= metres <= high:
            problem = f"{metres:g} is outside {low:g} to {high:g} metres"
            if low <= metres / 100 <= high and abs(metres) >= 1:
                problem += f"; if that is centimetres, write {metres / 100:g}"
            raise ValueError(problem)
        return metres

    @field_validator("steps")
    @classmethod
    def _on_stairs(cls, steps: int | None, info: ValidationInfo) -> int | None:
        if steps is not None and info.data.get("type") != "stairs":
            raise ValueError("only stairs have steps; remove it")
        return steps


class Course(Section):
    version: Literal[1] = 1
    obstacles: list[Item]

    @field_validator("obstacles", mode="before")
    @classmethod
    def _counted(cls, items: Any) -> Any:
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise ValueError("expected a list with lines such as `- {type: chair}`")
        if not 1 <= len(items) <= MAX_OBSTACLES:
            raise ValueError(f"a course has 1 to {MAX_OBSTACLES} obstacles, not {len(items)}")
        if any(item.get("type") == "drop" for item in items[:-1]):
            raise ValueError("a drop ends a course; put it last")
        return items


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


def load_course(text: str, own: Mapping[str, Terrain] = {}) -> Course:
    """A name, several with commas between, or the path of a file. `own` are a user's types."""
    known = {name: _in_order(name) for name in own} | BUILT_IN
    names = [name.strip() for name in text.split(",")]
    unknown = [name for name in names if name not in known]
    if not unknown:
        items = [item for name in names for item in known[name]]
        return validate({"obstacles": items}, Course, "course", own)
    path = Path(text).expanduser()
    if path.suffix or "/" in text or path.is_file():
        return read_yaml(path, Course, own)
    raise InputError(f"{unknown_name('course', unknown[0], known)}, or a YAML file")


def draw_start(rng: np.random.Generator) -> tuple[float, float, float]:
    """The robot's x, y and heading."""
    x, y, heading = (START + rng.uniform(-1, 1, 3) * START_SPREAD).tolist()
    return x, y, heading


def lay_out(
    course: Course, rng: np.random.Generator, own: Mapping[str, Terrain] = {}
) -> list[Obstacle]:
    """Set the obstacles along the x axis, which is the course's centre line."""
    placed: list[Obstacle] = []
    for item in course.obstacles:
        # Always drawn, so that fixing one field of a file moves nothing else.
        slack, y, yaw = (rng.uniform(-1, 1, 3) * (SHIFT, SHIFT, TURN)).tolist()
        if placed and item.gap == 0:  # continue the row
            y, yaw = float(placed[-1].to_world((placed[-1].length, 0))[1]), placed[-1].yaw
        shape = shape_of(own[item.type]) if item.type in own else None
        obstacle = Obstacle(
            type=item.type,
            x=0.0,
            y=y if item.offset is None else item.offset,
            yaw=yaw if item.yaw_deg is None else math.radians(item.yaw_deg),
            height=item.height or (shape.size if shape else SIZES[item.type]).height,
            steps=item.steps or Obstacle.steps,
            shape=shape,
        )
        at_start_line = -float(obstacle.corners()[:, 0].min())
        touching = max([at_start_line, *(_clear_of(earlier, obstacle) for earlier in placed)])
        gap = DEFAULT_GAP + slack if item.gap is None else item.gap
        placed.append(replace(obstacle, x=touching + gap))
    return placed


def _clear_of(earlier: Obstacle, later: Obstacle) -> float:
    """How far `later` must slide along x for the far or the near edge to part the two."""
    past_far_edge = earlier.length - earlier.to_local(later.corners())[:, 0].min()
    past_near_edge = later.to_local(earlier.corners())[:, 0].max()
    return float(min(past_far_edge / math.cos(earlier.yaw), past_near_edge / math.cos(later.yaw)))
