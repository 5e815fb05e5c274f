"""Score each skill on its own, beside a plain replay of its motion."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median
from typing import Any

from rich.console import Console
from rich.table import Table

from lbf_cli.sim import number
from lbf_cli.trials import Job, run_trials
from lbf_common.files import write_json
from lbf_sim.settings import check_output

VERSION = 1
BATCH = 20  # trials that run as one job


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="SKILL", help="default: all of them")
    add("--skills", type=Path, metavar="DIR", help="a folder of skills (default: the shipped ones)")
    add("--policy", type=Path, metavar="FILE", help="score this file instead of the one in use")
    add("--trials", type=number(int, 1, 100_000), default=200, metavar="N", help="default: 200")
    add("--seed", type=number(int, 0, 10**9), default=1000, metavar="N", help="default: 1000")
    add("--json", type=Path, metavar="FILE", help="write the scores")
    add("--filmstrips", type=Path, metavar="DIR", help="also draw one run of each skill there")


def run(args: Namespace) -> int:
    from lbf_description.robot import load_robot
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy

    if args.json:
        check_output(args.json)
    catalogue = load_catalogue(args.skills)
    paths = [catalogue.policy_path(name) for name in args.names or catalogue if catalogue[name]]
    policies = {p: Policy(p, load_robot()).spec for p in ([args.policy] if args.policy else paths)}
    for path, spec in policies.items() if args.filmstrips else ():
        from lbf_motion.filmstrip import draw_filmstrip
        from lbf_training.episodes import record

        episode = record(catalogue[spec.skill], Policy(path, load_robot()), args.seed)
        check_output(picture := args.filmstrips / f"{spec.skill}.png")
        draw_filmstrip(*episode, picture)
    jobs = [
        {
            "skills": str(args.skills or ""),
            "policy": str(path),
            "seed": [args.seed, first],
            "trials": min(BATCH, args.trials - first),
        }
        for path in policies
        for first in range(0, args.trials, BATCH)
    ]
    inputs = [*policies, *sorted(p for p in catalogue.folder.iterdir() if p.is_file())]
    results = run_trials("skills", trial, jobs, inputs)
    scores = []
    for path, spec in policies.items():
        own = [r for job, r in zip(jobs, results, strict=True) if job["policy"] == str(path)]
        columns = {key: [value for result in own for value in result[key]] for key in own[0]}
        scores.append(_summary(spec.skill, spec.training_steps, bool(spec.speeds), columns))
    _show(scores)
    if args.json:
        document = {"version": VERSION, "skills": scores}
        write_json(args.json, document)
    return 0


def trial(job: Job) -> dict[str, list[float]]:
    import numpy as np

    from lbf_description.robot import load_robot
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy
    from lbf_training.evaluation import run_trials as run_skill
    from lbf_training.starts import handovers

    catalogue, policy = load_catalogue(job["skills"]), Policy(Path(job["policy"]), load_robot())
    # Three words of entropy, where training has two, so that no seed can repeat a training draw.
    rng, spec = np.random.default_rng([*job["seed"], 1]), policy.spec
    starts = handovers(catalogue, spec.skill, spec, job["trials"], rng)
    skill, seed = catalogue[spec.skill], int(rng.integers(2**32))
    trained, replayed = (
        run_skill(skill, spec, network, starts, seed) for network in (policy, None)
    )
    columns = {**asdict(trained), "replay_success": replayed.success}
    return {name: values.tolist() for name, values in columns.items()}


def _summary(name: str, steps: int, gait: bool, columns: dict[str, list[float]]) -> dict[str, Any]:
    return {
        "name": name,
        "trials": len(columns["success"]),
        "successes": sum(columns["success"]),
        "replay_successes": sum(columns["replay_success"]),
        "training_steps": steps,
        "peak_force": round(median(columns["peak_force"]), 1),
        "seconds_at_limit": round(median(columns["seconds_at_limit"]), 2),
        "speed_error": round(mean(columns["speed_error"]), 3) if gait else None,
        "turn_error": round(mean(columns["turn_error"]), 3) if gait else None,
    }


def _show(scores: list[dict[str, Any]]) -> None:
    headings = "skill,trials,passed,replay,steps,peak\nN,s at\nlimit,m/s\noff,rad/s\noff"
    table = Table(*headings.split(","), box=None, pad_edge=False)
    for score in scores:
        table.add_row(*("" if value is None else str(value) for value in score.values()))
    Console(markup=False, emoji=False, highlight=False).print(table)
