"""The robot in SI units: a tree of 31 links, and the motors that turn its 30 joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_description import figures
from lbf_description.servos import ServoBank

VARIANTS = ("2xc", "2xm")
RATE_HZ = 50
TICK = 1 / RATE_HZ  # s
SIDES = ("left", "right")

_SIDED_PARTS = [("", part) for part in figures.TRUNK] + [
    (f"{side}_", part) for limb in (figures.LEG, figures.ARM) for side in SIDES for part in limb
]
LINKS = tuple(prefix + part.link for prefix, part in _SIDED_PARTS)
JOINTS = tuple(prefix + part.joint for prefix, part in _SIDED_PARTS[1:])  # joint i turns link i + 1
GROUPS = {
    "neck": slice(0, 2),
    "waist": slice(2, 4),
    "leg": slice(4, 16),
    "arm": slice(16, 30),
}
EFFECTORS = (
    "left_foot",
    "right_foot",
    "left_hand",
    "right_hand",
)  # in the order of LINKS


@dataclass(frozen=True)
class Link:
    """A rigid body. Its frame sits on its joint, and is parallel to the torso's at zero."""

    name: str
    parent: str  # empty for the torso
    joint: str
    axis: Array
    offset: Array  # from the parent's frame
    mass: float
    centre: Array
    inertia: Array
    boxes: tuple[tuple[Array, Array], ...]  # middle, half sizes

    @property
    def sole(self) -> Array:
        """The middle of the face that a hand or foot stands on."""
        middle, half = self.boxes[0]
        return np.asarray(middle - [0, 0, half[2]])


@dataclass(frozen=True, eq=False)
class Robot:
    variant: str
    links: tuple[Link, ...]
    home: Array
    lower: Array
    upper: Array
    motors: tuple[str, ...]  # in the order of their bus IDs
    servos: ServoBank
    joint_from_motor: Array  # (30, 30)
    motor_from_joint: Array
    losses: Array  # (30, 3): damping, armature and friction at each joint, servos aside
    standing_height: float  # m, of the torso's origin in the home pose

    def link(self, name: str) -> Link:
        return self.links[LINKS.index(name)]

    def reflect(self, per_motor: Array, power: int) -> Array:
        """Motor constants as the joints feel them: power 1 for torques, 2 for gains and inertia."""
        return np.asarray(per_motor @ np.abs(self.motor_from_joint) ** power)


@cache
def load_robot(variant: str = "2xc") -> Robot:
    if variant not in VARIANTS:
        raise InputError(unknown_name("robot", variant, VARIANTS))
    changes = figures.PARTS_2XM if variant == "2xm" else {}
    parts = [(side, part._replace(**changes.get(part.link, {}))) for side, part in _SIDED_PARTS]
    links = tuple(_link(side, part) for side, part in parts)
    limits = np.radians([part.degrees for _, part in parts[1:]])
    home = np.array([figures.HOME.get(part.joint, 0.0) for _, part in parts[1:]])

    drives = figures.drives(variant)
    gears = np.array([[drive.gears.get(joint, 0.0) for drive in drives] for joint in JOINTS])
    losses = np.zeros((len(JOINTS), 3))
    for drive in drives:
        for joint in drive.gears.keys() - {drive.motor}:
            losses[JOINTS.index(joint)] = figures.GEARED_LOSS
    losses[JOINTS.index("waist_roll")] = figures.WAIST_ROLL_LOSS

    return Robot(
        variant=variant,
        links=links,
        home=home,
        lower=limits[:, 0],
        upper=limits[:, 1],
        motors=tuple(drive.motor for drive in drives),
        servos=ServoBank.of([d.model for d in drives], [d.p_register for d in drives]),
        joint_from_motor=gears,
        motor_from_joint=np.linalg.inv(gears),
        losses=losses,
        standing_height=figures.STANDING_HEIGHT / 1000,
    )


def _link(side: str, part: figures.Part) -> Link:
    flip = np.array([1, -1 if side == "right_" else 1, 1])
    trunk = {other.link: other for other in figures.TRUNK}
    parent = {
        **trunk,
        **{other.link: other for other in figures.LEG + figures.ARM},
    }.get(part.parent)

    def metres(point: figures.Triple, origin: figures.Triple = part.anchor) -> Array:
        return np.asarray(np.subtract(point, origin) * flip / 1000)

    axis = np.array([float(part.axis == name) for name in "xyz"])
    return Link(
        name=side + part.link,
        parent=part.parent if part.parent in trunk else side + part.parent,
        joint=side + part.joint,
        axis=axis * flip * flip[1] + 0.0,  # an axis mirrors the other way round from a point
        offset=metres(part.anchor, parent.anchor if parent else part.anchor),
        mass=part.mass / 1000,
        centre=metres(part.centre),
        inertia=np.array(part.inertia) / 1e6,
        boxes=tuple((metres(middle), np.array(sides) / 2000) for middle, sides in part.boxes),
    )


def other_side(name: str) -> str:
    """`left_hand` for `right_hand` and the reverse; any other name unchanged."""
    side, _, rest = name.partition("_")
    return f"{SIDES[1 - SIDES.index(side)]}_{rest}" if side in SIDES else name


_MIRROR_ORDER = [JOINTS.index(other_side(joint)) for joint in JOINTS]
_MIRROR_SIGN = np.array([-1 if j in ("neck_yaw", "waist_yaw", "waist_roll") else 1 for j in JOINTS])


def mirror_joints(angles: Array) -> Array:
    """The same pose with left and right exchanged."""
    return np.asarray(angles[..., _MIRROR_ORDER] * _MIRROR_SIGN)


def in_joint_order(names: Sequence[str], positions: Sequence[float]) -> Array:
    """A command's positions as `JOINTS` has them. Raises ValueError for one that is not whole."""
    if len(names) != len(positions):
        raise ValueError(f"{len(names)} names but {len(positions)} positions")
    targets = np.array(positions, dtype=float)
    if tuple(names) != JOINTS:
        if sorted(names) != sorted(JOINTS):
            odd = sorted(set(names) ^ set(JOINTS)) or ["a repeated one"]
            raise ValueError(f"it must name each joint once; check {odd[0]!r}")
        targets = targets[[names.index(joint) for joint in JOINTS]]
    if not np.isfinite(targets).all():
        raise ValueError(f"{JOINTS[np.isfinite(targets).argmin()]} is not finite")
    return targets
