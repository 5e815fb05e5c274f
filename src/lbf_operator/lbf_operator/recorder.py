"""The recorder node: every topic of a run, and TF, into a ROS 2 bag in MCAP."""

from datetime import datetime
from pathlib import Path
from typing import Any

from lbf_common.errors import OutputError
from lbf_common.node import ERROR, Health, run_node
from lbf_operator.listening import ListeningNode
from lbf_operator.topics import HEARD, decode
from lbf_operator.transforms import SOURCES, TF, TF_STATIC, Transforms, as_array, odom_in_world
from lbf_operator.writing import BagWriter


class RecorderNode(ListeningNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("recorder", **node_kwargs)
        folder = self.declare("bags", "bags", "The folder to make each bag in.", read_only=True)
        self.path = Path(folder).expanduser() / f"lbf_{datetime.now():%Y%m%d_%H%M%S_%f}"
        self._bag, self._transforms = BagWriter(self.path), Transforms(self.robot)
        self._first: dict[str, bytes] = {}  # by topic
        self.listen(name for name in HEARD if self.simulated or name != "/clock")

    def hear(self, topic: str, time: int, data: bytes) -> None:
        failed = self._bag.failure
        self._bag.write(topic, time, data)
        if topic in SOURCES:
            self._bag.write(TF, time, self._transforms.moving(topic, data))
        if topic in ("robot_description", "odom", "sim/pose") and topic not in self._first:
            self._first[topic] = data
            self._write_fixed(topic, time)
        if self._bag.failure and not failed:
            self.get_logger().error(self._bag.failure)

    def _write_fixed(self, topic: str, time: int) -> None:
        """At once, and again when the first poses tie odom to a simulation's world."""
        if topic == "robot_description":
            self._bag.write(TF_STATIC, time, self._transforms.fixed())
        elif {"odom", "sim/pose"} <= self._first.keys():
            true = as_array(decode("sim/pose", self._first["sim/pose"]).pose)
            believed = as_array(decode("odom", self._first["odom"]).pose.pose)
            origin = odom_in_world(true[None], believed[None])
            self._bag.write(TF_STATIC, time, self._transforms.fixed(origin))

    def health(self) -> Health:
        failure, values = self._bag.failure, {"bag": self.path, "messages": self._bag.count}
        return Health(ERROR, failure, values) if failure else Health(values=values)

    def destroy_node(self) -> None:
        self._bag.close()
        super().destroy_node()
        if self._bag.failure:
            raise OutputError(self._bag.failure)


def main() -> int:
    return run_node(RecorderNode)
