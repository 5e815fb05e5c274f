"""Run the robot through a simulated course."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from lbf_bringup.graph import BRIDGE, DRIVER, RECORDER, SIMULATION
from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError
from lbf_common.interrupts import stop_requests
from lbf_sim.faults import KINDS
from lbf_sim.settings import Settings

if TYPE_CHECKING:
    from lbf_cli.runner import Graph

# Those that shape a run, and so make sense for many.
CONDITIONS = (
    *("skills", "robot", "robot_model", "depth_rate", "push_time", "cameras", "time_limit"),
    *("conditions", "start", "goal"),
)
FLAGS = ("course", "seed", "view", "video", "json", *CONDITIONS, "realtime")
PATIENT = {"lockstep": True, "reply_timeout": 1.0}  # the emulated servos share the driver's cores


def add_arguments(parser: ArgumentParser) -> None:
    add_flags(parser, Settings, FLAGS)
    add_driver_flag(parser)
    parser.add_argument("--record", metavar="DIR", help="write an MCAP bag in this folder")


def add_driver_flag(parser: ArgumentParser) -> None:
    text = "run the real driver, against emulated servos and IMUs"
    parser.add_argument("--through-driver", action="store_true", help=text)
    text = f"with the driver; repeatable. KIND is one of: {', '.join(KINDS)}"
    parser.add_argument("--fault", action="append", metavar="KIND@START+SECONDS", help=text)


def given_faults(args: Namespace) -> dict[str, Any]:
    """As the bridge's setting."""
    if args.fault and not args.through_driver:
        raise InputError("--fault needs --through-driver, since the driver is what answers faults")
    return {"fault": ",".join(args.fault)} if args.fault else {}


def run(args: Namespace) -> int:
    from lbf_sim.course import load_course
    from lbf_skills.catalogue import load_catalogue

    chosen = given(args, Settings, FLAGS) | given_faults(args)
    settings = Settings(**chosen)
    # Mistakes are reported before the slow imports.
    load_course(
        settings.course, load_catalogue(settings.skills).terrains, settings.start, settings.goal
    )
    settings.check_outputs()

    return 0 if simulate(chosen, args.through_driver, args.record)["finished"] else 1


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

    from lbf_cli.node_faults import inject
    from lbf_cli.runner import open_graph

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
