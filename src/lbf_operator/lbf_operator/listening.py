"""A node that hears a run's topics as bytes, each with the time at which it came."""

import struct
import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from lbf_common.node import NANOSECONDS, LbfNode
from lbf_common.timeline import Timeline
from lbf_depth.subscriptions import AdaptiveSubscriptions
from lbf_description.robot import VARIANTS, load_robot
from lbf_description.urdf import robot_urdf
from lbf_operator.topics import HEARD, encode, typestore

DEPTH = 100  # messages that may wait, to ride out a slow write
LAST_WORDS = 2.0  # wall seconds that an interrupted bridge gets to send its report
CLOCK = struct.Struct("<4xiI")  # a serialised Clock: seconds and nanoseconds


class ListeningNode(LbfNode):
    """Times are in ns and never go back. They follow the simulation's clock, or else the wall's."""

    def __init__(self, name: str, **node_kwargs: Any) -> None:
        super().__init__(name, **node_kwargs)
        variant = self.declare("robot", "2xc", "The variant.", choices=VARIANTS, read_only=True)
        self.robot = load_robot(variant)
        self.simulated = self.declare("simulated", False, "Keep time by /clock.", read_only=True)
        self.concluded = False  # the simulation's report has come
        self.timeline, self._epoch = Timeline(), time.time_ns() - time.monotonic_ns()
        description = encode(typestore().types["std_msgs/msg/String"](robot_urdf(self.robot)))
        self._early = {"robot_description": description}  # the latest of each, before the clock
        self._leaving_at: float | None = None

    def listen(self, names: Iterable[str]) -> None:
        wanted, adaptive = {*names, *["/clock"] * self.simulated}, AdaptiveSubscriptions(self)
        for name, topic in HEARD.items():
            if name not in wanted:
                continue
            take, queue = partial(self._take, name), QoSProfile(depth=DEPTH)
            if topic.latched:
                queue.durability = DurabilityPolicy.TRANSIENT_LOCAL
            if topic.foreign:
                adaptive.add(topic.kind, name, take, DEPTH, raw=True)
            else:
                self.create_subscription(topic.kind, name, take, queue, raw=True)

    def hear(self, topic: str, time: int, data: bytes) -> None:
        raise NotImplementedError

    def wind_down(self) -> bool:
        self._leaving_at = self._leaving_at or time.monotonic() + LAST_WORDS
        return self.concluded or not self.simulated or time.monotonic() > self._leaving_at

    def _take(self, topic: str, data: bytes) -> None:
        if self.concluded:
            return
        if topic == "/clock":
            seconds, nanoseconds = CLOCK.unpack_from(data)
            self.timeline.advance(seconds * NANOSECONDS + nanoseconds)
        if self.simulated and self.timeline.stamp is None:
            self._early[topic] = data
            return
        now = self.timeline.now if self.simulated else self._epoch + time.monotonic_ns()
        while self._early:
            name, early = self._early.popitem()
            self.hear(name, now, early)
        self.concluded = topic == "sim/report"
        self.hear(topic, now, data)
