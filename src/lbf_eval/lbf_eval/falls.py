"""Scores of falling: what bracing is worth, and whether the robot gets up in a tight place."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lbf_eval.escapes import Escapes
from lbf_eval.pushes import push_over
from lbf_eval.rates import Rate
from lbf_eval.squad import Squad
from lbf_eval.trials import run_trials
from lbf_eval.workers import Job
from lbf_sim.conditions import Conditions
from lbf_sim.referee import HEAD_FORCE
from lbf_skills.catalogue import load_catalogue

BATCH = 50  # trials that run as one job
Trial = dict[str, Any]  # a `Landing` or an `Escape`, less its recording


@dataclass(frozen=True)
class Setup:
    trials: int = 200  # pushes, of each case
    seed: int = 1000
    skills: str = ""  # a folder of the user's own
    conditions: str = ""
    robot_model: str = ""  # ToddlerBot's own file for the 2xc


class FallScore(NamedTuple):
    case: str
    trials: list[Trial]

    @property
    def falls(self) -> list[Trial]:
        """Only these are scored."""
        return [trial for trial in self.trials if trial["fell"]]

    @property
    def head_spared(self) -> Rate:
        return Rate.of(fall["head_newtons"] <= HEAD_FORCE for fall in self.falls)

    def percentile(self, figure: str, share: float = 50) -> int | None:
        values = [fall[figure] for fall in self.falls]
        return round(np.percentile(values, share)) if values else None


def score_bracing(setup: Setup) -> list[FallScore]:
    """The same robots and pushes, without bracing and with it."""
    return _score(bracing_trial, ["off", "on"], setup)


def score_escapes(scenes: Sequence[str], setup: Setup) -> list[FallScore]:
    return _score(escape_trial, scenes, setup)


def _score(
    trial: Callable[[Job], list[Trial]], cases: Sequence[str], setup: Setup
) -> list[FallScore]:
    Conditions.parse(setup.conditions)  # so that a mistake is named here, and not by every worker
    firsts = range(0, setup.trials, BATCH)
    jobs = [
        asdict(setup) | {"case": case, "first": first, "trials": min(BATCH, setup.trials - first)}
        for case in cases
        for first in firsts
    ]
    inputs = [
        *load_catalogue(setup.skills).sources(),
        *map(Path, filter(None, [setup.robot_model])),
    ]
    results = iter(run_trials("falls", trial, jobs, inputs))
    return [FallScore(case, [each for _ in firsts for each in next(results)]) for case in cases]


def bracing_trial(job: Job) -> list[Trial]:
    seed, braces = [job["seed"], job["first"]], job["case"] == "on"
    return [_figures(one._asdict()) for one in push_over(_squad(job), job["trials"], seed, braces)]


def escape_trial(job: Job) -> list[Trial]:
    escapes = Escapes(_squad(job)).run(job["case"], job["trials"], [job["seed"], job["first"]])
    return [_figures(one._asdict()) for one in escapes]


def _squad(job: Job) -> Squad:
    model = Path(job["robot_model"]) if job["robot_model"] else None
    return Squad(load_catalogue(job["skills"]), job["conditions"], model)


def _figures(trial: Trial) -> Trial:
    return {key: value for key, value in trial.items() if key not in ("qpos", "boxes")}
