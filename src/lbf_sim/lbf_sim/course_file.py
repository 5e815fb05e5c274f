"""The file format of courses and rooms."""

from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from lbf_common.errors import unknown_name
from lbf_common.files import Section
from lbf_sim.terrain import CHAIR_LEG, MAX_STEPS, SHAPES, TYPES, Obstacle

MAX_OBSTACLES = 2000
MAX_YAW_IN_LINE = 45  # degrees

# m. Wider than any skill can manage, so that a course can also test that the robot stops.
HEIGHTS = {
    "chair": (0.1, 0.9),
    "wall": (0.01, 0.6),
    "platform": (0.01, 0.6),
    "stairs": (0.01, 0.2),
    "drop": (0.05, 1.0),
}
OWN_HEIGHT, SHAPE_HEIGHT = (0.005, 1.0), (0.001, 3.0)
RANGES = {
    "gap": (0.0, 3.0),
    "offset": (-0.9, 0.9),
    "length": (0.001, 50.0),
    "width": (0.001, 50.0),
    "radius": (0.001, 5.0),
    "tread": (0.02, 3.0),
    "bottom": (0.0, 3.0),
}
REACH = (-100.0, 100.0)  # of each coordinate of `at`

SHAPE_TYPES = (*SHAPES, "mesh")
# The keys that only some types take, with those types, and how an error names them.
ONLY = {
    "steps": (["stairs"], "stairs have"),
    "tread": (["stairs"], "stairs have a"),
    "radius": (["cylinder"], "a cylinder has a"),
    "bottom": (SHAPE_TYPES, "a box, cylinder, ramp or mesh has a"),
    "file": (["mesh"], "a mesh has a"),
    "scale": (["mesh"], "a mesh has a"),
    "up": (["mesh"], "a mesh has"),
}


def _metres(value: Any, low: float, high: float) -> float:
    try:
        metres = float(value)
    except (TypeError, ValueError, OverflowError):
        problem = f"{value!r:.60} is not a number; write metres with no unit, such as {high:g}"
        raise ValueError(problem) from None
    if not low <= metres <= high:
        problem = f"{metres:g} is outside {low:g} to {high:g} metres"
        if low <= metres / 100 <= high and abs(metres) >= 1:
            problem += f"; if that is centimetres, write {metres / 100:g}"
        raise ValueError(problem)
    return metres


class _Placed(Section):
    @field_validator("at", mode="before", check_fields=False)
    @classmethod
    def _point(cls, point: Any) -> Any:
        if point is None:
            return None
        if not isinstance(point, list | tuple) or len(point) != 2:
            raise ValueError(f"expected x and y in metres, such as [2, -0.5], not {point!r:.60}")
        return [_metres(value, *REACH) for value in point]


class StartPose(_Placed):
    at: tuple[float, float]
    yaw_deg: float = Field(0.0, ge=-360, le=360)


class Goal(_Placed):
    at: tuple[float, float]
    radius: float = Field(0.25, ge=0.02, le=5)  # m


class Item(_Placed):
    """One obstacle as a file gives it. The context names a user's types, which come first."""

    type: str
    at: tuple[float, float] | None = None
    gap: float | None = None
    offset: float | None = None
    yaw_deg: float | None = Field(None, ge=-360, le=360)
    height: float | None = None
    length: float | None = None
    width: float | None = None
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    tread: float | None = None
    radius: float | None = None
    bottom: float | None = None
    file: str | None = None
    scale: float | None = Field(None, gt=0)
    up: Literal["y", "z"] | None = None

    @field_validator("type")
    @classmethod
    def _known(cls, name: str, info: ValidationInfo) -> str:
        if name not in (types := [*TYPES, *SHAPE_TYPES, *(info.context or ())]):
            raise ValueError(unknown_name("type", name, dict.fromkeys(types)))
        return name

    @field_validator("height", *RANGES, mode="before")
    @classmethod
    def _in_range(cls, value: Any, info: ValidationInfo) -> Any:
        if value is None or not (kind := info.data.get("type")):
            return value
        other = OWN_HEIGHT if kind in (info.context or ()) else SHAPE_HEIGHT
        return _metres(value, *RANGES.get(str(info.field_name), HEIGHTS.get(kind, other)))

    @model_validator(mode="after")
    def _suits_its_type(self, info: ValidationInfo) -> "Item":
        kind = "" if self.type in SHAPE_TYPES and self.type in (info.context or ()) else self.type
        for key, (types, owners) in ONLY.items():
            if getattr(self, key) is not None and kind not in types:
                raise ValueError(f"only {owners} {key}; remove it")
        if self.radius and (self.length or self.width):
            raise ValueError("give a cylinder either `radius`, or `length` and `width`")
        needed = ["length", "width", "height"] if kind in SHAPES else ["file"] * (kind == "mesh")
        if kind == "cylinder" and not (self.length or self.width):
            needed = ["radius", "height"]
        if missing := [key for key in needed if not getattr(self, key)]:
            raise ValueError(f"a {kind} needs {' and '.join(f'`{key}`' for key in missing)}")
        return self

    @model_validator(mode="after")
    def _can_be_built(self) -> "Item":
        if self.at and (self.gap is not None or self.offset is not None):
            raise ValueError("give either `at`, or `gap` and `offset`")
        if not self.at and abs(self.yaw_deg or 0) > MAX_YAW_IN_LINE:
            raise ValueError(f"yaw_deg is within ±{MAX_YAW_IN_LINE} in line; or place it by `at`")
        if self.bottom and self.height and self.bottom >= self.height:
            raise ValueError("`height` is that of the top, so it must be more than `bottom`")
        if self.type == "chair" and min(self.length or 1, self.width or 1) <= 2 * CHAIR_LEG:
            raise ValueError(f"a chair's length and width exceed its legs' {2 * CHAIR_LEG:g} m")
        flights = 2 * ((self.steps or Obstacle.steps) - 1) * (self.tread or 0)
        if self.length and self.length <= flights:
            raise ValueError(f"`length` must exceed the {flights:g} m of treads up and down")
        return self


class Course(Section):
    version: Literal[1] = 1
    start: StartPose | None = None
    goal: Goal | None = None
    obstacles: list[Item]

    @field_validator("obstacles", mode="before")
    @classmethod
    def _counted(cls, items: Any, info: ValidationInfo) -> Any:
        if items is None and info.data.get("goal"):
            return []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            raise ValueError("expected a list with lines such as `- {type: chair}`")
        if len(items) > MAX_OBSTACLES:
            raise ValueError(f"a file holds up to {MAX_OBSTACLES:,} obstacles, not {len(items):,}")
        if not items and not info.data.get("goal"):
            raise ValueError("with no `goal`, a course needs an obstacle, not 0")
        if any(item.get("type") == "drop" for item in items[:-1]):
            raise ValueError("a drop ends a course; put it last")
        return items
