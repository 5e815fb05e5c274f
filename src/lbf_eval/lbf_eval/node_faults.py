"""The faults that happen to a node, and not to a device. The bridge's world has the others."""

from collections.abc import Callable
from functools import partial
from typing import Any

from lbf_eval.runner import Graph

FROM_THE_POLICY = ("joint_commands", "joint_forecast", "policy/state")


def inject(graph: Graph) -> None:
    """Stand between the driver and its subscriptions, which it cannot tell from the real thing."""
    world, driver = graph.nodes["bridge"].world, graph.nodes["driver"]

    def unless_late(callback: Callable[[Any], None], message: Any) -> None:
        if not world.faults.at(world.tick, "policy_late"):  # or newer ones will overtake it
            callback(message)

    def after_ctrl_c(callback: Callable[[Any], None], message: Any) -> None:
        if world.faults.at(world.tick, "ctrl_c"):
            driver.wind_down()
        callback(message)

    for subscription in driver.subscriptions:
        late = subscription.topic_name.endswith(FROM_THE_POLICY)
        subscription.callback = partial(
            unless_late if late else after_ctrl_c, subscription.callback
        )
