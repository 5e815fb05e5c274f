"""One simulated run, with every node in this process."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lbf_bringup.graph import BRIDGE, DRIVER, RECORDER, SIMULATION
from lbf_common.interrupts import stop_requests

if TYPE_CHECKING:
    from lbf_eval.runner import Graph

PATIENT = {"lockstep": True, "reply_timeout": 1.0}  # the emulated servos share the driver's cores


def simulate(
    settings: dict[str, Any], through_driver: bool = False, bags: str | None = None
) -> dict[str, Any]:
    """One run's report."""
    with open_simulation(settings, through_driver, bags) as graph, stop_requests() as stops:
        bridge = graph.nodes[BRIDGE.name]
        graph.spin_until(lambda: bridge.done or bool(stops))
        if bridge.report is None:
            raise KeyboardInterrupt
        return bridge.report


@contextmanager
def open_simulation(
    settings: dict[str, Any], through_driver: bool = False, bags: str | None = None
) -> Iterator["Graph"]:
    """The runner's graph is cut off from any robot, so the bridge need not listen for one."""
    from rclpy.logging import LoggingSeverity

    from lbf_eval.node_faults import inject
    from lbf_eval.runner import open_graph

    entries = [*SIMULATION, *[DRIVER] * through_driver, *[RECORDER] * bool(bags)]
    with TemporaryDirectory(prefix="lbf-") as folder:
        devices = {"emulated": folder} if through_driver else {}
        overrides = {
            "bridge": {**settings, **devices, "listen": 0.0},
            "driver": {**devices, **PATIENT},
            "recorder": {"bags": bags},
        }
        with open_graph(overrides, entries) as graph:
            if settings.get("fault"):
                inject(graph)
            if through_driver and settings.get("quiet"):
                graph.nodes[DRIVER.name].get_logger().set_level(LoggingSeverity.WARN)
            yield graph
