"""How the `eval` verbs print their scores."""

import math
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table

from lbf_common.errors import plain
from lbf_eval.rates import Interval, Rate

UNWRAPPED = 10_000  # columns, so that in a pipe or a log each row is one line


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"  # a narrow terminal loses nothing
    for row in rows:
        table.add_row(*("-" if cell is None else plain(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = UNWRAPPED
    console.print(table)


def rate_text(rate: Rate) -> str:
    return f"{rate.count} {interval_text(rate.interval)}"


def interval_text(interval: Interval) -> str:
    """Rounded outward."""
    low, high = (round(100 * bound, 2) for bound in interval)
    return f"({math.floor(low)}-{math.ceil(high)}%)"
