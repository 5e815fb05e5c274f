"""`lbf train classifier`: from scratch, or tuned to a user's skills and recordings."""

import shutil
from argparse import Namespace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from lbf_classifier.model import Classifier
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import write_atomic
from lbf_eval.fingerprint import digest
from lbf_eval.workers import spread
from lbf_skills.catalogue import Catalogue
from lbf_training.classifier import frames, learning, scoring
from lbf_training.classifier.frames import HELD_OUT, TRAINING, Frames
from lbf_training.classifier.own_situations import learnable
from lbf_training.classifier.situations import SKILLS
from lbf_training.dataset.store import find_runs, frame_files

HELD_OUT_SHARE = 0.25  # of the recordings
HELD_OUT_RUNS = 6  # simulated ones, where there are no recordings


def train_classifier(args: Namespace, catalogue: Catalogue, out: Path) -> None:
    """An interrupted call resumes, if its inputs are the same."""
    taught, held_out = split_by_run(find_runs(args.data), args.seed) if args.data else ([], [])
    files = [file for run in (*taught, *held_out) for file in frame_files(run)]
    for folder in {file.parent for file in files if file.parent.name not in (*SKILLS, *catalogue)}:
        raise InputError(f"{folder}: {unknown_name('skill', folder.name, catalogue)}; add --skills")
    recorded = sorted({file.parent.name for file in files})
    skills = list(dict.fromkeys([*SKILLS, *learnable(catalogue), *recorded]))
    recipe = learning.FINE_TUNING if files or learnable(catalogue) else learning.FROM_SCRATCH
    sources = [digest(path.read_bytes()) for path in catalogue.sources()]
    work = out.with_name(f"unfinished-{digest(repr([recipe, args.seed, files, sources]))[:12]}")

    real = [frames.of_recording(run) for run in taught]
    tests = [frames.of_recording(run) for run in held_out]
    simulated = _simulate(args, work, TRAINING, recipe.runs)
    tests = tests or _simulate(args, work, HELD_OUT, HELD_OUT_RUNS)
    learning.learn(
        Frames.join(simulated + real), skills, recipe, args.seed, work / "checkpoint.pt", out
    )
    shutil.rmtree(work)

    before, after = (
        scoring.summarise([scoring.count(model, run, skills) for run in tests], skills)["depth"][
            "stereo"
        ]
        for model in (Classifier(), Classifier(out, catalogue))
    )
    write_atomic(picture := out.with_name("confusion.png"), scoring.draw_confusion(after, skills))
    print(f"held out: {', '.join(run.name for run in held_out) or f'{len(tests)} simulated runs'}")
    print(
        f"mean recall {after['mean_recall']:.1%}; shipped: {before['mean_recall']:.1%}\n{picture}"
    )


def split_by_run(runs: list[Path], seed: int) -> tuple[list[Path], list[Path]]:
    """Frames of one run are nearly alike, so a run is wholly taught or wholly held out.

    None is held out that would take the last example of a skill with it.
    """
    labels = {run: {file.parent.name for file in frame_files(run)} for run in runs}
    taught, held_out = list(runs), list[Path]()
    for run in (runs[i] for i in np.random.default_rng(seed).permutation(len(runs))):
        others = [labels[other] for other in taught if other != run]
        if len(held_out) < HELD_OUT_SHARE * len(runs) and labels[run] <= set().union(*others):
            taught.remove(run)
            held_out.append(run)
    if not held_out:
        raise InputError(
            f"{runs[0].parent}: no run can be held out; record each skill in two or more"
        )
    return taught, held_out


def _simulate(args: Namespace, work: Path, stream: int, count: int) -> list[Frames]:
    paths = [work / f"run{stream}-{run}.npz" for run in range(count)]
    jobs = [
        {"run": [stream, args.seed, run, str(args.skills or "")], "path": str(path)}
        for run, path in enumerate(paths)
        if not path.exists()
    ]
    list(spread("recording", frames.record_to_file, jobs, args.ray))
    try:
        return [Frames(**np.load(path)) for path in paths]
    except (BadZipFile, EOFError, ValueError) as error:
        raise InputError(f"{work}: holds a damaged file; delete the folder") from error
