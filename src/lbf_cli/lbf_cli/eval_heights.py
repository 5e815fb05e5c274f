"""Score each skill against the height of its obstacle, well past what it was trained on."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli.eval_skills import add_trial_arguments, chosen_trials, conclude
from lbf_cli.tables import print_table, rate_text
from lbf_common.files import check_result, write_atomic


def add_arguments(parser: ArgumentParser) -> None:
    add_trial_arguments(parser, 20, "those that cross an obstacle")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the scores, as a PNG")


def run(args: Namespace) -> int:
    from lbf_eval.heights import draw_curves, score_heights
    from lbf_eval.skills import compare

    policies, setup = chosen_trials(args, lambda s: s.kind == "terrain" and not s.turn)
    if args.plot:
        check_result(args.plot)
    curves = score_heights(policies, setup)
    comparisons = compare([score for curve in curves for score in curve.scores.values()])
    rows = [
        (name, f"{height:.3f}", len(s.passed), rate_text(s.success), rate_text(s.replay))
        for curve in curves
        for name in [curve.policy if comparisons else curve.name]
        for height, s in curve.scores.items()
    ]
    print_table(("skill", "height, m", "trials", "passed", "replay"), rows)
    conclude(args, [curve.as_json() for curve in curves], comparisons)
    if args.plot:
        write_atomic(args.plot, draw_curves(curves))
    return 0
