"""The topics that are recorded and shown, and how their messages turn into bytes and back."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ament_index_python import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs import msg as nav
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, Imu, JointState, PointCloud2
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from lbf_interfaces.msg import CameraMotion, MapUpdate, PlannerState, PolicyState, SkillScores

MOTION, PICTURES = 0.04, 0.4  # s between the messages that a log keeps
EVERY = 0.0


class Topic(NamedTuple):
    kind: Any
    period: float | None = None  # s between the messages that a log keeps; None: only bags do
    latched: bool = False
    foreign: bool = False  # it may come from anyone's node, with any quality of service

    @property
    def type_name(self) -> str:
        return f"{self.kind.__module__.partition('.')[0]}/msg/{self.kind.__name__}"


# `sim/report` is last, since a node that polls them in order should have the others by then.
HEARD = {
    "/clock": Topic(Clock),
    "joint_states": Topic(JointState, MOTION),
    "imu/data": Topic(Imu),
    "joint_commands": Topic(JointState, MOTION),
    "driver/mode": Topic(String, EVERY, latched=True),
    "policy/state": Topic(PolicyState, MOTION),
    "planner/state": Topic(PlannerState, MOTION),
    "odom": Topic(nav.Odometry),
    "cmd_vel": Topic(Twist),
    "camera/left/image_raw": Topic(Image, PICTURES, foreign=True),
    "camera/right/image_raw": Topic(Image, PICTURES, foreign=True),
    "camera/left/camera_info": Topic(CameraInfo, foreign=True),
    "camera/right/camera_info": Topic(CameraInfo, foreign=True),
    "depth/image": Topic(Image, PICTURES),
    "depth/camera_info": Topic(CameraInfo),
    "depth/motion": Topic(CameraMotion),
    "skill_scores": Topic(SkillScores, 0.1),
    "map_update": Topic(MapUpdate),
    "goal_pose": Topic(PoseStamped, EVERY, foreign=True),
    "plan": Topic(nav.Path, 1.0, foreign=True),
    "map": Topic(nav.OccupancyGrid, 2.0, latched=True),
    "terrain": Topic(PointCloud2, 10.0, foreign=True),
    "markers": Topic(MarkerArray, 0.4, foreign=True),
    "/diagnostics": Topic(DiagnosticArray, EVERY),
    "sim/pose": Topic(PoseStamped, MOTION),
    "sim/joint_states": Topic(JointState, MOTION),
    "sim/scene": Topic(MarkerArray, EVERY, latched=True),
    "sim/progress": Topic(String, EVERY, latched=True),
    "sim/report": Topic(String, EVERY, latched=True),
}
PREVIEWS = {  # what a log has in place of each image
    "camera/left/image_raw": "preview/left/compressed",
    "camera/right/image_raw": "preview/right/compressed",
    "depth/image": "preview/depth/compressed",
}
TOPICS = {
    **HEARD,
    **dict.fromkeys(PREVIEWS.values(), Topic(CompressedImage, EVERY)),
    "robot_description": Topic(String, EVERY, latched=True),
}


@cache
def typestore() -> Any:
    """ROS's standard messages, and ours. Unlike rclpy's, they need not be installed."""
    store = get_typestore(Stores.ROS2_JAZZY)
    files = Path(get_package_share_directory("lbf_interfaces"), "msg").glob("*.msg")
    types = [get_types_from_msg(f.read_text(), f"lbf_interfaces/msg/{f.stem}") for f in files]
    store.register({name: fields for found in types for name, fields in found.items()})
    return store


def decode(topic: str, data: bytes) -> Any:
    return typestore().deserialize_cdr(data, TOPICS[topic].type_name)


def encode(message: Any) -> bytes:
    """One of the type store's messages."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))
