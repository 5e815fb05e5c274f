"""Score how the robot bears faults, through the real driver on emulated devices."""

from argparse import ArgumentParser, Namespace
from itertools import groupby, product
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

from rich.console import Console
from rich.table import Table

from lbf_cli import eval_courses
from lbf_cli.flags import number
from lbf_common.files import check_result, write_json
from lbf_eval.fault_trials import SITUATIONS, lasting_trial
from lbf_eval.simulation import simulate
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job
from lbf_sim.faults import KINDS

VERSION = 1
COURSE, COURSE_SECONDS = "paper1", 200
PASSING = ("policy_late", "imu_frozen", "servo_silent")
# Suite -> kinds, and the ranges of the seconds that each fault lasts and that lie between them.
SUITES = {
    "passing": (PASSING, (0.06, 0.14), (8.0, 12.0)),
    "longest": (PASSING, (0.3, 0.3), (8.0, 12.0)),
    "late_ticks": (PASSING[:1], (0.02, 0.02), (1.0, 1.0)),
}
GENTLE = 15.0  # N on the head


def add_arguments(parser: ArgumentParser) -> None:
    text = f"`lasting`: one fault a trial; the others: many passing faults, along {COURSE}"
    parser.add_argument("suite", choices=[*SUITES, "lasting"], help=text)
    parser.add_argument("--trials", type=number(int, 1, 10_000), default=20, metavar="N")
    text = "that of the first run; the others count up (default: 1000)"
    parser.add_argument("--seed", type=number(int, 0, 10**9), default=1000, metavar="N", help=text)
    for flag, names in (("--situation", list(SITUATIONS)), ("--kind", list(KINDS))):
        text = f"for `lasting`; one or more of {', '.join(names)} (default: all)"
        parser.add_argument(
            flag, nargs="+", choices=names, default=names, metavar="NAME", help=text
        )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every trial's result")


def run(args: Namespace) -> int:
    if args.json:
        check_result(args.json)
    seeds = range(args.seed, args.seed + args.trials)
    if args.suite == "lasting":
        cases = product(args.situation, args.kind, seeds)
        jobs: list[Job] = [{"situation": s, "kind": k, "seed": seed} for s, k, seed in cases]
        results = run_trials("faults", lasting_trial, jobs)
        trials = [{**job, **result} for job, result in zip(jobs, results, strict=True)]
        _show_lasting(trials)
    else:
        trials = run_trials(
            "faults", passing_trial, [{"suite": args.suite, "seed": s} for s in seeds]
        )
        eval_courses.show([eval_courses.summarise(COURSE, trials)])
    if args.json:
        write_json(args.json, {"version": VERSION, "suite": args.suite, "trials": trials})
    return 0


def draw_faults(suite: str, seed: int) -> str:
    (kinds, lengths, gaps), rng = SUITES[suite], Random(seed)
    faults, start = [], rng.uniform(0, gaps[1])
    while start < COURSE_SECONDS:
        faults.append(f"{rng.choice(kinds)}@{start:.2f}+{rng.uniform(*lengths):.2f}")
        start += rng.uniform(*gaps)
    return ",".join(faults)


def passing_trial(job: Job) -> dict[str, Any]:
    settings = {"seed": job["seed"], "fault": draw_faults(job["suite"], job["seed"])}
    report = simulate({**settings, "course": COURSE, "quiet": True}, through_driver=True)
    return {"seed": job["seed"], "faults": settings["fault"], **report}


def _show_lasting(trials: list[dict[str, Any]]) -> None:
    headings = (f"head within {GENTLE:g} N", "worst head N", "median body N")
    table = Table("situation", "fault", *headings, box=None)
    for case, group in groupby(trials, lambda trial: (trial["situation"], trial["kind"])):
        heads, bodies = zip(*((t["head_newtons"], t["body_newtons"]) for t in group), strict=True)
        gentle = f"{sum(head <= GENTLE for head in heads)} of {len(heads)}"
        table.add_row(*case, gentle, f"{max(heads):.0f}", f"{median(bodies):.0f}")
    Console().print(table)
