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
from threading import Thread
from typing import Any

from lbf_cli.progress import progress_bar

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
    with workers as submit, progress_bar(title) as report:
        futures = {submit(job): index for index, job in enumerate(jobs)}
        for count, future in enumerate(as_completed(futures), 1):
            report(count / len(jobs), f"{count} of {len(jobs)}")
            yield futures[future], future.result()


def end_with_parent(by: signal.Signals = signal.SIGKILL) -> None:
    """In a worker: be sent this signal once the parent has gone, even if that was killed."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os.kill(os.getpid(), by)

    Thread(target=watch, daemon=True).start()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    end_with_parent()


@contextmanager
def _on_this_machine(function: Callable[[Job], Any]) -> Iterator[Submit]:
    """A process a core. They are spawned, since neither ROS nor GL survives a fork."""
    others = set(multiprocessing.active_children())
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(usable_cores(), context, _start_worker) as pool:
        try:
            yield lambda job: pool.submit(function, job)
        except BrokenProcessPool:
            raise SystemExit("lbf: a worker was killed; the same command goes on") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()  # or the pool would wait for every job that is under way
            raise
