"""The format of a skill's YAML file."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from lbf_common.files import Section
from lbf_skills.keyframes import Interpolation, Keyframes
from lbf_skills.poses import Pose, Poses, load_poses

MAX_PIECES = 64  # of one obstacle
MAX_TIED_RANGE = 0.3  # m; about the reach of a limb


def rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the smaller number first")
    return span


Span = Annotated[tuple[float, float], AfterValidator(rising)]
JointGroup = Literal["waist", "leg", "arm"]


class Speeds(Section):
    """The commands that a gait is trained on, and that it is held to."""

    forward: Span  # m/s
    sideways: float = Field(ge=0)  # m/s either way
    turn: float = Field(ge=0)  # rad/s either way

    @property
    def bounds(self) -> tuple[list[float], list[float]]:
        low, high = self.forward
        return [low, -self.sideways, -self.turn], [high, self.sideways, self.turn]


class Ground(Section):
    """What a gait travels over, under and between. The defaults suit any upright gait."""

    edge: float = Field(default=0.005, ge=0)  # m; the highest step, up or down
    askew_deg: float = Field(default=90.0, gt=0, le=90)  # off square, at most, as it meets an edge
    slope_deg: float = Field(default=2.0, ge=0, lt=60)
    clearance: float = Field(default=0.62, gt=0)  # m; the lowest ceiling
    width: float = Field(default=0.36, gt=0)  # m; the narrowest gap


class Gait(Section):
    speeds: Speeds
    ground: Ground = Ground()
    cruise: float = Field(gt=0)  # m/s that the planner asks for
    gaze: tuple[float, float]  # rad: neck yaw and pitch that show the way ahead
    gaze_overhead: tuple[float, float] | None = None  # and that show what it is under
    stop_distance: float | None = Field(None, gt=0)  # unused; older files have it


class Entry(Section):
    """Where the torso must be, relative to an obstacle's edge, for the skill to begin."""

    edge: Literal["near", "far"]
    backwards: bool = False  # with its back to the edge
    distance: Span  # m before the edge; negative is past it
    offset: float | None = Field(None, gt=0)  # m either side of its middle; anywhere if left out
    angle_deg: float | None = Field(None, gt=0)  # either side of square
    height: Span | None = None  # m; the obstacles that the skill is fit for
    length: Span | None = None  # m from their near edge to their far one
    gaze: tuple[float, float] | None = None  # rad: neck yaw and pitch that show the edge from here

    @property
    def on_top(self) -> bool:
        return self.edge == "far" and self.distance[0] > 0


class Block(Section):
    """From where to where a box reaches, in metres: across the obstacle, to the left, and up."""

    x: Span
    y: Span
    z: Span


class Terrain(Section):
    """The obstacle that the skill trains beside. `entry` says where it stands and how high."""

    type: str
    height: float = Field(gt=0)  # m; the one that the keyframes were made for
    length: float | None = Field(None, gt=0)  # m, likewise; the type's usual one if left out
    # A new type is given its shape by one of these, in any one skill of the folder.
    boxes: list[Block] = Field([], max_length=MAX_PIECES)
    mesh: str = ""  # a file beside the skill's
    scale: float = Field(1.0, gt=0)  # metres in a unit of the mesh
    up: Literal["y", "z"] | None = None  # the mesh's upward axis; z if left out

    @property
    def has_shape(self) -> bool:
        return bool(self.boxes or self.mesh)

    @model_validator(mode="after")
    def _one_shape(self) -> "Terrain":
        if self.boxes and (self.mesh or self.scale != 1 or self.up):
            raise ValueError("give either `boxes`, or `mesh` with its `scale` and `up`")
        if any(low == high for box in self.boxes for low, high in (box.x, box.y, box.z)):
            raise ValueError("a box has no thickness")
        if self.boxes and min(box.z[0] for box in self.boxes) != 0:
            raise ValueError("the obstacle stands on the floor, so its lowest box begins at z 0")
        return self


class Turn(Section):
    """A motion made of a gait's own cycle, repeated while it turns on the spot."""

    gait: str
    angle_deg: float = Field(ge=-360, le=360)  # to the left
    cycles: int = Field(ge=2, le=100)
    pivot: float = Field(0.0, ge=-0.2, le=0.2)  # m ahead of the torso


class Training(Section):
    steps: int = Field(default=4_000_000, gt=0)
    polish: int = Field(default=0, ge=0)  # of those, the last, on the bridge's slower physics
    repair: Literal["search", "feedforward"] = "search"  # how a one-shot motion meets physics
    residual: list[JointGroup] = ["waist", "leg", "arm"]  # joints it corrects
    rewards: dict[str, float] = {}  # weights, where they differ from the defaults
    randomise: bool = True  # false only to measure what randomisation is worth
    set: dict[str, Any] = {}  # any other field of the task's config, as `lbf train --set` takes it


class Skill(Section):
    version: Literal[1]
    kind: Literal["gait", "transition", "terrain", "recovery", "manual"]  # manual: only if asked
    start: str
    end: str
    gait: Gait | None = None
    entry: Entry | None = None
    terrain: Terrain | None = None
    poses: dict[str, Pose] = {}  # new ones, for any skill of the folder
    then: str | None = None  # a skill that always follows
    reliability: float = Field(default=1.0, gt=0, le=1)  # share of its trials that it passes
    training: Training = Training()
    interpolation: Interpolation = "smooth"
    turn: Turn | None = None
    keyframes: Keyframes = []  # for a gait, one cycle on the spot, beginning and ending at rest

    @property
    def known_poses(self) -> Poses:
        return load_poses().adding(self.poses)

    @property
    def head_force(self) -> float:
        """N that the terrain may put on the head. A fallen robot's head is already on the floor."""
        return 30.0 if self.kind == "recovery" else 0.0

    @property
    def tied(self) -> bool:
        """Its motion changes with the obstacle."""
        return any(keyframe.ties for keyframe in self.keyframes)

    @model_validator(mode="before")
    @classmethod
    def _without_until(cls, data: Any) -> Any:
        """A stair gait used to run `until` it felt the end. The planner's map now says where."""
        gait = data.get("gait") if isinstance(data, dict) else None
        if not (isinstance(gait, dict) and gait.get("until")):
            return data
        gait = {k: v for k, v in gait.items() if k != "until"}
        entry = Entry.model_validate(data["entry"]) if data.get("entry") else None
        if entry and entry.height:
            gait.setdefault("ground", {"edge": entry.height[1], "askew_deg": entry.angle_deg or 1})
        kept = {key: v for key, v in data.items() if key not in ("entry", "terrain", "then")}
        return kept | {"kind": "gait" if entry else "manual", "gait": gait}

    @model_validator(mode="after")
    def _consistent(self) -> "Skill":
        if bool(self.keyframes) == bool(self.turn):
            raise ValueError("give either `keyframes` or `turn`")
        if self.kind != "manual" and bool(self.gait) != (self.kind == "gait"):
            raise ValueError("a `gait` section goes with `kind: gait` or `manual`")
        if self.gait and self.start != self.end:
            raise ValueError("a gait must start and end in the same pose")
        if self.terrain and not self.entry:
            raise ValueError("`terrain` needs an `entry`, which says where it stands")
        if self.terrain and self.gait:
            raise ValueError("a gait has a `ground`, and no `terrain`")
        if self.tied and (self.gait or not self.terrain):
            raise ValueError("`ties` are for a one-shot skill with a `terrain`")
        for measure in (measure for keyframe in self.keyframes for measure in keyframe.ties):
            if not (span := getattr(self.entry, measure)) or span[1] - span[0] > MAX_TIED_RANGE:
                raise ValueError(
                    f"ties: give `entry.{measure}` a range of at most {MAX_TIED_RANGE} m"
                )
        return self
