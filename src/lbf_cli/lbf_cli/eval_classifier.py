"""Score the classifier on frames of runs that training never draws, for both kinds of depth."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from lbf_cli.flags import add_cluster_argument, number
from lbf_common.files import check_result, write_json
from lbf_common.settings import SKILLS
from lbf_eval.trials import run_trials

VERSION = 1


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--trials", type=number(int, 1, 10_000), default=25, metavar="N", help="runs (default: 25)")
    add("--seed", type=number(int, 0, 10**9), default=0, metavar="N", help="any is held out")
    add("--model", type=Path, metavar="FILE", help="an ONNX file (default: the one in use)")
    add("--skills", default="", metavar="DIR", help=SKILLS)
    add_cluster_argument(parser)
    add("--json", type=Path, metavar="FILE", help="write the confusion matrices and recalls")


def run(args: Namespace) -> int:
    from lbf_skills.catalogue import load_catalogue
    from lbf_training.classifier import scoring

    if args.json:
        check_result(args.json)
    classifier = scoring.load(args.model, args.skills)  # refused here, and not by every worker
    shared = {"model": str(classifier.path), "skills": args.skills, "labels": classifier.skills}
    jobs = [{**shared, "seed": args.seed, "run": run} for run in range(args.trials)]
    inputs = [classifier.path, *load_catalogue(args.skills).sources()]
    counts = run_trials("classifier", scoring.score_run, jobs, inputs, args.ray)
    report = scoring.summarise(counts, classifier.skills)
    show(report)
    if args.json:
        write_json(args.json, {"version": VERSION, "seed": args.seed, **report})
    return 0


def show(report: dict[str, Any]) -> None:
    console, skills = Console(markup=False, highlight=False), report["skills"]
    for kind, score in report["depth"].items():
        table = Table("true \\ chosen", *map(str, range(1, len(skills) + 1)), "recall", box=None)
        rows = zip(skills, score["confusion"], score["recall"], strict=True)
        for i, (skill, row, recall) in enumerate(rows, 1):
            table.add_row(
                f"{i} {skill}", *map(str, row), "-" if recall is None else f"{recall:.1%}"
            )
        console.print(
            f"{kind} depth: mean per-class recall {score['mean_recall']:.1%}", style="bold"
        )
        console.print(table)
