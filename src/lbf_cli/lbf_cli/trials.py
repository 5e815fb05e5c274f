"""Runs independent trials on every core, and keeps each result so that Ctrl-C loses nothing."""

import hashlib
import json
import multiprocessing
import os
import pkgutil
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from lbf_common.files import write_atomic

STORE = Path("runs/trials")
VERSION = 1  # of a stored result; part of its name, so another version's are never read
LIBRARIES = ("mujoco", "numpy", "onnxruntime", "opencv", "scipy")  # those that shape an outcome

Job = Mapping[str, Any]


def run_trials(
    title: str,
    trial: Callable[[Any], Any],
    jobs: Sequence[Job],
    inputs: Iterable[Path] = (),
    store: Path = STORE,
) -> list[Any]:
    """`trial(job)` for each job, in order. Jobs and results are JSON; `trial` is module-level.

    A stored result is used only if it came from the same job, the same installed lbf packages
    (weights included) and libraries, and the same content of the files in `inputs`.
    """
    origin = [VERSION, trial.__module__, trial.__name__, fingerprint(inputs)]
    paths = [store / f"{_digest(json.dumps([origin, job], sort_keys=True))}.json" for job in jobs]
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if not path.exists()}
    console, kept = Console(stderr=True), sum(path not in waiting for path in paths)
    if kept:
        console.print(f"{kept} of {len(jobs)} trials are already in {store}", markup=False)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console) as bar:
        task = bar.add_task(title, total=len(jobs), completed=kept)
        for _ in _spread(trial, waiting):
            bar.advance(task)
    return [json.loads(path.read_bytes())["result"] for path in paths]


def fingerprint(inputs: Iterable[Path] = ()) -> str:
    """Changes whenever code, weights, a library or one of `inputs` does."""
    names = {module.name for module in pkgutil.iter_modules() if module.name.startswith("lbf_")}
    specs = filter(None, map(find_spec, sorted(names)))
    folders = [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    files = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    versions = {f"{d.name} {d.version}" for d in distributions() if d.name.startswith(LIBRARIES)}
    contents = [_digest(file.read_bytes()) for file in [*files, *inputs]]
    return _digest(" ".join([*sorted(versions), *contents]))


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _spread(trial: Callable[[Any], Any], jobs: Mapping[Path, Job]) -> Iterator[None]:
    """Yield as each trial ends. Workers are spawned, since neither ROS nor GL survives a fork."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    others = set(multiprocessing.active_children())
    context, ignore_ctrl_c = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(cores, context, signal.signal, ignore_ctrl_c) as pool:
        try:
            futures = [pool.submit(_run_and_keep, trial, job, path) for path, job in jobs.items()]
            for future in as_completed(futures):
                yield future.result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # or the pool would wait for every trial that is under way
            raise


def _run_and_keep(trial: Callable[[Any], Any], job: Job, path: Path) -> None:
    write_atomic(path, json.dumps({"version": VERSION, "job": job, "result": trial(job)}).encode())
