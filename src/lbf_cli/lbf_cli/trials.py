"""Runs independent trials on every core, and keeps each result so that Ctrl-C loses nothing."""

import hashlib
import json
import multiprocessing
import os
import pkgutil
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from functools import cache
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
    inputs: Sequence[Path] = (),
    store: Path = STORE,
) -> list[Any]:
    """`trial(job)` for each job, in order. Jobs and results are JSON; `trial` is module-level.

    A stored result is used only if it came from the same job, the same installed lbf packages
    (weights included) and libraries, and the same content of the files in `inputs`.
    """
    version = fingerprint(inputs)
    origin = [VERSION, trial.__module__, trial.__name__, version]
    paths = [store / f"{_digest(json.dumps([origin, job], sort_keys=True))}.json" for job in jobs]
    stored = {path: path.read_bytes() for path in paths if path.exists()}
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if path not in stored}
    console = Console(stderr=True)
    if stored:
        console.print(f"{len(stored)} of {len(jobs)} trials are already in {store}", markup=False)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    with bar, _workers() as pool:
        task = bar.add_task(title, total=len(stored) + len(waiting), completed=len(stored))
        futures = {pool.submit(trial, job): path for path, job in waiting.items()}
        for future in as_completed(futures):
            path = futures[future]
            record = {"version": VERSION, "job": waiting[path], "result": future.result()}
            stored[path] = json.dumps(record).encode()
            if fingerprint(inputs) == version:  # or the trial may have used the changed files
                write_atomic(path, stored[path])
            bar.advance(task)
    return [json.loads(stored[path])["result"] for path in paths]


def fingerprint(inputs: Sequence[Path] = ()) -> str:
    """Changes whenever code, weights, a library or one of `inputs` does."""
    specs = filter(None, map(find_spec, _packages()))
    folders = [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    files = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    contents = [_digest(file.read_bytes()) for file in [*files, *inputs]]
    return _digest(" ".join([*_libraries(), *contents]))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


@cache
def _packages() -> list[str]:
    return sorted({found.name for found in pkgutil.iter_modules() if found.name.startswith("lbf_")})


@cache
def _libraries() -> list[str]:
    return sorted(
        {f"{d.name} {d.version}" for d in distributions() if d.name.startswith(LIBRARIES)}
    )


@contextmanager
def _workers() -> Iterator[ProcessPoolExecutor]:
    """A process a core. They are spawned, since neither ROS nor GL survives a fork."""
    others = set(multiprocessing.active_children())
    context, ignore_ctrl_c = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(usable_cores(), context, signal.signal, ignore_ctrl_c) as pool:
        try:
            yield pool
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # or the pool would wait for every trial that is under way
            raise
