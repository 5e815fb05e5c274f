"""Score whole runs, from stereo images to the referee's verdict, over many seeds."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from rich.console import Console
from rich.table import Table

from lbf_bringup.graph import simulation_parameters
from lbf_cli.flags import add_cluster_argument, add_flags, given, number
from lbf_cli.sim import CONDITIONS, add_driver_flag, given_faults
from lbf_common.errors import InputError
from lbf_common.files import write_json
from lbf_eval.simulation import simulate
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job
from lbf_sim.course import load_course
from lbf_sim.report import NOT_STEREO, Report, plain
from lbf_sim.settings import Settings
from lbf_skills.catalogue import load_catalogue

VERSION = 1
COUNTS = ("finished", "finished_without_falls", "finished_without_bumps")


class BrokenRunError(Exception):
    """The graph failed, which says nothing about the robot, so it is not kept as a result."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--course",
        nargs="+",
        action="extend",
        help=f"one or more, each as for `lbf sim` (default: {Settings.course})",
    )
    for flag, low, high, default, meaning in (
        ("--trials", 1, 10_000, 20, "runs of each course"),
        ("--seed", 0, 10**9, 1000, "that of the first run; the others count up"),
    ):
        text = f"{meaning} (default: {default})"
        parser.add_argument(
            flag, type=number(int, low, high), default=default, metavar="N", help=text
        )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write scores and every report")
    add_flags(parser, Settings, CONDITIONS)
    add_driver_flag(parser)
    add_cluster_argument(parser)


def run(args: Namespace) -> int:
    shared = given(args, Settings, CONDITIONS) | given_faults(args)
    contents = {name: _content(course=name, **shared) for name in args.course or [Settings.course]}
    inputs = [simulation_parameters(), *load_catalogue(args.skills).sources()]
    meshes = {item["file"] for content in contents.values() for item in content["obstacles"]}
    inputs += [path for name in sorted(meshes - {None}) if (path := Path(name)).is_file()]
    if args.robot_model:
        model = Path(args.robot_model)
        if not model.is_file():
            raise InputError(f"{model}: no such file; give ToddlerBot's own MJCF file")
        inputs += [model, *sorted(model.parent.glob("*.xml"))]  # those that it may include
    for name in contents:
        Settings(course=name, json=str(args.json or ""), **shared).check_outputs()

    jobs = [
        {
            "settings": {"course": name, "seed": seed, **shared},
            "content": content,
            "through_driver": args.through_driver,
        }
        for name, content in contents.items()
        for seed in range(args.seed, args.seed + args.trials)
    ]
    try:
        reports = run_trials("courses", trial, jobs, inputs, args.ray)
    except BrokenRunError as error:
        print(f"lbf: {error}", file=sys.stderr)
        return 1
    scores = [
        summarise(name, reports[i * args.trials : (i + 1) * args.trials])
        for i, name in enumerate(contents)
    ]
    show(scores)
    if args.cameras == "truth":
        print(NOT_STEREO)
    if args.json:
        document = {
            "version": VERSION,
            "settings": shared | {"through_driver": args.through_driver},
            "courses": scores,
        }
        write_json(args.json, document)
    return 0


def _content(**chosen: Any) -> dict[str, Any]:
    settings = Settings(**chosen)
    own = load_catalogue(settings.skills).terrains
    return load_course(settings.course, own, settings.start, settings.goal).model_dump(mode="json")


def trial(job: Job) -> Report:
    settings = job["settings"]
    if _content(**settings) != job["content"]:
        raise InputError(f"{settings['course']}: changed during the evaluation; run it again")
    report = simulate({**settings, "quiet": True}, job["through_driver"])
    if report["fault"]:
        raise BrokenRunError(f"{settings['course']}, seed {settings['seed']}: {report['ending']}")
    return {"seed": settings["seed"], **report}


def summarise(name: str, reports: Sequence[Report]) -> dict[str, Any]:
    return {
        "name": name,
        "trials": len(reports),
        "finished": sum(report["finished"] for report in reports),
        "finished_without_falls": sum(r["finished"] and not r["falls"] for r in reports),
        "finished_without_bumps": sum(r["finished"] and not r["bumps"] for r in reports),
        "median_seconds": _median([r["sim_seconds"] if r["finished"] else None for r in reports]),
        "obstacles": [
            {
                "type": attempts[0]["type"],
                "cleared": sum(attempt["cleared"] for attempt in attempts),
                "median_seconds": _median([attempt["seconds"] for attempt in attempts]),
            }
            for attempts in zip(*(report["obstacles"] for report in reports), strict=True)
        ],
        "runs": list(reports),
    }


def _median(times: Sequence[float | None]) -> float | None:
    """A failure counts as infinitely long. None if the median is one."""
    middle = median(math.inf if time is None else time for time in times)
    return round(middle, 2) if math.isfinite(middle) else None


def show(scores: Sequence[dict[str, Any]]) -> None:
    table = Table("course", "finished or cleared", "with no fall", "no bump", "median s", box=None)
    for score in scores:
        total = f" of {score['trials']}"
        counts = [f"{score[key]}{total}" for key in COUNTS]
        table.add_row(plain(score["name"]), *counts, _seconds(score), style="bold")
        for item in score["obstacles"]:
            table.add_row(f"  {item['type']}", f"{item['cleared']}{total}", "", "", _seconds(item))
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    for score in scores:
        for report in score["runs"]:
            if report["falls"] or not report["finished"]:
                line = f"{score['name']}, seed {report['seed']}: {report['ending']}"
                console.print(plain(f"{line}; falls: {report['falls']}"), soft_wrap=True)


def _seconds(score: dict[str, Any]) -> str:
    return "-" if score["median_seconds"] is None else f"{score['median_seconds']:.1f}"
