"""The robot as URDF, for TF and RViz."""

from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from numpy.typing import ArrayLike

from lbf_description.cameras import CAMERA_MOUNTS
from lbf_description.robot import JOINTS, Link, Robot
from lbf_description.xml import numbers

OPTICAL_RPY = (-np.pi / 2, 0.0, -np.pi / 2)


def robot_urdf(robot: Robot) -> str:
    """`base_link` and `imu_link` coincide with the torso."""
    root = Element("robot", name=f"toddlerbot_{robot.variant}")
    SubElement(root, "link", name="base_link")
    _add_joint(root, "torso_mount", "fixed", "base_link", "torso")
    efforts = robot.reflect(robot.servos.peak_torque, 1)
    speeds = np.abs(robot.joint_from_motor) @ robot.servos.top_speed
    for link in robot.links:
        _add_link(root, link)
        if link.parent:
            i = JOINTS.index(link.joint)
            joint = _add_joint(root, link.joint, "revolute", link.parent, link.name, link.offset)
            SubElement(joint, "axis", xyz=numbers(link.axis))
            limits = {"lower": robot.lower, "upper": robot.upper, "effort": efforts}
            limits["velocity"] = speeds
            SubElement(
                joint,
                "limit",
                {key: numbers(value[i]) for key, value in limits.items()},
            )

    SubElement(root, "link", name="imu_link")
    _add_joint(root, "imu_mount", "fixed", "torso", "imu_link")
    for side, mount in CAMERA_MOUNTS.items():
        frame = f"camera_{side}_optical"
        SubElement(root, "link", name=frame)
        _add_joint(root, f"camera_{side}_mount", "fixed", "head", frame, mount, OPTICAL_RPY)
    return tostring(root, encoding="unicode")


def _add_link(root: Element, link: Link) -> None:
    element = SubElement(root, "link", name=link.name)
    inertial = SubElement(element, "inertial")
    SubElement(inertial, "origin", xyz=numbers(link.centre))
    SubElement(inertial, "mass", value=numbers(link.mass))
    ixx, iyy, izz = map(numbers, link.inertia)
    SubElement(inertial, "inertia", ixx=ixx, iyy=iyy, izz=izz, ixy="0", ixz="0", iyz="0")
    for middle, half in link.boxes:
        for role in ("visual", "collision"):
            shape = SubElement(element, role)
            SubElement(shape, "origin", xyz=numbers(middle))
            SubElement(SubElement(shape, "geometry"), "box", size=numbers(2 * half))


def _add_joint(
    root: Element,
    name: str,
    kind: str,
    parent: str,
    child: str,
    xyz: ArrayLike = (0, 0, 0),
    rpy: ArrayLike = (0, 0, 0),
) -> Element:
    joint = SubElement(root, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=numbers(xyz), rpy=numbers(rpy))
    return joint
