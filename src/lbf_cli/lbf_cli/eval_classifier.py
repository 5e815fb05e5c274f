"""Score the classifier on frames of runs that training never draws, for both kinds of depth."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from lbf_cli.flags import add_cluster_argument, number
from lbf_cli.tables import interval_text, print_table
from lbf_common.files import check_result, write_json
from lbf_common.settings import SKILLS

VERSION = 1


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", type=number(int, 1, 10_000), default=25, metavar="N", help="runs (default: 25)")
    add("--seed", type=number(int, 0, 10**9), default=0, metavar="N", help="any is held out")
    add("--model", type=Path, metavar="FILE", help="an ONNX file (default: the one in use)")
    add("--skills", default="", metavar="DIR", help=SKILLS)
    add("--data", type=Path, metavar="DIR", help="score on the output of `lbf dataset` instead")
    add_cluster_argument(parser)
    add("--json", type=Path, metavar="FILE", help="write the confusion matrices and recalls")


def run(args: Namespace) -> int:
    from lbf_eval.classifier import score_classifier

    if args.json:
        check_result(args.json)
    score = score_classifier(
        args.model,
        trials=args.trials,
        seed=args.seed,
        skills=args.skills,
        data=args.data,
        ray=args.ray,
    )
    for kind, recalls in score.depth.items():
        mean = f"{recalls.mean_recall:.1%} {interval_text(recalls.mean_interval)}"
        print(f"{kind} depth: mean per-class recall {mean}")
        columns = zip(
            score.skills, recalls.confusion, recalls.recall, recalls.intervals, strict=True
        )
        rows = [
            (f"{i} {skill}", *frames, interval and f"{recall:.1%} {interval_text(interval)}")
            for i, (skill, frames, recall, interval) in enumerate(columns, 1)
        ]
        print_table(("true \\ chosen", *map(str, range(1, len(rows) + 1)), "recall"), rows)
    if args.json:
        write_json(args.json, {"version": VERSION, "seed": args.seed, **asdict(score)})
    return 0
