"""The transforms node: TF and the robot's description, for RViz and the like. It needs tf2_msgs."""

from functools import partial
from typing import Any

from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from lbf_common.node import LATCHED, RELIABLE, LbfNode, run_node
from lbf_description.robot import VARIANTS, load_robot
from lbf_description.urdf import robot_urdf
from lbf_operator.topics import HEARD
from lbf_operator.transforms import SOURCES, TF, TF_STATIC, Transforms


class TransformsNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("transforms", **node_kwargs)
        variant = self.declare("robot", "2xc", "The variant.", choices=VARIANTS, read_only=True)
        robot = load_robot(variant)
        self._transforms, self._out = Transforms(robot), self.create_publisher(TFMessage, TF, 100)
        self.create_publisher(TFMessage, TF_STATIC, LATCHED).publish(self._transforms.fixed())
        description = String(data=robot_urdf(robot))
        self.create_publisher(String, "robot_description", LATCHED).publish(description)
        for topic in SOURCES:
            relay = partial(self._relay, topic)
            self.create_subscription(HEARD[topic].kind, topic, relay, RELIABLE, raw=True)

    def _relay(self, topic: str, data: bytes) -> None:
        if self._out.get_subscription_count():  # on a robot, usually nobody
            self._out.publish(self._transforms.moving(topic, data))


def main() -> int:
    return run_node(TransformsNode)
