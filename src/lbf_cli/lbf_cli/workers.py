"""Runs independent jobs on every core of this machine, or on a Ray cluster."""

import multiprocessing
import os
import signal
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Job = Mapping[str, Any]
Submit = Callable[[Job], Future[Any]]


def add_cluster_argument(parser: ArgumentParser) -> None:
    text = "run on this Ray cluster, whose machines share this folder and the installation"
    parser.add_argument("--ray", metavar="ADDRESS", help=text)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def spread(
    title: str,
    function: Callable[[Job], Any],
    jobs: Sequence[Job],
    address: str | None = None,
    inputs: Sequence[Path] = (),
) -> Iterator[tuple[int, Any]]:
    """Each job's index and result, as it ends. `function` is module-level, and reads `inputs`."""
    if not jobs:
        return
    if address:
        from lbf_cli.cluster import on_cluster

        workers = on_cluster(function, address, inputs)
    else:
        workers = _on_this_machine(function)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with workers as submit, Progress(*columns, console=Console(stderr=True)) as bar:
        futures = {submit(job): index for index, job in enumerate(jobs)}
        for future in bar.track(as_completed(futures), len(jobs), description=title):
            yield futures[future], future.result()


@contextmanager
def _on_this_machine(function: Callable[[Job], Any]) -> Iterator[Submit]:
    """A process a core. They are spawned, since neither ROS nor GL survives a fork."""
    others = set(multiprocessing.active_children())
    context, ignore_ctrl_c = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(usable_cores(), context, signal.signal, ignore_ctrl_c) as pool:
        try:
            yield lambda job: pool.submit(function, job)
        except BrokenProcessPool:
            raise SystemExit("lbf: a worker was killed; the same command goes on") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # or the pool would wait for every job that is under way
            raise
