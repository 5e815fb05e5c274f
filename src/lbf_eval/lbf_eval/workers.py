"""Runs independent jobs on every core of this machine, or on a Ray cluster."""

import multiprocessing
import os
import signal
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from lbf_common.errors import BrokenRunError
from lbf_common.progress import ReportAny, progress_bars
from lbf_eval.cluster import on_cluster

Job = Mapping[str, Any]
_to_parent: Connection | None = None  # in a worker of this machine


class _Progress(NamedTuple):
    title: str
    done: float
    remark: str


class _Failure(NamedTuple):
    error: BaseException
    traceback: str  # as text, since pickling an error drops its own


class WorkerError(Exception):
    """The cause of an error that a job raised: its traceback in the worker."""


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
    with progress_bars() as report:
        report(title, 0.0)
        if address:
            results = on_cluster(function, jobs, address, inputs)
        else:
            results = _on_this_machine(function, jobs, report)
        with closing(results):
            for count, result in enumerate(results, 1):
                report(title, count / len(jobs), f"{count} of {len(jobs)}")
                yield result


def report_progress(title: str, done: float, remark: str = "") -> None:
    """For a long job to call, which then has a bar of its own. On a cluster, this does nothing."""
    if _to_parent:
        with suppress(ConnectionError):  # the parent has gone, and SIGTERM is on its way
            _to_parent.send(_Progress(title, done, remark))


def _on_this_machine(
    function: Callable[[Job], Any], jobs: Sequence[Job], report: ReportAny
) -> Generator[tuple[int, Any], None, None]:
    """A process a core. They are spawned, since neither ROS nor GL survives a fork.

    The standard pools can neither hear from a job under way nor ask it to stop and save its work.
    """
    context = multiprocessing.get_context("spawn")
    waiting, running, workers = deque(enumerate(jobs)), dict[Any, int](), []

    def hand_out(pipe: Connection) -> None:
        if waiting:
            running[pipe], job = waiting.popleft()
            pipe.send(job)
        else:
            del running[pipe]
            pipe.close()

    try:
        for _ in range(min(usable_cores(), len(jobs))):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_work, args=(function, theirs))
            worker.start()
            workers.append(worker)
            theirs.close()
            hand_out(ours)
        while running:
            ready = wait(running)
            for pipe in [pipe for pipe in running if pipe in ready]:
                if isinstance(news := pipe.recv(), _Progress):
                    report(*news)
                elif isinstance(news, _Failure):
                    raise news.error from WorkerError(news.traceback)
                else:
                    yield running[pipe], news
                    hand_out(pipe)
    except (EOFError, ConnectionError):
        raise BrokenRunError("a worker was killed; the same command goes on") from None
    finally:
        for pipe in running:
            pipe.close()  # or a worker might wait for ever to send
        for worker in workers:
            worker.terminate()  # a training run saves its checkpoint first
        for worker in workers:
            worker.join()


def _work(function: Callable[[Job], Any], pipe: Connection) -> None:
    global _to_parent
    _to_parent = pipe
    os.setpgrp()  # Ctrl-C is the parent's to act on
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the parent wants no more
        while True:
            pipe.send(_outcome(function, pipe.recv()))


def _outcome(function: Callable[[Job], Any], job: Job) -> Any:
    try:
        return function(job)
    except BaseException as error:
        return _Failure(error, traceback.format_exc())


def _end_with_parent() -> None:
    """Even if that was killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
