"""Scoring a classifier file on runs that training never draws."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lbf_classifier.model import Classifier
from lbf_common.errors import InputError
from lbf_training.classifier.frames import HELD_OUT, KINDS, record
from lbf_training.classifier.situations import SKILLS


def load(path: Path) -> Classifier:
    classifier = Classifier(path)
    if classifier.skills != list(SKILLS):
        raise InputError(f"{path}: skills: expected {list(SKILLS)}, found {classifier.skills}")
    return classifier


def score_run(job: Mapping[str, Any]) -> list[list[list[int]]]:
    """Counts of frames by kind of depth, true skill and chosen skill."""
    classifier, frames = load(Path(job["model"])), record(HELD_OUT, job["seed"], job["run"])
    counts = np.zeros((len(KINDS), len(SKILLS), len(SKILLS)), int)
    for kind, confusion in enumerate(counts):
        chosen = classifier.probabilities(frames.features[:, kind].astype(np.float32)).argmax(1)
        np.add.at(confusion, (frames.labels, chosen), 1)
    return counts.tolist()


def summarise(runs: Sequence[list[list[list[int]]]]) -> dict[str, Any]:
    """The report of `lbf eval classifier`. A skill that never came up has no recall."""
    kinds = {}
    for kind, confusion in zip(KINDS, np.sum(runs, axis=0).tolist(), strict=True):
        recall = [row[i] / sum(row) if any(row) else None for i, row in enumerate(confusion)]
        mean = float(np.mean([value for value in recall if value is not None]))
        kinds[kind] = {"confusion": confusion, "recall": recall, "mean_recall": mean}
    return {"runs": len(runs), "skills": list(SKILLS), "depth": kinds}
