"""A skill is a YAML file of this format, with its trained policy beside it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section, read_yaml
from lbf_skills.keyframes import Interpolation, Keyframes, PoseName
from lbf_skills.landing import Landing

SHIPPED = Path(__file__).with_name("skills")


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] > span[1]:
        raise ValueError("give the smaller number first")
    return span


Span = Annotated[tuple[float, float], AfterValidator(_rising)]


class Speeds(Section):
    """The commands that a gait is trained on, and that it is held to."""

    forward: Span  # m/s
    sideways: float = Field(ge=0)  # m/s either way
    turn: float = Field(ge=0)  # rad/s either way

    @property
    def bounds(self) -> tuple[list[float], list[float]]:
        low, high = self.forward
        return [low, -self.sideways, -self.turn], [high, self.sideways, self.turn]


class Gait(Section):
    speeds: Speeds
    cruise: float = Field(gt=0)  # m/s that the planner asks for
    gaze: tuple[float, float]  # rad: neck yaw and pitch that show the way ahead
    gaze_overhead: tuple[float, float] | None = None  # and that show what it is under
    stop_distance: float | None = Field(None, gt=0)  # m from the torso to anything in the way
    until: Landing | None = None  # where a gait that crosses an obstacle ends


class Entry(Section):
    """Where the torso must be, relative to an obstacle's edge, for the skill to begin."""

    edge: Literal["near", "far"]
    backwards: bool = False  # with its back to the edge
    distance: Span  # m before the edge; negative is past it
    offset: float | None = Field(None, gt=0)  # m either side of its middle; anywhere if left out
    angle_deg: float | None = Field(None, gt=0)  # either side of square
    height: Span | None = None  # m; the obstacles that the skill is fit for
    gaze: tuple[float, float] | None = None  # rad: neck yaw and pitch that show the edge from here


class Terrain(Section):
    """The obstacle that the skill trains beside. `entry` says where it stands and how high."""

    type: str
    height: float = Field(gt=0)  # m; the one that the keyframes were made for


class Turn(Section):
    """A motion made of a gait's own cycle, repeated while it turns on the spot."""

    gait: str
    angle_deg: float = Field(ge=-360, le=360)  # to the left
    cycles: int = Field(ge=2, le=100)
    pivot: float = Field(0.0, ge=-0.2, le=0.2)  # m ahead of the torso


class Training(Section):
    steps: int = Field(default=4_000_000, gt=0)
    polish: int = Field(default=0, ge=0)  # of those, the last, on the bridge's slower physics
    residual: list[Literal["waist", "leg", "arm"]] = [
        "waist",
        "leg",
        "arm",
    ]  # joints it corrects
    rewards: dict[str, float] = {}  # weights, where they differ from the defaults
    randomise: bool = True  # false only to measure what randomisation is worth


class Skill(Section):
    version: Literal[1]
    kind: Literal["gait", "transition", "terrain", "recovery"]
    start: PoseName
    end: PoseName
    gait: Gait | None = None
    entry: Entry | None = None
    terrain: Terrain | None = None
    then: str | None = None  # a skill that always follows
    training: Training = Training()
    interpolation: Interpolation = "smooth"
    turn: Turn | None = None
    keyframes: Keyframes = []  # for a gait, one cycle on the spot, beginning and ending at rest

    @property
    def head_force(self) -> float:
        """N that the terrain may put on the head. A fallen robot's head is already on the floor."""
        return 30.0 if self.kind == "recovery" else 0.0

    @property
    def begins_midway(self) -> bool:
        """It takes over on an obstacle, wherever the skill before it stops."""
        return bool(self.terrain and not self.entry)

    @model_validator(mode="after")
    def _consistent(self) -> "Skill":
        if bool(self.keyframes) == bool(self.turn):
            raise ValueError("give either `keyframes` or `turn`")
        if (self.kind == "gait") != bool(self.gait and not self.gait.until):
            raise ValueError("a `gait` section with no `until` goes with `kind: gait`, and only so")
        if self.gait and not (self.terrain if self.gait.until else self.gait.stop_distance):
            raise ValueError("a gait needs a `stop_distance`, or else `until` and a `terrain`")
        if self.gait and self.start != self.end:
            raise ValueError("a gait must start and end in the same pose")
        if self.terrain and not (self.entry or self.gait):
            raise ValueError("`terrain` needs an `entry`, which says where it stands")
        return self


class Catalogue(dict[str, Skill]):
    """The skills of one folder, by name."""

    def __init__(self, folder: Path) -> None:
        super().__init__((p.stem, read_yaml(p, Skill)) for p in sorted(folder.glob("*.yaml")))
        self.folder = folder
        for name, skill in self.items():
            if skill.then and skill.then not in self:
                problem = unknown_name("skill", skill.then, self)
                raise InputError(f"{folder / name}.yaml: then: {problem}")
            if skill.turn:
                gaits = {other: s.keyframes for other, s in self.items() if s.gait}
                if skill.turn.gait not in gaits:
                    problem = unknown_name("gait", skill.turn.gait, gaits)
                    raise InputError(f"{folder / name}.yaml: turn: {problem}")
                self[name] = skill.model_copy(update={"keyframes": gaits[skill.turn.gait]})
            if skill.begins_midway and not any(self[other].entry for other in self.before(name)):
                raise InputError(
                    f"{folder / name}.yaml: give an `entry`, or follow a skill that has one"
                )

    def __missing__(self, name: str) -> Skill:
        raise InputError(unknown_name("skill", name, self))

    def policy_path(self, name: str) -> Path:
        return self.folder / f"{name}.onnx"

    def before(self, name: str) -> list[str]:
        """The skills that `name` always follows."""
        return [other for other, skill in self.items() if skill.then == name]

    def staged_by(self, name: str) -> str:
        """The skill whose `entry` says where the obstacle of this one stands."""
        earlier = (other for other in self.before(name) if self[other].entry)
        return next(earlier) if self[name].begins_midway else name

    def first_step(self, name: str, pose: str) -> str | None:
        """The skill itself; or for an obstacle ahead, the one from `pose` to its start."""
        skill = self[name]
        if skill.start == pose:
            return None if skill.begins_midway else name
        step = self.starting_in(pose, "transition")
        ahead = skill.kind == "terrain" and skill.entry and skill.entry.edge == "near"
        return step if step and ahead and self[step].end == skill.start else None

    def starting_in(self, pose: str, kind: str) -> str | None:
        """The skill of this kind that begins in `pose`, if there is one."""
        return next((n for n, s in self.items() if (s.start, s.kind) == (pose, kind)), None)


def load_catalogue(folder: Path | str | None = None) -> Catalogue:
    """The skills in `folder`, or else the shipped ones."""
    catalogue = Catalogue(Path(folder or SHIPPED))
    if not catalogue:
        raise InputError(f"{folder}: no skills here; expected a folder of NAME.yaml and NAME.onnx")
    return catalogue
