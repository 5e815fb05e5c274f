"""Score how the robot bears faults, through the real driver on emulated devices."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli import eval_courses
from lbf_cli.flags import number
from lbf_cli.tables import print_table, rate_text
from lbf_common.files import check_result, write_json
from lbf_eval.fault_trials import SITUATIONS
from lbf_eval.faults import COURSE, GENTLE, SUITES, score_lasting, score_passing
from lbf_sim.faults import KINDS

VERSION = 1
HEADINGS = (
    *("situation", "fault", "trials"),
    *(f"head within {GENTLE:g} N", "worst head N", "median body N"),
)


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
        lasting = score_lasting(args.situation, args.kind, seeds)
        rows = [
            (s.situation, s.kind, len(s.trials), rate_text(s.gentle), *map(round, newtons))
            for s in lasting
            for newtons in [(s.worst_head_newtons, s.median_body_newtons)]
        ]
        print_table(HEADINGS, rows)
        scores, trials = [s.as_json() for s in lasting], [t for s in lasting for t in s.trials]
    else:
        eval_courses.show([passing := score_passing(args.suite, seeds)])
        scores = [passing.as_json()]
        trials = [run.as_json() | {"faults": run.settings["fault"]} for run in passing.runs]
    if args.json:
        document = {"version": VERSION, "suite": args.suite, "scores": scores, "trials": trials}
        write_json(args.json, document)
    return 0
