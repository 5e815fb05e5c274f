"""Runs independent trials side by side, and keeps each result so that Ctrl-C loses nothing."""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lbf_common.errors import OutputError
from lbf_common.files import write_atomic
from lbf_eval.fingerprint import digest, fingerprint
from lbf_eval.workers import Job, spread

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
    records = {path: record for path in paths if (record := _read(path))}
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if path not in records}
    if records:
        print(f"{len(records)} of {len(jobs)} trials are already in {store}", file=sys.stderr)
    unfinished, warned = list(waiting), False
    for index, result in spread(title, trial, list(waiting.values()), address, inputs):
        path = unfinished[index]
        text = json.dumps({"version": VERSION, "job": waiting[path], "result": result})
        records[path] = json.loads(text)  # so that a fresh result is just like a stored one
        try:
            if fingerprint(inputs) == version:  # or the trial may have used the changed files
                write_atomic(path, text.encode())
        except OutputError as error:
            if not warned:
                print(f"lbf: {error}. The trials go on, but are not kept", file=sys.stderr)
            warned = True
    return [records[path]["result"] for path in paths]


def _read(path: Path) -> dict[str, Any] | None:
    """None if it is absent or damaged, so that the trial runs again."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and "result" in record else None
