"""The depth node: answers every stereo pair with a depth image."""

import time
from functools import partial
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, Imu, JointState

from lbf_common.node import (
    ERROR,
    NANOSECONDS,
    OK,
    RELIABLE,
    WARN,
    Health,
    LbfNode,
    StampPairer,
    run_node,
    to_nanoseconds,
)
from lbf_depth.loading import load_backend
from lbf_depth.messages import DEPTH_TOPICS, IMAGE_TOPICS, INFO_TOPICS, DepthMessages
from lbf_depth.pairing import StereoPairer
from lbf_depth.pairs import PairMatcher
from lbf_depth.settings import Matcher
from lbf_depth.subscriptions import AdaptiveSubscriptions
from lbf_depth.sway import MEMORY, Reading
from lbf_description.robot import GROUPS, JOINTS

SILENCE = 3.0  # s of wall time without a pair that is worth a warning


class DepthNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("depth", **node_kwargs)
        self._matcher = PairMatcher(load_backend(self.declare_all(Matcher)))
        self._messages = DepthMessages()
        self._answer: dict[str, Any] = {}  # by topic
        self._health, self._heard = Health(), -np.inf
        self._out = {
            topic: self.create_publisher(kind, topic, RELIABLE)
            for topic, kind in DEPTH_TOPICS.items()
        }
        self._pairer, inputs = StereoPairer(self._on_pair), AdaptiveSubscriptions(self)
        for eye, (images, infos) in enumerate(zip(IMAGE_TOPICS, INFO_TOPICS, strict=True)):
            # A queue of one drops what piles up behind a slow matcher.
            inputs.add(CameraInfo, infos, partial(self._pairer.add_info, eye), depth=1)
            inputs.add(Image, images, partial(self._pairer.add_image, eye), depth=1)
        # While it works on a pair, the readings for the next pile up.
        readings = StampPairer(2, self._on_readings, MEMORY)
        inputs.add(JointState, "joint_states", partial(readings.add, 0), depth=MEMORY)
        inputs.add(Imu, "imu/data", partial(readings.add, 1), depth=MEMORY)

    def health(self) -> Health:
        if time.monotonic() - self._heard > SILENCE:
            return Health(WARN, f"waiting for {self._pairer.lacking}")
        return self._health

    def _on_readings(self, joints: JointState, imu: Imu) -> None:
        states = dict(
            zip(joints.name, zip(joints.position, joints.velocity, strict=False), strict=False)
        )
        neck = np.array([states.get(name, (np.nan, np.nan)) for name in JOINTS[GROUPS["neck"]]])
        rate, stamp = imu.angular_velocity, to_nanoseconds(imu.header.stamp) / NANOSECONDS
        self._matcher.sway.hear(Reading(stamp, np.array([rate.x, rate.y, rate.z]), *neck.T))

    def _on_pair(self, left: Image, right: Image, *infos: CameraInfo) -> None:
        self._heard = time.monotonic()
        if not self._answer or self._answer["depth/image"].header.stamp != left.header.stamp:
            self._answer = self._measure(left, right, infos)
        for topic, message in self._answer.items():
            self._out[topic].publish(message)

    def _measure(self, left: Image, right: Image, infos: tuple[CameraInfo, ...]) -> dict[str, Any]:
        depth, camera, motion = self._matcher.match(left, right, *infos)
        figures = {
            "valid": f"{np.isfinite(depth.image).mean():.0%}",
            "motion": "found" if motion else "lost",
            "milliseconds": f"{1000 * (time.monotonic() - self._heard):.1f}",
        }
        self._health = Health(ERROR if depth.fault else OK, depth.fault or "running", figures)
        return self._messages(left.header, depth.image, camera, motion)


def main() -> int:
    return run_node(DepthNode)
