"""Scores of the classifier on frames of runs that training never draws, for each kind of depth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_eval.rates import TAILS, Interval, Rate
from lbf_eval.trials import run_trials
from lbf_skills.catalogue import load_catalogue
from lbf_training.classifier import scoring
from lbf_training.classifier.situations import SKILLS
from lbf_training.dataset.store import find_runs, frame_files

RESAMPLES = 2000


@dataclass(frozen=True)
class Recalls:
    """By true skill. One that never came up has no recall."""

    confusion: list[list[int]]  # frames, by true and chosen skill
    recall: list[float | None]
    mean_recall: float
    intervals: list[Interval | None]
    mean_interval: Interval


@dataclass(frozen=True)
class ClassifierScore:
    runs: int
    skills: list[str]
    depth: dict[str, Recalls]  # by kind


def score_classifier(
    model: Path | None = None,
    *,
    trials: int = 25,
    seed: int = 0,
    skills: str = "",
    data: Path | None = None,
    ray: str | None = None,
) -> ClassifierScore:
    """With `data`, the runs are those of that dataset."""
    classifier = scoring.load(model, skills)  # refused here, and not by every worker
    files = [file for run in find_runs(data) for file in frame_files(run)] if data else []
    labels = list(
        dict.fromkeys([*classifier.skills, *SKILLS, *sorted(f.parent.name for f in files)])
    )
    runs = [*map(str, find_runs(data))] if data else range(trials)
    shared = {"model": str(classifier.path), "skills": skills, "labels": labels, "seed": seed}
    jobs = [{**shared, "run": run} for run in runs]
    inputs = [classifier.path, *load_catalogue(skills).sources(), *files]
    counts = run_trials("classifier", scoring.score_run, jobs, inputs, ray)
    depth = {}
    for i, (kind, score) in enumerate(scoring.summarise(counts, labels)["depth"].items()):
        intervals, of_mean = recall_intervals(np.array(counts)[:, i])
        depth["recorded" if data else kind] = Recalls(
            **score, intervals=intervals, mean_interval=of_mean
        )
    return ClassifierScore(len(jobs), labels, depth)


def recall_intervals(confusions: Array) -> tuple[list[Interval | None], Interval]:
    """For each skill's recall, and for their mean, from a confusion matrix for each run.

    Frames of one run are alike, so whole runs are resampled. That finds no spread where all runs
    agree, so an interval is never narrower than independent frames would make it.
    """
    hits, frames = confusions.diagonal(axis1=1, axis2=2), confusions.sum(axis=2)
    runs = len(confusions)
    weights = np.random.default_rng(0).multinomial(runs, np.full(runs, 1 / runs), RESAMPLES)
    recalls = np.ma.divide(weights @ hits, weights @ frames)  # masked where a skill is absent
    overall, totals = np.ma.divide(hits.sum(axis=0), frames.sum(axis=0)), frames.sum(axis=0)

    def interval(resampled: Array, share: float, total: int) -> Interval:
        low, high = np.quantile(np.ma.compressed(resampled), TAILS).round(4).tolist()
        narrowest = Rate(round(share * total), int(total)).interval
        return min(low, narrowest[0]), max(high, narrowest[1])

    each = [interval(recalls[:, i], overall[i], n) if n else None for i, n in enumerate(totals)]
    return each, interval(recalls.mean(axis=1), overall.mean(), totals.sum())
