"""Score a stereo back end against the true depth of simulated courses."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from lbf_cli.flags import add_flags, given, number
from lbf_common.files import check_result, write_json
from lbf_common.progress import progress_bar
from lbf_depth.settings import Matcher
from lbf_sim.conditions import Conditions
from lbf_sim.settings import Settings

VERSION = 1
FULL_SIZE = (640, 480)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--trials", type=number(int, 1, 10_000), default=20, metavar="N", help="rooms (default: 20)"
    )
    add("--seed", type=number(int, 0, 10**9), default=1000, metavar="N", help="default: 1000")
    add("--json", type=Path, metavar="FILE", help="write the scores")
    add_flags(parser, Matcher)
    add_flags(parser, Settings, ["conditions"])


def run(args: Namespace) -> int:
    import numpy as np

    from lbf_depth.backends import OpenCvBackend
    from lbf_depth.loading import load_backend
    from lbf_sim.depth_accuracy import Accuracy, measure

    if args.json:
        check_result(args.json)
    matcher, conditions = Matcher(**given(args, Matcher)), Conditions.parse(args.conditions or "")
    # A network's size is fixed when it is exported.
    backends = [load_backend(matcher)]
    if matcher.backend == "opencv":
        backends.append(OpenCvBackend(FULL_SIZE))
    rows = []
    with progress_bar("depth") as report:
        for trial in range(args.trials):
            rows.append(measure(backends, args.seed + trial, conditions))
            report((trial + 1) / args.trials)
    means = np.nanmean(np.concatenate(rows), axis=0)
    scores = []
    for backend, row in zip(backends, means.round(4).tolist(), strict=True):
        score = Accuracy(*row)
        scores.append({"size": backend.size, **score._asdict()})
        print(
            "{}x{}: ".format(*backend.size)
            + f"mean error {1000 * score.error:.1f} mm, Chamfer distance "
            + f"{1000 * score.chamfer:.1f} mm, "
            + f"{score.valid:.0%} valid, {score.gross:.1%} of those grossly wrong"
        )
    if args.json:
        settings = {**asdict(matcher), "conditions": args.conditions or ""}
        write_json(args.json, {"version": VERSION, **settings, "scores": scores})
    return 0
