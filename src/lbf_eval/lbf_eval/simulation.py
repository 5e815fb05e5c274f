"""One simulated run, with every node in this process."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lbf_bringup.graph import BRIDGE, DRIVER, LOGGER, RECORDER, SIMULATION, VIEWER
from lbf_common.interrupts import stop_requests

if TYPE_CHECKING:
    from lbf_eval.runner import Graph

BROWSER_WAIT = 10.0  # wall seconds for someone to open the page, once it is up
PATIENT = {"lockstep": True, "reply_timeout": 1.0}  # the emulated servos share the driver's cores


def simulate(
    settings: dict[str, Any],
    through_driver: bool = False,
    bags: str | None = None,
    log: Path | None = None,
) -> dict[str, Any]:
    """One run's report. A full bag is made in the folder `bags`, and a small one at `log`."""
    with open_simulation(settings, through_driver, bags, log) as graph, stop_requests() as stops:
        bridge, viewer = graph.nodes[BRIDGE.name], graph.nodes.get(VIEWER.name)
        deadline = time.monotonic() + BROWSER_WAIT
        while viewer and not (viewer.page.views or stops) and time.monotonic() < deadline:
            time.sleep(0.05)
        graph.spin_until(lambda: bridge.done or bool(stops))
        report: dict[str, Any] | None = bridge.report
    if report is None:
        raise KeyboardInterrupt
    return report


@contextmanager
def open_simulation(
    settings: dict[str, Any],
    through_driver: bool = False,
    bags: str | None = None,
    log: Path | None = None,
) -> Iterator["Graph"]:
    """The runner's graph is cut off from any robot, so the bridge need not listen for one."""
    from rclpy.logging import LoggingSeverity

    from lbf_eval.node_faults import inject
    from lbf_eval.runner import open_graph

    wanted = {RECORDER: bags, LOGGER: log, VIEWER: settings.get("view")}
    onlookers = [entry for entry in wanted if wanted[entry]]
    with TemporaryDirectory(prefix="lbf-") as folder:
        devices = {"emulated": folder} if through_driver else {}
        overrides = {
            "bridge": {**settings, **devices, "listen": 0.0},
            "driver": {**devices, **PATIENT},
            "recorder": {"bags": bags},
            "logger": {"path": str(log)},
        }
        with open_graph(overrides, [*SIMULATION, *[DRIVER] * through_driver, *onlookers]) as graph:
            nodes = graph.nodes
            if settings.get("fault"):
                inject(graph)
            if through_driver and settings.get("quiet"):
                nodes[DRIVER.name].get_logger().set_level(LoggingSeverity.WARN)
            yield graph
            if nodes[BRIDGE.name].wind_down() and nodes[BRIDGE.name].report:  # for them to hear
                graph.spin_until(lambda: all(nodes[entry.name].wind_down() for entry in onlookers))
            if log and nodes[LOGGER.name].failure and not settings.get("quiet"):
                print(f"lbf: no log of this run: {nodes[LOGGER.name].failure}", file=sys.stderr)
