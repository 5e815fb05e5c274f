"""Measure the speed figures, each beside its baseline."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from lbf_cli.flags import number
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import check_result, write_json

BASELINES = {
    "policy_round_trip": "a node that only echoes",
    "reading_to_command": "a node that only echoes",
    "perception_rate": "the stereo matcher alone",
    "route_time": "scipy's search alone",
    "physics_rate": "ToddlerBot's own model",
    "training_rate": "our physics alone",
    "sim_speed": "real time",
    "robot_memory": "one node that only echoes",
    "driver_tick": "the SDK's bare reads and writes",
    "editor_drag": "IK alone",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="FIGURE", help=f"default: all of {', '.join(BASELINES)}")
    add("--json", type=Path, metavar="FILE", help="write the figures")
    add(
        "--robot-model", type=Path, metavar="MJCF", help="ToddlerBot's own 2xc file, for a baseline"
    )
    text = "for route_time (default: room) and sim_speed (default: paper1)"
    add("--course", metavar="NAME_OR_FILE", help=text)
    text = "how long reading_to_command and robot_memory run the robot (default: 0.5)"
    add("--minutes", type=number(float, 0.1, 600), default=0.5, metavar="N", help=text)


def run(args: Namespace) -> int:
    for name in set(args.names) - set(BASELINES):
        raise InputError(unknown_name("figure", name, BASELINES))
    if args.json:
        check_result(args.json)
    figures = {}
    for name in args.names or BASELINES:
        figures[name] = figure = import_module(f"lbf_cli.benchmarks.{name}").measure(args)
        value, unit, baseline = figure["value"], figure["unit"], figure["baseline"]
        beside = f"{baseline:g}, ratio {value / baseline:.2f}" if baseline else "not given"
        more = [f"{k} {v:g}" for k, v in figure.items() if k not in ("value", "unit", "baseline")]
        print(
            f"{name}: {value:g} {unit}", f"{BASELINES[name]}: {beside}", *more, sep="; ", flush=True
        )
        if args.json:
            write_json(args.json, figures)
    return 0
