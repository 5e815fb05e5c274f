"""Scoring a classifier file on runs that it has not learnt from."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lbf_classifier.model import Classifier
from lbf_common.errors import InputError
from lbf_skills.catalogue import load_catalogue
from lbf_training.classifier.frames import HELD_OUT, KINDS, Frames, of_recording, record
from lbf_training.classifier.own_situations import learnable

Counts = list[list[list[int]]]  # of frames: by kind of depth, true skill and chosen skill
BATCH = 256


def load(path: Path | None, skills: str) -> Classifier:
    catalogue = load_catalogue(skills)
    classifier = Classifier(path, catalogue)
    for skill in learnable(catalogue):
        if skill not in classifier.skills:
            cure = "run `lbf train classifier --skills DIR --adopt`"
            raise InputError(f"{classifier.path}: has no label {skill}; {cure}")
    return classifier


def score_run(job: Mapping[str, Any]) -> Counts:
    """`run` is the number of a simulated one, or the folder of a recorded one."""
    if isinstance(run := job["run"], str):
        frames = of_recording(Path(run))
    else:
        frames = record(HELD_OUT, job["seed"], run, job["skills"])
    return count(load(Path(job["model"]), job["skills"]), frames, job["labels"])


def count(classifier: Classifier, frames: Frames, skills: Sequence[str]) -> Counts:
    """`skills` begin with the classifier's own."""
    counts = np.zeros((len(KINDS), len(skills), len(skills)), int)
    true = [skills.index(name) for name in frames.labels]
    for kind, confusion in enumerate(counts):
        batches = np.array_split(frames.features[:, kind], len(true) // BATCH + 1)
        chosen = [classifier.probabilities(batch.astype(np.float32)).argmax(1) for batch in batches]
        np.add.at(confusion, (true, np.concatenate(chosen)), 1)
    return counts.tolist()


def summarise(runs: Sequence[Counts], skills: Sequence[str]) -> dict[str, Any]:
    """The report of `lbf eval classifier`. A skill that never came up has no recall."""
    kinds = {}
    for kind, confusion in zip(KINDS, np.sum(runs, axis=0).tolist(), strict=True):
        recall = [row[i] / sum(row) if any(row) else None for i, row in enumerate(confusion)]
        mean = float(np.mean([value for value in recall if value is not None]))
        kinds[kind] = {"confusion": confusion, "recall": recall, "mean_recall": mean}
    return {"runs": len(runs), "skills": list(skills), "depth": kinds}


def draw_confusion(score: Mapping[str, Any], skills: Sequence[str]) -> bytes:
    """A PNG of one kind of depth's score. Shades are shares of a row, and numbers are frames."""
    from matplotlib.figure import Figure

    counts, side = np.array(score["confusion"]), 2.5 + 0.45 * len(skills)
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), frames in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(frames or ""), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(skills)), skills, rotation=45, ha="right", parse_math=False)
    axes.set_yticks(range(len(skills)), skills, parse_math=False)
    axes.set(xlabel="chosen", ylabel="true", title=f"mean recall {score['mean_recall']:.1%}")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, metadata={"Software": None})
    return picture.getvalue()
