"""Subscriptions that take whatever quality of service the publishers offer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

LOOK_PERIOD = 0.5  # s between looks at the graph


@dataclass
class _Topic:
    subscribe: Callable[[QoSProfile], Any]
    qos: QoSProfile
    subscription: Any


class AdaptiveSubscriptions:
    """Each begins reliable and volatile, and is made anew if its publishers offer something else.

    No fixed choice serves: a reliable subscription hears nothing from a best-effort driver, and a
    best-effort one loses large images that a reliable publisher would have sent again. Likewise,
    only a transient-local one hears a latched message, and it hears nothing volatile.
    """

    def __init__(self, node: Node) -> None:
        self._node, self._topics = node, dict[str, _Topic]()
        node.create_timer(LOOK_PERIOD, self._adapt, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def add(
        self, kind: type, topic: str, callback: Callable[[Any], None], depth: int, raw: bool = False
    ) -> None:
        subscribe = partial(self._node.create_subscription, kind, topic, callback, raw=raw)
        qos = QoSProfile(depth=depth)
        self._topics[topic] = _Topic(subscribe, qos, subscribe(qos))

    def _adapt(self) -> None:
        for name, topic in self._topics.items():
            offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(name)]
            qos = QoSProfile(depth=topic.qos.depth)
            if any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers):
                qos.reliability = ReliabilityPolicy.BEST_EFFORT
            if all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            if offers and qos != topic.qos:
                self._node.destroy_subscription(topic.subscription)
                topic.qos, topic.subscription = qos, topic.subscribe(qos)
