"""Progress on standard error: bars in a terminal, and a line now and then in a pipe or a log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread
from typing import Protocol, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

LINE_PERIOD = 10.0  # s
Item = TypeVar("Item")


class Report(Protocol):
    def __call__(self, done: float, remark: str = "") -> None:
        """`done` is a share, from 0 to 1."""


class ReportAny(Protocol):
    def __call__(self, title: str, done: float, remark: str = "") -> None:
        """A new `title` gets a bar of its own."""


def tracked(title: str, items: Sequence[Item]) -> Iterator[Item]:
    with progress_bar(title) as report:
        for count, item in enumerate(items, 1):
            yield item
            report(count / len(items), f"{count} of {len(items)}")


@contextmanager
def progress_bar(title: str) -> Iterator[Report]:
    with progress_bars() as report:
        report(title, 0.0)
        yield partial(report, title)


@contextmanager
def progress_bars() -> Iterator[ReportAny]:
    console = Console(stderr=True)
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.percentage:3.0f}%"),
        TimeRemainingColumn(),
        TextColumn("{task.fields[remark]}", markup=False),
        console=console,
        transient=True,
    )
    tasks: dict[str, TaskID] = {}

    def report(title: str, done: float, remark: str = "") -> None:
        if title not in tasks:
            tasks[title] = bars.add_task(title, total=1.0, remark=remark)
        bars.update(tasks[title], completed=done, remark=remark)

    with bars if console.is_interactive else _as_lines(bars):
        yield report


@contextmanager
def _as_lines(bars: Progress) -> Iterator[None]:
    """Every LINE_PERIOD, a line for each bar that has changed."""
    ended, printed = Event(), dict[TaskID, str]()

    def print_lines() -> None:
        while not ended.wait(LINE_PERIOD):
            for task in bars.tasks:
                line = f"{task.description}: {task.percentage:.0f}% {task.fields['remark']}"
                if printed.get(task.id) != line:
                    printed[task.id] = line
                    bars.console.out(line.strip(), highlight=False)

    Thread(target=print_lines, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
