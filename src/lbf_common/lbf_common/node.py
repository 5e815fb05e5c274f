"""What every lbf node shares: parameters, diagnostics, stamps, quality of service and start-up."""

import math
import signal
import sys
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeVar, cast

import rclpy
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from lbf_common.errors import InputError, unknown_name
from lbf_common.interrupts import stop_requests
from lbf_common.settings import Value

RELIABLE = QoSProfile(depth=10)
NEWEST = QoSProfile(depth=1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR

NANOSECONDS = 1_000_000_000  # in a second
UNPAIRED = 10  # messages of a topic that may wait for their partners

Group = TypeVar("Group")


def to_nanoseconds(stamp: Time) -> int:
    return int(stamp.sec * NANOSECONDS + stamp.nanosec)


def to_stamp(nanoseconds: int) -> Time:
    sec, nanosec = divmod(int(nanoseconds), NANOSECONDS)
    return Time(sec=sec, nanosec=nanosec)


@dataclass(frozen=True)
class Health:
    """One node's line on /diagnostics."""

    level: bytes = OK
    message: str = "running"
    values: Mapping[str, object] = field(default_factory=dict)


class StampPairer:
    """Calls `callback(*messages)` when every input has a message with the same header stamp.

    A stamp that arrives again on every input is delivered again, so that a sender can retry.
    Each input keeps its latest `keep` unpaired messages.
    """

    def __init__(self, inputs: int, callback: Callable[..., None], keep: int = UNPAIRED) -> None:
        self._waiting: list[dict[int, Any]] = [{} for _ in range(inputs)]
        self._callback = callback
        self._keep = keep

    def add(self, index: int, message: Any) -> None:
        stamp = to_nanoseconds(message.header.stamp)
        queue = self._waiting[index]
        queue[stamp] = message
        if all(stamp in waiting for waiting in self._waiting):
            self._callback(*[waiting.pop(stamp) for waiting in self._waiting])
        elif len(queue) > self._keep:
            del queue[next(iter(queue))]


class LbfNode(Node):
    """A node with described parameters that reports `health()` once a second."""

    def __init__(self, name: str, **node_kwargs: Any) -> None:
        super().__init__(name, **node_kwargs)
        self._choices: dict[str, Sequence[str]] = {}
        self.add_on_set_parameters_callback(self._check_parameters)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        # Wall time, so that a stalled simulation still says why it has stalled.
        self.create_timer(1.0, self.publish_health, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def declare(
        self,
        name: str,
        default: Value,
        description: str,
        limits: tuple[float, float] | None = None,
        *,
        choices: Sequence[str] = (),
        listed: bool = False,
        read_only: bool = False,
    ) -> Value:
        """Declare a parameter and return its value at start-up. A number needs `limits`.

        Unless it is `read_only` it may change while the node runs: read it with `setting`.
        """
        descriptor = ParameterDescriptor(
            description=description, read_only=read_only, dynamic_typing=listed
        )
        if limits and isinstance(default, float):
            low, high = map(float, limits)
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        elif limits:
            low, high = map(int, limits)
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        if choices:
            descriptor.additional_constraints = f"one of: {', '.join(choices)}"
            self._choices[name] = choices
        try:
            value = self.declare_parameter(name, default, descriptor).value
        except ParameterException as error:
            raise InputError(f"{self.get_name()}: parameter {name}: {error}") from error
        if listed:
            value = ",".join(map(str, value)) if isinstance(value, list | array) else str(value)
        return cast(Value, value)

    def declare_all(self, group: type[Group]) -> Group:
        """A read-only parameter for each field of a dataclass that is made with `setting`."""
        own: Any = group
        about: list[Any] = list(fields(own))
        return group(
            **{f.name: self.declare(f.name, f.default, **f.metadata, read_only=True) for f in about}
        )

    def setting(self, name: str) -> Any:
        """A parameter's present value."""
        return self.get_parameter(name).value

    def subscribe_paired(
        self,
        topics: Mapping[str, type],
        callback: Callable[..., None],
        newest: Sequence[str] = (),
        keep: int = UNPAIRED,
    ) -> None:
        """Call `callback` with one message from each topic, in order, all of one stamp.

        Of the topics in `newest`, messages that pile up while it works are dropped.
        """
        pairer = StampPairer(len(topics), callback, keep)
        for index, (topic, message_type) in enumerate(topics.items()):
            queue = NEWEST if topic in newest else RELIABLE
            self.create_subscription(message_type, topic, partial(pairer.add, index), queue)

    def health(self) -> Health:
        return Health()

    def wind_down(self) -> bool:
        """Called again and again once the process is asked to end, until it returns True."""
        return True

    def _check_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        for parameter in parameters:
            name, value = parameter.name, parameter.value
            if isinstance(value, float) and math.isnan(value):  # NaN passes any range check
                return SetParametersResult(successful=False, reason=f"{name} must be a number")
            if name in self._choices and value not in self._choices[name]:
                reason = unknown_name(name, value, self._choices[name])
                return SetParametersResult(successful=False, reason=reason)
        return SetParametersResult(successful=True)

    def publish_health(self) -> None:
        health = self.health()
        status = DiagnosticStatus(
            level=health.level,
            name=self.get_fully_qualified_name(),
            message=health.message,
            hardware_id="toddlerbot",
            values=[KeyValue(key=key, value=str(value)) for key, value in health.values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def run_node(node_class: Callable[[], LbfNode]) -> int:
    """Run one node as a process and return its exit code: `def main(): return run_node(Cls)`.

    A node ends the process by raising SystemExit in a callback.
    """
    # With rclpy's handlers the context would close under a callback that is still publishing.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with stop_requests() as stops:
            node, executor = node_class(), SingleThreadedExecutor()
            executor.add_node(node)
            try:
                # The diagnostics timer ends each wait within a second.
                while not (stops and node.wind_down()):
                    executor.spin_once()
            finally:
                executor.shutdown()
                node.destroy_node()
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        pass
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # or a late one would spoil the exit code
        rclpy.try_shutdown()
    return 0
