"""Score each skill on its own, beside a plain replay of its motion."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Table

from lbf_cli.flags import add_cluster_argument, number
from lbf_cli.overrides import add_set_argument, parse_overrides
from lbf_common.files import check_output, check_result, write_json
from lbf_common.settings import SKILLS
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job

if TYPE_CHECKING:
    from lbf_skills.catalogue import Catalogue
    from lbf_skills.control import PolicySpec
    from lbf_skills.skill import Skill
    from lbf_training.config import RolloutConfig

VERSION = 1
BATCH = 20  # trials that run as one job


def add_trial_arguments(parser: ArgumentParser, trials: int, subject: str) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="SKILL", help=f"default: {subject}")
    add("--skills", type=Path, metavar="DIR", help=SKILLS)
    add("--policy", type=Path, metavar="FILE", help="score this file instead of the one in use")
    count = number(int, 1, 100_000)
    add("--trials", type=count, default=trials, metavar="N", help=f"default: {trials}")
    add("--seed", type=number(int, 0, 10**9), default=1000, metavar="N", help="default: 1000")
    text = "worse robots and floors: `harsh`, or as in delay=2,friction=0.4"
    add("--conditions", default="", metavar="NAME=VALUE,...", help=text)
    add_set_argument(parser, "a field of the trials' terrain, commands or randomisation")
    add("--json", type=Path, metavar="FILE", help="write the scores")
    add_cluster_argument(parser)


def add_arguments(parser: ArgumentParser) -> None:
    add_trial_arguments(parser, 200, "all of them")
    text = "also draw one run of each skill there"
    parser.add_argument("--filmstrips", type=Path, metavar="DIR", help=text)


def run(args: Namespace) -> int:
    from lbf_description.robot import load_robot
    from lbf_skills.policy_file import Policy

    catalogue, policies = chosen_policies(args, lambda skill: True)
    for path, spec in policies.items() if args.filmstrips else ():
        from lbf_motion.filmstrip import draw_filmstrip
        from lbf_training.episodes import record

        check_output(picture := args.filmstrips / f"{spec.skill}.png")
        config = _config(catalogue[spec.skill], args.conditions, args.set)
        draw_filmstrip(*record(catalogue, Policy(path, load_robot()), args.seed, config), picture)
    results = run_cases(args, catalogue, [(path, None) for path in policies])
    scores = [
        _summary(spec.skill, spec.training_steps, bool(spec.speeds), columns)
        for spec, columns in zip(policies.values(), results, strict=True)
    ]
    _show(scores)
    if args.json:
        write_json(args.json, {"version": VERSION, **circumstances(args), "skills": scores})
    return 0


def circumstances(args: Namespace) -> dict[str, Any]:
    """How the trials depart from the usual."""
    return {"conditions": args.conditions, "set": args.set}


def _config(skill: "Skill", conditions: str, settings: Sequence[str]) -> "RolloutConfig":
    from lbf_training.defaults import trial_config

    given = [f"randomisation.conditions={conditions}"] if conditions else []
    return trial_config(skill, parse_overrides([*given, *settings]))


def chosen_policies(
    args: Namespace, by_default: Callable[["Skill"], bool]
) -> tuple["Catalogue", dict[Path, "PolicySpec"]]:
    from lbf_description.robot import load_robot
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy, load_policy

    if args.json:
        check_result(args.json)
    catalogue = load_catalogue(args.skills)
    names = args.names or [
        name for name in catalogue.own or catalogue if by_default(catalogue[name])
    ]
    if args.policy:
        return catalogue, {args.policy: Policy(args.policy, load_robot()).spec}
    specs = [load_policy(catalogue, name, load_robot()).spec for name in names if catalogue[name]]
    return catalogue, {catalogue.policy_path(spec.skill): spec for spec in specs}


def run_cases(
    args: Namespace, catalogue: "Catalogue", cases: Sequence[tuple[Path, float | None]]
) -> list[dict[str, list[float]]]:
    """Each figure of each trial, for every policy and height. None is any that it is for."""
    from lbf_training.terms import scripts

    firsts = range(0, args.trials, BATCH)
    jobs = [
        {
            "skills": str(args.skills or ""),
            "policy": str(path),
            "height": height,
            **circumstances(args),
            "seed": [args.seed, first, round(1000 * (height or 0))],
            "trials": min(BATCH, args.trials - first),
        }
        for path, height in cases
        for first in firsts
    ]
    files = [*catalogue.sources(), *scripts()]
    results = run_trials("skills", trial, jobs, [*{path: 0 for path, _ in cases}, *files], args.ray)
    batches = [results[i : i + len(firsts)] for i in range(0, len(jobs), len(firsts))]
    return [{key: [v for result in own for v in result[key]] for key in own[0]} for own in batches]


def trial(job: Job) -> dict[str, list[float]]:
    import numpy as np

    from lbf_description.robot import load_robot
    from lbf_motion.staging import at_height
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy
    from lbf_training.evaluation import Trials
    from lbf_training.evaluation import run_trials as run_skill
    from lbf_training.starts import NeverReachedError, set_up

    catalogue, policy = load_catalogue(job["skills"]), Policy(Path(job["policy"]), load_robot())
    # Four words of entropy, where training has two, so that no seed can repeat a training draw.
    rng, spec = np.random.default_rng([*job["seed"], 1]), policy.spec
    if job["height"]:
        staged = catalogue.staged_by(spec.skill)
        catalogue[staged] = at_height(catalogue[staged], job["height"])
    config = _config(catalogue[spec.skill], job["conditions"], job["set"])
    try:
        rollout, starts = set_up(catalogue, spec.skill, spec, job["trials"], rng, True, 1, config)
    except NeverReachedError:
        if not job["height"]:
            raise
        return {name: [] for name in (*Trials.__annotations__, "replay_success")}
    trained, replayed = (run_skill(rollout, starts, network) for network in (policy, None))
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
