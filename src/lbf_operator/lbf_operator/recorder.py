"""The recorder node: every topic of a run, into a ROS 2 bag in MCAP."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Final

from ament_index_python import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState
from std_msgs.msg import String

from lbf_common.errors import InputError, OutputError
from lbf_common.files import writing
from lbf_common.node import ERROR, LATCHED, Health, LbfNode, run_node
from lbf_depth.messages import STEREO_TOPICS
from lbf_depth.subscriptions import AdaptiveSubscriptions
from lbf_interfaces.msg import Obstacle, PlannerState, PolicyState, SkillScores

TOPICS = {
    **STEREO_TOPICS,
    "joint_states": JointState,
    "imu/data": Imu,
    "joint_commands": JointState,
    "driver/mode": String,
    "policy/state": PolicyState,
    "planner/state": PlannerState,
    "depth/image": Image,
    "depth/camera_info": CameraInfo,
    "skill_scores": SkillScores,
    "obstacle": Obstacle,
    "odom": Odometry,
    "cmd_vel": Twist,
    "/diagnostics": DiagnosticArray,
}
QUEUE = QoSProfile(depth=100)  # to ride out a slow write
BAG_VERSION: Final = 8  # the last that Humble reads


def typestore() -> Any:
    """ROS's standard messages, and ours."""
    store = get_typestore(Stores.ROS2_JAZZY)
    files = Path(get_package_share_directory("lbf_interfaces"), "msg").glob("*.msg")
    types = [get_types_from_msg(f.read_text(), f"lbf_interfaces/msg/{f.stem}") for f in files]
    store.register({name: fields for found in types for name, fields in found.items()})
    return store


class RecorderNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("recorder", **node_kwargs)
        folder = self.declare("bags", "bags", "The folder to make each bag in.", read_only=True)
        self.path = Path(folder).expanduser() / f"lbf_{datetime.now():%Y%m%d_%H%M%S_%f}"
        self._writer = Writer(self.path, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            self._writer.open()
        except Exception as error:
            raise InputError(f"{self.path}: cannot record there: {error}") from error
        self._count, self._failure, store = 0, "", typestore()
        cameras = AdaptiveSubscriptions(self)
        for topic, kind in TOPICS.items():
            name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"
            channel = self._writer.add_connection(
                self.resolve_topic_name(topic), name, typestore=store
            )
            keep = partial(self._keep, channel)
            if topic in STEREO_TOPICS:  # these may come from anyone's driver
                cameras.add(kind, topic, keep, QUEUE.depth, raw=True)
            else:
                queue = LATCHED if topic == "driver/mode" else QUEUE
                self.create_subscription(kind, topic, keep, queue, raw=True)

    def health(self) -> Health:
        values = {"bag": self.path, "messages": self._count}
        return Health(ERROR, self._failure, values) if self._failure else Health(values=values)

    def destroy_node(self) -> None:
        self._write(self._writer.close)
        super().destroy_node()
        if self._failure:
            raise OutputError(self._failure)

    def _keep(self, channel: Any, serialised: bytes) -> None:
        self._write(self._writer.write, channel, self.get_clock().now().nanoseconds, serialised)
        self._count += not self._failure

    def _write(self, write: Callable[..., None], *arguments: Any) -> None:
        """A full disk ends the recording, and not the run."""
        if self._failure:
            return
        try:
            with writing(self.path):
                write(*arguments)
        except OutputError as error:
            self._failure = f"{error}. The recording ends early"
            self.get_logger().error(self._failure)


def main() -> int:
    return run_node(RecorderNode)
