"""Run the robot through a simulated course."""

from argparse import ArgumentParser, Namespace
from tempfile import TemporaryDirectory
from typing import Any

from lbf_bringup.graph import DRIVER, RECORDER, SIMULATION
from lbf_cli.flags import add_flags, given
from lbf_sim.settings import Settings

# Those that shape a run, and so make sense for many.
CONDITIONS = (
    *("skills", "robot", "robot_model", "depth_rate", "push_time", "cameras", "time_limit"),
    "conditions",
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


def run(args: Namespace) -> int:
    from lbf_sim.course import load_course
    from lbf_skills.catalogue import load_catalogue

    chosen = given(args, Settings, FLAGS)
    settings = Settings(**chosen)
    # Mistakes are reported before the slow imports.
    load_course(settings.course, load_catalogue(settings.skills).terrains)
    settings.check_outputs()

    return 0 if simulate(chosen, args.through_driver, args.record)["finished"] else 1


def simulate(
    settings: dict[str, Any], through_driver: bool = False, bags: str | None = None
) -> dict[str, Any]:
    """One run's report. The runner's graph is cut off from any robot, so it need not listen."""
    from lbf_cli.runner import run_graph

    entries = [*SIMULATION, *[DRIVER] * through_driver, *[RECORDER] * bool(bags)]
    with TemporaryDirectory(prefix="lbf-") as folder:
        devices = {"emulated": folder} if through_driver else {}
        overrides = {
            "bridge": {**settings, **devices, "listen": 0.0},
            "driver": {**devices, **PATIENT},
            "recorder": {"bags": bags},
        }
        return run_graph(overrides, entries)
