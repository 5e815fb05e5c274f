"""Scores of how the robot bears faults, through the real driver on emulated devices."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from statistics import median
from typing import Any

from lbf_eval.course_runs import run_courses
from lbf_eval.courses import CourseScore
from lbf_eval.fault_trials import lasting_trial
from lbf_eval.rates import Rate
from lbf_eval.trials import run_trials

COURSE, COURSE_SECONDS = "paper1", 200
PASSING = ("policy_late", "imu_frozen", "servo_silent")
# Suite -> kinds, and the ranges of the seconds that each fault lasts and that lie between them.
SUITES = {
    "passing": (PASSING, (0.06, 0.14), (8.0, 12.0)),
    "longest": (PASSING, (0.3, 0.3), (8.0, 12.0)),
    "late_ticks": (PASSING[:1], (0.02, 0.02), (1.0, 1.0)),
}
GENTLE = 15.0  # N on the head


@dataclass(frozen=True)
class LastingScore:
    situation: str
    kind: str
    trials: Sequence[dict[str, Any]]  # each job of `lasting_trial`, with its result

    @property
    def gentle(self) -> Rate:
        return Rate.of(trial["head_newtons"] <= GENTLE for trial in self.trials)

    @property
    def worst_head_newtons(self) -> float:
        return max(trial["head_newtons"] for trial in self.trials)

    @property
    def median_body_newtons(self) -> float:
        return median(trial["body_newtons"] for trial in self.trials)

    def as_json(self) -> dict[str, Any]:
        """Without the trials."""
        case = {"situation": self.situation, "kind": self.kind, "trials": len(self.trials)}
        return {**case, "gentle": self.gentle.count, "interval": self.gentle.interval}


def score_passing(suite: str, seeds: Iterable[int]) -> CourseScore:
    """Many passing faults in each run."""
    cases = [{"course": COURSE, "seed": seed, "fault": draw_faults(suite, seed)} for seed in seeds]
    return CourseScore(COURSE, run_courses("faults", cases, through_driver=True))


def score_lasting(
    situations: Iterable[str], kinds: Iterable[str], seeds: Sequence[int]
) -> list[LastingScore]:
    """One lasting fault in each run."""
    cases = list(dict.fromkeys(product(situations, kinds)))
    jobs = [{"situation": s, "kind": kind, "seed": seed} for s, kind in cases for seed in seeds]
    results = run_trials("faults", lasting_trial, jobs)
    trials = ({**job, **result} for job, result in zip(jobs, results, strict=True))
    return [LastingScore(*case, [next(trials) for _ in seeds]) for case in cases]


def draw_faults(suite: str, seed: int) -> str:
    (kinds, lengths, gaps), rng = SUITES[suite], Random(seed)
    faults, start = [], rng.uniform(0, gaps[1])
    while start < COURSE_SECONDS:
        faults.append(f"{rng.choice(kinds)}@{start:.2f}+{rng.uniform(*lengths):.2f}")
        start += rng.uniform(*gaps)
    return ",".join(faults)
