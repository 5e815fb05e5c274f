"""Runs the simulation's nodes in one process, where nothing outside can hear them."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import uuid4

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.subscription import Subscription

from lbf_bringup.environment import changed_environment, discovery_within
from lbf_bringup.graph import (
    SIMULATION,
    NodeEntry,
    Overrides,
    overrides_for,
    simulation_parameters,
)

EXECUTOR_PERIOD = 0.05  # s; the longest that messages keep timers and services waiting


class Graph:
    """Nodes that share one thread."""

    def __init__(self, executor: SingleThreadedExecutor, nodes: dict[str, Any]) -> None:
        self.nodes = nodes
        self._executor = executor

    def spin_until(self, done: Callable[[], bool]) -> None:
        """rclpy's executor rebuilds a wait set over all nodes at each hop of a message, which
        costs more than a tick's physics. So it is asked only when no message is waiting.
        """
        while not done():
            deadline = time.monotonic() + EXECUTOR_PERIOD
            while self._deliver_messages() and not done() and time.monotonic() < deadline:
                pass
            if not done():
                self._executor.spin_once(timeout_sec=EXECUTOR_PERIOD)

    def _deliver_messages(self) -> bool:
        delivered = False
        for node in self.nodes.values():
            for subscription in node.subscriptions:
                if (message := take_message(subscription)) is not None:
                    subscription.callback(message)
                    delivered = True
        return delivered


def take_message(subscription: Subscription) -> Any:
    """The oldest message that waits, or None. This is lbf's only call of rclpy's private API."""
    taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
    return taken[0] if taken else None


@contextmanager
def open_graph(overrides: Overrides, entries: Sequence[NodeEntry] = SIMULATION) -> Iterator[Graph]:
    """Create the nodes, with `overrides` on top of the parameter file."""
    # Nodes and their callbacks form cycles, which Python seldom collects once they are old.
    # Until then, each graph that has ended keeps about 75 MB and its middleware's threads.
    gc.collect()
    with ExitStack() as stack:
        context = _isolated_context()
        stack.callback(context.try_shutdown)
        executor = SingleThreadedExecutor(context=context)
        stack.callback(executor.shutdown)
        nodes = {}
        for entry in entries:
            values = overrides_for(entry, overrides)
            nodes[entry.name] = node = entry.load()(
                context=context,
                parameter_overrides=[Parameter(key, value=value) for key, value in values.items()],
                start_parameter_services=False,
                enable_rosout=False,
            )
            stack.callback(node.destroy_node)
            executor.add_node(node)
        yield Graph(executor, nodes)


def _isolated_context() -> rclpy.Context:
    """Discovery is off; in case a middleware ignores that, no name is one that others use."""
    arguments = ["--ros-args", "--params-file", str(simulation_parameters())]
    arguments += ["--disable-external-lib-logs"]  # or every trial leaves a file in ~/.ros/log
    for rule in (f"__ns:=/run_{uuid4().hex}", "/clock:=clock", "/diagnostics:=diagnostics"):
        arguments += ["--remap", rule]
    context = rclpy.Context()
    with changed_environment(discovery_within("OFF")):
        rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)
    return context
