"""Run the robot through a simulated course."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError, plain
from lbf_eval.simulation import simulate
from lbf_operator.logs import is_whole, new_log
from lbf_sim.faults import KINDS
from lbf_sim.settings import Settings

# Those that shape a run, and so make sense for many.
CONDITIONS = (
    *("skills", "robot", "robot_model", "depth_rate", "push_time", "cameras", "time_limit"),
    *("conditions", "start", "goal", "no_scores"),
)
FLAGS = ("course", "seed", "view", "video", "json", *CONDITIONS, "realtime")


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

    log = new_log(f"{Path(settings.course).stem} seed {settings.seed}")
    report = simulate(chosen, args.through_driver, args.record, log)
    if is_whole(log) and (report["falls"] or not report["finished"]):
        _explain(log)
    return 0 if report["finished"] else 1


def _explain(log: Path) -> None:
    from lbf_viewer.events import cause
    from lbf_viewer.loading import load_run
    from lbf_viewer.summary import sentence

    if event := cause(load_run(log)):
        print(plain(f"Cause: {sentence(event)}"))
    print(f"To see it: ./lbf replay {log}")
