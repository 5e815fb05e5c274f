"""Score each skill against the height of its obstacle, well past what it was trained on."""

import io
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from lbf_cli.eval_skills import add_trial_arguments, chosen_policies, circumstances, run_cases
from lbf_common.errors import InputError
from lbf_common.files import check_result, write_atomic, write_json

VERSION = 1
SHARES = [-0.75, -0.375, 0.0, 0.5, 1.0, 1.25, 1.5, 2.0]  # of the way through the trained range
LOWEST = 0.01  # m


def add_arguments(parser: ArgumentParser) -> None:
    add_trial_arguments(parser, 20, "those that cross an obstacle")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the scores, as a PNG")


def run(args: Namespace) -> int:
    catalogue, policies = chosen_policies(args, lambda s: s.kind == "terrain" and not s.turn)
    if args.plot:
        check_result(args.plot)
    scores, cases = [], []
    for path, spec in policies.items():
        staged = catalogue[catalogue.staged_by(spec.skill)]
        if not (staged.terrain and staged.entry and staged.entry.height):
            raise InputError(f"{spec.skill} has no `terrain` with a range of heights to vary")
        low, high = staged.entry.height
        heights = sorted({max(LOWEST, round(low + s * (high - low), 3)) for s in SHARES})
        scores.append({"name": spec.skill, "trained": [low, high], "heights": heights})
        cases += [(path, height) for height in heights]
    results = iter(run_cases(args, catalogue, cases))
    for score in scores:
        own = [next(results) for _ in score["heights"]]
        score["trials"] = [len(columns["success"]) for columns in own]
        score["successes"] = [sum(columns["success"]) for columns in own]
        score["replay_successes"] = [sum(columns["replay_success"]) for columns in own]
        print(f"{score['name']}: height in m, then passed, replay and trials")
        for row in zip(
            *map(score.get, ("heights", "successes", "replay_successes", "trials")), strict=True
        ):
            print("  {:.3f} {:5} {:5} {:5}".format(*row))
    if args.json:
        write_json(args.json, {"version": VERSION, **circumstances(args), "skills": scores})
    if args.plot:
        write_atomic(args.plot, _plot(scores))
    return 0


def _plot(scores: list[dict[str, Any]]) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(max(4, 2.4 * len(scores)), 2.8), layout="constrained")
    panels = figure.subplots(1, len(scores), sharey=True, squeeze=False)[0]
    for panel, score in zip(panels, scores, strict=True):
        panel.axvspan(*(100 * h for h in score["trained"]), color="0.9", label="trained on")
        for key, style, label in (
            ("successes", "o-", "policy"),
            ("replay_successes", "x--", "replay"),
        ):
            rows = zip(score["heights"], score[key], score["trials"], strict=True)
            points = [
                (100 * height, 100 * passed / tried) for height, passed, tried in rows if tried
            ]
            panel.plot(*zip(*points, strict=True), style, label=label)
        panel.set_title(score["name"], parse_math=False)
        panel.set(xlabel="height, cm", ylim=(-4, 104))
    panels[0].set_ylabel("passed, %")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()
