"""Runs independent trials side by side, and keeps each result so that Ctrl-C loses nothing."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from lbf_cli.fingerprint import digest, fingerprint
from lbf_cli.workers import Job, spread
from lbf_common.files import write_atomic

STORE = Path("runs/trials")
VERSION = 1  # of a stored result; part of its name, so another version's are never read


def run_trials(
    title: str,
    trial: Callable[[Any], Any],
    jobs: Sequence[Job],
    inputs: Sequence[Path] = (),
    address: str | None = None,
    store: Path = STORE,
) -> list[Any]:
    """`trial(job)` for each job, in order. Jobs and results are JSON; `trial` is module-level.

    A stored result is used only if it came from the same job, the same installed lbf packages
    (weights included) and libraries, and the same content of the files in `inputs`.
    """
    version = fingerprint(inputs)
    origin = [VERSION, trial.__module__, trial.__name__, version]
    paths = [store / f"{digest(json.dumps([origin, job], sort_keys=True))}.json" for job in jobs]
    stored = {path: path.read_bytes() for path in paths if path.exists()}
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if path not in stored}
    console = Console(stderr=True)
    if stored:
        console.print(f"{len(stored)} of {len(jobs)} trials are already in {store}", markup=False)
    unfinished = list(waiting)
    for index, result in spread(title, trial, list(waiting.values()), address, inputs):
        path = unfinished[index]
        record = {"version": VERSION, "job": waiting[path], "result": result}
        stored[path] = json.dumps(record).encode()
        if fingerprint(inputs) == version:  # or the trial may have used the changed files
            write_atomic(path, stored[path])
    return [json.loads(stored[path])["result"] for path in paths]
