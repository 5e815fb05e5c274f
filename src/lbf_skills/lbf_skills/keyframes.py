"""The keyframe format. Positions are in metres: x ahead of where the torso starts, z up."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from lbf_common.errors import unknown_name
from lbf_common.files import Section
from lbf_description.robot import EFFECTORS
from lbf_skills.poses import JointAngles, both_sides

MAX_SECONDS = 600.0
Metres = Annotated[float, Field(ge=-10, le=10)]
TIED_FIELDS = {
    "torso": ("x", "y", "z", "pitch_deg", "roll_deg"),
    "balance": ("x", "y", "z"),
    **dict.fromkeys(("hands", "feet", *EFFECTORS), ("x", "y", "z", "pitch_deg")),
}


class Point(Section):
    x: Metres | None = None
    y: Metres | None = None
    z: Metres | None = None


class Torso(Point):
    """x and z, if left out, are free to follow the limbs; anything else stays as it was."""

    yaw_deg: float | None = None
    pitch_deg: float | None = None
    roll_deg: float | None = None  # about the spine


class Limb(Point):
    """The middle of a palm or sole. Whatever is left out stays as it was, so `{}` holds it."""

    pitch_deg: float | None = None  # 0 is flat; positive points the toes or fingers down
    loose: bool = False  # only the position matters


def _parts(name: str) -> list[tuple[str, str, float]]:
    """What a tie such as `hands.z` moves: each part and its field, and which way."""
    part, _, field = name.partition(".")
    if part == "joints":
        return [(part, joint, 1.0) for joint in both_sides({field: 0.0})]
    if part not in TIED_FIELDS:
        raise ValueError(unknown_name("part", part, [*TIED_FIELDS, "joints"]))
    if field not in TIED_FIELDS[part]:
        raise ValueError(unknown_name(f"number of {part}", field, TIED_FIELDS[part]))
    if limb := {"hands": "hand", "feet": "foot"}.get(part):
        return [(f"left_{limb}", field, 1.0), (f"right_{limb}", field, -1.0 if field == "y" else 1)]
    return [(part, field, 1.0)]


def _known_parts(rates: dict[str, float]) -> dict[str, float]:
    for name in rates:
        _parts(name)
    return rates


Rates = Annotated[dict[str, float], AfterValidator(_known_parts)]


class Keyframe(Section):
    """Changes to the keyframe before, or to the `pose`, `like` or `mirror` that it names."""

    time: float = Field(ge=0, le=MAX_SECONDS)  # s; arrival
    name: str = ""
    pose: str | None = None
    like: str | None = None  # an earlier keyframe
    mirror: str | None = None  # an earlier keyframe, left for right
    joints: JointAngles = {}
    torso: Torso = Torso()
    balance: Point = Point()  # where to put the centre of mass
    # A limb that is named moves in a straight line; the others move joint by joint.
    hands: Limb | None = None  # the left one, and its mirror image
    feet: Limb | None = None
    left_hand: Limb | None = None
    right_hand: Limb | None = None
    left_foot: Limb | None = None
    right_foot: Limb | None = None
    # From here on: how much each number changes for a metre more of the obstacle's measure.
    ties: dict[Literal["height", "length", "distance"], Rates] = {}

    @model_validator(mode="after")
    def _one_base(self) -> "Keyframe":
        if sum(base is not None for base in (self.pose, self.like, self.mirror)) > 1:
            raise ValueError("give only one of pose, like and mirror")
        return self

    def limbs(self) -> dict[str, Limb]:
        """The limbs that this keyframe places, by effector name."""
        placed = {}
        for part, both in (("hand", self.hands), ("foot", self.feet)):
            image = both and both.model_copy(update={"y": both.y and -both.y})
            for name, default in ((f"left_{part}", both), (f"right_{part}", image)):
                if limb := getattr(self, name) or default:
                    placed[name] = limb
        return placed

    def rates(self) -> dict[tuple[str, str, str], float]:
        """The `ties`, by measure, part and field. Where two name one limb, the later counts."""
        return {
            (measure, part, field): sign * rate
            for measure, rates in self.ties.items()
            for name, rate in rates.items()
            for part, field, sign in _parts(name)
        }


def _in_order(keyframes: list[Keyframe]) -> list[Keyframe]:
    if keyframes[0].time != 0:
        raise ValueError("the first keyframe must be at time 0")
    names: list[str] = []
    for i, keyframe in enumerate(keyframes):
        if i and keyframe.time < keyframes[i - 1].time + 0.0199:
            raise ValueError(f"time {keyframe.time} must be 0.02 s or more after the one before")
        if (base := keyframe.like or keyframe.mirror) and base not in names:
            raise ValueError(unknown_name("earlier keyframe", base, filter(None, names)))
        names.append(keyframe.name)
    return keyframes


Keyframes = Annotated[list[Keyframe], Field(min_length=2), AfterValidator(_in_order)]
Interpolation = Literal["smooth", "linear"]
