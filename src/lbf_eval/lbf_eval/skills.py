"""Scores of each skill on its own, beside a plain replay of its motion."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import numpy as np

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_eval.rates import Difference, Rate
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job
from lbf_motion.staging import at_height
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training import evaluation
from lbf_training.defaults import trial_config
from lbf_training.makers import set_up_makers
from lbf_training.starts import set_up
from lbf_training.terms import scripts

BATCH = 20  # trials that run as one job
Columns = dict[str, list[Any]]  # each figure of each trial


@dataclass(frozen=True)
class Setup:
    """Which trials to run. Policies of one skill meet the same robots, obstacles and starts."""

    trials: int = 200
    seed: int = 1000
    skills: str | Path = ""  # a folder of the user's own
    overrides: Mapping[str, Any] = field(default_factory=dict)  # as `--set`
    ray: str | None = None
    robot_model: Path | None = None  # ToddlerBot's own MJCF of the 2xc, in place of our model


class Case(NamedTuple):
    policy: Path
    height: float | None = None  # m, of the obstacle; None is any that the skill is for


@dataclass(frozen=True)
class SkillScore:
    """The errors are None unless it is a gait."""

    name: str
    case: Case
    training_steps: int
    passed: Sequence[bool]  # for each trial
    replay: Rate  # of the motion with no network
    peak_force: float  # N on the whole robot; the median
    seconds_at_limit: float  # the median
    speed_error: float | None  # m/s; the mean
    turn_error: float | None  # rad/s

    @property
    def success(self) -> Rate:
        return Rate.of(self.passed)

    def as_json(self) -> dict[str, Any]:
        figures = ("training_steps", "peak_force", "seconds_at_limit", "speed_error", "turn_error")
        return {
            "name": self.name,
            "trials": len(self.passed),
            "successes": self.success.count,
            "replay_successes": self.replay.count,
            **{key: getattr(self, key) for key in figures},
            "policy": str(self.case.policy),
            "intervals": {
                "successes": self.success.interval,
                "replay_successes": self.replay.interval,
            },
        }


class Comparison(NamedTuple):
    first: SkillScore
    second: SkillScore

    @property
    def difference(self) -> Difference:
        return Difference.of(self.first.passed, self.second.passed)

    def as_json(self) -> dict[str, Any]:
        difference = self.difference
        return {
            "name": self.first.name,
            "height": self.first.case.height,
            "first": str(self.first.case.policy),
            "second": str(self.second.case.policy),
            **asdict(difference),
            **{key: getattr(difference, key) for key in ("gain", "interval", "p_value")},
        }


def score_skills(policies: Sequence[str | Path], setup: Setup | None = None) -> list[SkillScore]:
    """A score for each policy file."""
    return score_cases([Case(Path(path)) for path in policies], setup or Setup())


def compare(scores: Sequence[SkillScore]) -> list[Comparison]:
    """Each policy against the first of the same skill. All must come from one Setup."""
    firsts: dict[tuple[str, float | None], SkillScore] = {}
    pairs = [Comparison(firsts.setdefault((s.name, s.case.height), s), s) for s in scores]
    return [pair for pair in pairs if pair.first is not pair.second]


def score_cases(cases: Sequence[Case], setup: Setup) -> list[SkillScore]:
    catalogue = load_catalogue(setup.skills)
    specs = {path: Policy(path, load_robot()).spec for path in {case.policy: 0 for case in cases}}
    for path, spec in specs.items():  # so that a mistake is named here, and not by every worker
        if spec.skill not in catalogue:
            raise InputError(
                f"{path}: is for the skill {spec.skill!r}; give its folder by --skills"
            )
        trial_config(catalogue[spec.skill], setup.overrides)
    if setup.robot_model and not setup.robot_model.is_file():
        raise InputError(f"{setup.robot_model}: no such file; give ToddlerBot's own robot file")
    firsts = range(0, setup.trials, BATCH)
    jobs = [
        {
            "skills": str(setup.skills),
            "policy": str(path),
            "height": height,
            "robot_model": str(setup.robot_model or ""),
            "overrides": dict(setup.overrides),
            "seed": [setup.seed, first, round(1000 * (height or 0))],
            "trials": min(BATCH, setup.trials - first),
        }
        for path, height in cases
        for first in firsts
    ]
    inputs = [*specs, *catalogue.sources(), *scripts(), *filter(None, [setup.robot_model])]
    results = iter(run_trials("skills", trial, jobs, inputs, setup.ray))
    scores = []
    for case in cases:
        spec, batches = specs[case.policy], [next(results) for _ in firsts]
        columns = {key: [value for own in batches for value in own[key]] for key in batches[0]}
        gait = bool(spec.speeds)
        score = SkillScore(
            name=spec.skill,
            case=case,
            training_steps=spec.training_steps,
            passed=columns["success"],
            replay=Rate.of(columns["replay_success"]),
            peak_force=round(median(columns["peak_force"]), 1),
            seconds_at_limit=round(median(columns["seconds_at_limit"]), 2),
            speed_error=round(mean(columns["speed_error"]), 3) if gait else None,
            turn_error=round(mean(columns["turn_error"]), 3) if gait else None,
        )
        scores.append(score)
    return scores


def trial(job: Job) -> Columns:
    catalogue, policy = load_catalogue(job["skills"]), Policy(Path(job["policy"]), load_robot())
    # Four words of entropy, where training has two, so that no seed can repeat a training draw.
    rng, spec = np.random.default_rng([*job["seed"], 1]), policy.spec
    if job["height"]:
        catalogue[spec.skill] = at_height(catalogue[spec.skill], job["height"])
    config = trial_config(catalogue[spec.skill], job["overrides"])
    if model := job["robot_model"]:
        rollout, starts = set_up_makers(catalogue, spec, job["trials"], rng, config, Path(model))
    else:
        rollout, starts = set_up(catalogue, spec.skill, spec, job["trials"], rng, True, 1, config)
    trained, replayed = (evaluation.run_trials(rollout, starts, net) for net in (policy, None))
    columns = {**asdict(trained), "replay_success": replayed.success}
    return {name: values.tolist() for name, values in columns.items()}
