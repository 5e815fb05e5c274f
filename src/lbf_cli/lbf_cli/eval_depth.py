"""Score a stereo back end against the true depth of simulated courses."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from lbf_cli.flags import add_flags, given, number
from lbf_common.files import check_result, write_json
from lbf_common.progress import progress_bar
from lbf_depth.settings import Matcher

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


def run(args: Namespace) -> int:
    import numpy as np

    from lbf_depth.backends import OpenCvBackend
    from lbf_depth.loading import load_backend
    from lbf_sim.depth_accuracy import Accuracy, measure

    if args.json:
        check_result(args.json)
    matcher = Matcher(**given(args, Matcher))
    # A network's size is fixed when it is exported.
    backends = [load_backend(matcher), *[OpenCvBackend(FULL_SIZE)] * (matcher.backend == "opencv")]
    rows = []
    with progress_bar("depth") as report:
        for trial in range(args.trials):
            rows.append(measure(backends, args.seed + trial))
            report((trial + 1) / args.trials)
    means = np.nanmean(np.concatenate(rows), axis=0)
    scores = []
    for backend, row in zip(backends, means.round(4).tolist(), strict=True):
        score = Accuracy(*row)
        scores.append({"size": backend.size, **score._asdict()})
        print(
            "{}x{}: mean error {:.1f} mm, Chamfer distance {:.1f} mm, {:.0%} valid".format(
                *backend.size, 1000 * score.error, 1000 * score.chamfer, score.valid
            )
        )
    if args.json:
        write_json(args.json, {"version": VERSION, **asdict(matcher), "scores": scores})
    return 0
