"""Score whole runs, from stereo images to the referee's verdict, over many seeds."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from lbf_cli.flags import add_cluster_argument, add_flags, flag_of, given, number
from lbf_cli.sim import CONDITIONS, add_driver_flag, given_faults
from lbf_cli.tables import print_table, rate_text
from lbf_common.errors import InputError, plain
from lbf_common.files import write_json
from lbf_eval.course_runs import Run
from lbf_eval.courses import CourseScore, Route, score_courses, together
from lbf_sim.report import NO_SCORES, NOT_STEREO
from lbf_sim.settings import Settings

VERSION = 1
SHARED = [name for name in CONDITIONS if name not in Route._fields]
HEADINGS = (
    *("course", "runs", "finished\nor cleared", "with\nno fall", "and\nno bump"),
    *("runs with\na fall", "runs with\na bump", "median\ns", "odometry\nend, worst"),
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = f"one or more, each as for `lbf sim`, or a folder of files (default: {Settings.course})"
    add("--course", nargs="+", action="extend", help=text)
    for flag, low, high, default, meaning in (
        ("--trials", 1, 10_000, 20, "runs of each course"),
        ("--seed", 0, 10**9, 1000, "that of the first run; the others count up"),
    ):
        text = f"{meaning} (default: {default})"
        add(flag, type=number(int, low, high), default=default, metavar="N", help=text)
    add("--json", type=Path, metavar="FILE", help="write scores and every report")
    for flag, form in (("--start", "X,Y,YAW_DEG"), ("--goal", "X,Y")):
        text = f"in place of the course's; repeat it for more routes. Write {flag}=-1,..."
        add(flag, action="append", default=[], metavar=form, help=text)
    text = "also compare each run's time with that of the best route on the true map"
    add("--best-route", action="store_true", help=text)
    add_flags(parser, Settings, SHARED)
    add_driver_flag(parser)
    add_cluster_argument(parser)


def run(args: Namespace) -> int:
    shared = given(args, Settings, SHARED) | given_faults(args)
    courses, routes = args.course or [Settings.course], _routes(args.start, args.goal)
    for name in courses:
        Settings(course=name, json=str(args.json or ""), **shared).check_outputs()
    shared["through_driver"] = args.through_driver
    scores = score_courses(
        courses,
        trials=args.trials,
        seed=args.seed,
        routes=routes,
        best_route=args.best_route,
        ray=args.ray,
        **shared,
    )
    show(scores)
    if args.json:
        places = {key: getattr(args, key) for key in Route._fields}
        document = {
            "version": VERSION,
            "settings": shared | {key: one[0] for key, one in places.items() if len(one) == 1},
            "all": together(scores).as_json(),
            "courses": [s.as_json() | {"runs": [run.as_json() for run in s.runs]} for s in scores],
        }
        write_json(args.json, document)
    return 0


def _routes(starts: list[str], goals: list[str]) -> list[Route]:
    """The first start with the first goal, and so on. A single one serves every route."""
    count = max(len(starts), len(goals))
    starts, goals = (ends if len(ends) > 1 else (ends or [""]) * count for ends in (starts, goals))
    if len(starts) != len(goals):
        raise InputError(f"{len(starts)} of --start and {len(goals)} of --goal; give them in pairs")
    return list(map(Route, starts, goals))


def show(scores: Sequence[CourseScore]) -> None:
    total = together(scores)
    rows = [row for score in scores for row in _rows(score)]
    print_table(HEADINGS, rows + [next(_rows(total))] * (len(scores) > 1))
    if routed := sum(bool(run.best_seconds) for run in total.runs):
        ratio = total.median_time_ratio
        took = f"took {ratio:g} times as long as its best route" if ratio else "did not finish"
        print(f"The median run {took}. A route was found for {routed} of {len(total.runs)} runs.")
    if any(run.settings.get("cameras") == "truth" for run in total.runs):
        print(NOT_STEREO)
    if any(run.settings.get("no_scores") for run in total.runs):
        print(NO_SCORES)
    for cause, runs in total.troubles.items():
        print(f"\n{len(runs)} of {len(total.runs)}: {plain(cause)}")
        for run in runs:
            assert run.trouble
            where = "{:.1f} s, at {:.2f},{:.2f}".format(run.trouble.time, *run.trouble.place)
            print(plain(f"  {where}: {replay_command(run)}"))


def _rows(score: CourseScore) -> Iterator[Sequence[object]]:
    rates = (score.finished, score.succeeded, score.clean, score.fell, score.bumped)
    drift = score.median_drift and "{:.1%}, {:.1%}".format(*score.median_drift)
    yield score.name, len(score.runs), *map(rate_text, rates), _seconds(score.median_seconds), drift
    for item in score.obstacles:
        yield (
            f"  {item.type}",
            "",
            rate_text(item.cleared),
            *[""] * 4,
            _seconds(item.median_seconds),
        )


def _seconds(seconds: float | None) -> str | None:
    return None if seconds is None else f"{seconds:.1f}"


def replay_command(run: Run) -> str:
    """With no log, one that runs it again."""
    if run.log:
        return shlex.join(["./lbf", "replay", str(run.log)])
    flags = [
        flag_of(name) + ("" if value is True else f"={value}")
        for name, value in run.settings.items()
    ]
    return shlex.join(["./lbf", "sim", *flags, *["--through-driver"] * run.through_driver])
