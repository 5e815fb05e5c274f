"""TF's messages, as bytes: odom to base_link, and from there every link and camera of the URDF."""

import math
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import Robot
from lbf_description.urdf import robot_urdf
from lbf_operator.topics import decode, encode, typestore
from lbf_skills.sensed import turn, yaw_between

TF, TF_STATIC, TF_TYPE = "/tf", "/tf_static", "tf2_msgs/msg/TFMessage"
SOURCES = ("joint_states", "odom")


class Transforms:
    def __init__(self, robot: Robot) -> None:
        self._fixed: list[tuple[Any, ...]] = []
        self._hinges: dict[str, tuple[Any, ...]] = {}
        for joint in ElementTree.fromstring(robot_urdf(robot)).iter("joint"):
            parts = {part.tag: part.attrib for part in joint}
            link = parts["parent"]["link"], parts["child"]["link"], _floats(parts["origin"]["xyz"])
            if "axis" in parts:  # at zero, all our links are parallel
                self._hinges[joint.attrib["name"]] = *link, _floats(parts["axis"]["xyz"])
            else:
                attitude = Rotation.from_euler("xyz", _floats(parts["origin"]["rpy"]))
                self._fixed.append((*link, attitude.as_quat()))

    def fixed(self, odom_in_world: Array | None = None) -> bytes:
        """For /tf_static. In a simulation, odom's x, y, z and yaw tie it to the truth."""
        links = list(self._fixed)
        if odom_in_world is not None:
            attitude = Rotation.from_euler("z", odom_in_world[3]).as_quat()
            links.append(("world", "odom", odom_in_world[:3], attitude))
        return _message(typestore().types["builtin_interfaces/msg/Time"](0, 0), links)

    def moving(self, topic: str, data: bytes) -> bytes:
        """For /tf, from a message on one of SOURCES."""
        message = decode(topic, data)
        if topic == "odom":
            pose = as_array(message.pose.pose)
            links = [(message.header.frame_id, message.child_frame_id, pose[:3], pose[3:])]
            return _message(message.header.stamp, links)
        links = []
        for name, angle in zip(message.name, message.position.tolist(), strict=False):
            if name in self._hinges and math.isfinite(angle):
                parent, child, offset, axis = self._hinges[name]
                quat = [*(part * math.sin(angle / 2) for part in axis), math.cos(angle / 2)]
                links.append((parent, child, offset, np.array(quat)))
        return _message(message.header.stamp, links)


def as_array(pose: Any) -> Array:
    """A Pose as x, y, z, then the quaternion with w last. One that was left unset is upright."""
    place, quat = pose.position, pose.orientation
    w = quat.w if quat.x or quat.y or quat.z else 1.0
    return np.array([place.x, place.y, place.z, quat.x, quat.y, quat.z, w])


def odom_in_world(true: Array, believed: Array) -> Array:
    """x, y, z and yaw, from the torso's poses in both frames at one or more times, (n, 7)."""
    attitudes = [Rotation.from_quat(poses[:, 3:]).as_matrix() for poses in (true, believed)]
    yaw = np.angle(np.exp(1j * yaw_between(*attitudes)).mean())
    return np.array([*(true[:, :3] - turn(believed[:, :3], yaw)).mean(axis=0), yaw])


def _message(stamp: Any, links: Sequence[tuple[Any, ...]]) -> bytes:
    types = typestore().types
    stamped, transform, vector, quaternion = (
        types[f"geometry_msgs/msg/{name}"]
        for name in ("TransformStamped", "Transform", "Vector3", "Quaternion")
    )
    header = types["std_msgs/msg/Header"]
    transforms = [
        stamped(header(stamp, parent), child, transform(vector(*offset), quaternion(*quat)))
        for parent, child, offset, quat in links
    ]
    return encode(types[TF_TYPE](transforms))


def _floats(text: str) -> list[float]:
    return [float(word) for word in text.split()]
