"""Score what bracing for a fall is worth, and getting up under or beside things."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from lbf_cli.flags import number
from lbf_cli.tables import print_table, rate_text
from lbf_common.files import check_result, write_json
from lbf_common.settings import SKILLS
from lbf_eval.confines import SCENES
from lbf_eval.falls import Setup, score_bracing, score_escapes
from lbf_eval.rates import Rate

VERSION = 1
FORCES = ("head N", "90th percentile", "body N", "90th percentile")


def add_arguments(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument, Setup()
    text = "`bracing`: the same pushes with it off and on; `escapes`: getting up afterwards"
    add("suite", choices=["bracing", "escapes"], help=text)
    text = f"for `escapes`; one or more of {', '.join(SCENES)} (default: all)"
    add("--scene", nargs="+", choices=SCENES, default=SCENES, metavar="NAME", help=text)
    text = f"pushes for each row (default: {usual.trials})"
    add("--trials", type=number(int, 1, 100_000), default=usual.trials, metavar="N", help=text)
    text = f"default: {usual.seed}"
    add("--seed", type=number(int, 0, 10**9), default=usual.seed, metavar="N", help=text)
    add("--skills", default="", metavar="DIR", help=SKILLS)
    text = "worse robots and floors: `harsh`, or as in delay=2,friction=0.4"
    add("--conditions", default="", metavar="NAME=VALUE,...", help=text)
    text = "ToddlerBot's own file for the 2xc, in place of our description"
    add("--robot-model", default="", metavar="MJCF", help=text)
    add("--json", type=Path, metavar="FILE", help="write every trial's result")


def run(args: Namespace) -> int:
    if args.json:
        check_result(args.json)
    setup = Setup(args.trials, args.seed, args.skills, args.conditions, args.robot_model)
    if args.suite == "bracing":
        scores, headings = score_bracing(setup), ["bracing", "pushes", "falls", "head spared"]
        own = [[rate_text(score.head_spared)] for score in scores]
    else:
        scores, headings = score_escapes(args.scene, setup), ["scene", "pushes", "falls", "got up"]
        headings.append("seconds")
        own = [
            [rate_text(Rate.of(fall["success"] for fall in s.falls)), f"{s.percentile('seconds')}"]
            for s in scores
        ]
    forces = [(f"{part}_newtons", share) for part in ("head", "body") for share in (50, 90)]
    rows = [
        [s.case, len(s.trials), len(s.falls), *cells, *(s.percentile(*force) for force in forces)]
        for s, cells in zip(scores, own, strict=True)
    ]
    print_table([*headings, *FORCES], rows)
    if args.json:
        trials = {score.case: score.trials for score in scores}
        document = {"version": VERSION, "suite": args.suite, "setup": asdict(setup)}
        write_json(args.json, document | {"trials": trials})
    return 0
