"""The robot as MJCF: 30 hinges with the gears folded in, and boxes to collide with."""

from functools import cache
from itertools import product
from xml.etree.ElementTree import Element, SubElement, tostring

from lbf_description.robot import EFFECTORS, JOINTS, SIDES, Link, Robot
from lbf_description.xml import numbers

COLOURS = {
    "left": "0.25 0.5 0.85 1",
    "right": "0.88 0.35 0.28 1",
    "head": "0.95 0.8 0.3 1",
}
TRUNK_COLOUR = "0.75 0.77 0.8 1"


@cache
def robot_mjcf(robot: Robot) -> str:
    """The robot alone, without actuators. qpos is position, quaternion, then `JOINTS`."""
    root = Element("mujoco", model=f"toddlerbot_{robot.variant}")
    SubElement(root, "compiler", angle="radian")
    bodies = {"": SubElement(root, "worldbody")}
    for link in robot.links:
        body = bodies[link.name] = SubElement(bodies[link.parent], "body", name=link.name)
        body.set(
            "pos",
            numbers(link.offset if link.parent else [0, 0, robot.standing_height]),
        )
        SubElement(
            body,
            "inertial",
            pos=numbers(link.centre),
            mass=numbers(link.mass),
            diaginertia=numbers(link.inertia),
        )
        if link.parent:
            _add_hinge(body, link, robot)
        else:
            SubElement(body, "freejoint", name="root")
        _add_shapes(body, link)
    contact = SubElement(root, "contact")
    for first, second in _self_collisions():
        SubElement(contact, "pair", geom1=first, geom2=second, condim="1")
    return tostring(root, encoding="unicode")


def _add_hinge(body: Element, link: Link, robot: Robot) -> None:
    i, servos = JOINTS.index(link.joint), robot.servos
    damping, armature, friction = robot.losses[i]
    SubElement(
        body,
        "joint",
        name=link.joint,
        axis=numbers(link.axis),
        range=numbers([robot.lower[i], robot.upper[i]]),
        damping=numbers(damping + robot.reflect(servos.damping, 2)[i]),
        armature=numbers(armature + robot.reflect(servos.armature, 2)[i]),
        frictionloss=numbers(friction + robot.reflect(servos.friction, 1)[i]),
    )


def _add_shapes(body: Element, link: Link) -> None:
    for i, (middle, half) in enumerate(link.boxes):
        SubElement(
            body,
            "geom",
            name=f"{link.name}_{i}" if i else link.name,
            type="box",
            pos=numbers(middle),
            size=numbers(half),
            rgba=COLOURS.get(link.name.split("_")[0], TRUNK_COLOUR),
            contype="0",  # meets any terrain, but other links only in the listed pairs
        )
    if link.name in EFFECTORS:
        SubElement(body, "site", name=link.name, pos=numbers(link.sole), group="4")


def _self_collisions() -> list[tuple[str, str]]:
    """The links that can reach each other."""
    lower_arm = ("forearm", "wrist", "hand")
    pairs = [(f"left_{a}", f"right_{b}") for a, b in product(lower_arm, lower_arm)]
    pairs += [(f"left_{part}", f"right_{part}") for part in ("thigh", "shin", "ankle", "foot")]
    for side in SIDES:
        hip, thigh, shin, ankle, foot = (
            f"{side}_{part}" for part in ("hip", "thigh", "shin", "ankle", "foot")
        )
        reaches = {
            "upper_arm": ("torso", "head"),
            "elbow": ("torso", "head"),
            **dict.fromkeys(lower_arm, ("torso", "torso_1", "head", "pelvis", hip, thigh)),
        }
        pairs += [(f"{side}_{part}", other) for part in reaches for other in reaches[part]]
        pairs += [(f"{side}_hand", other) for other in (shin, ankle, foot)] + [(hip, ankle)]
    return pairs
