"""Where the logs of simulated runs are kept, and how many."""

import re
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path

LOGS = Path("runs/logs")
MOST_BYTES = 500_000_000
NAME = re.compile(r"\d{8}-\d{6}-\d{6}(-\w+)*")  # a log that is renamed is never pruned


def new_log(title: str) -> Path:
    """A path that is not taken. The names sort by age."""
    words = re.findall(r"[A-Za-z0-9]+", title[-60:])
    return LOGS / "-".join([f"{datetime.now():%Y%m%d-%H%M%S-%f}", *words])


def is_whole(log: Path) -> bool:
    return (log / "metadata.yaml").exists()  # it is written last


def discard(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)


def prune(folder: Path, most_bytes: int = MOST_BYTES) -> None:
    """Delete the oldest logs until the rest fit. The newest stays, however large."""
    total = 0
    logs = sorted((path for path in folder.glob("*") if NAME.fullmatch(path.name)), reverse=True)
    for log in logs:
        with suppress(OSError):  # another run may be pruning too
            total += (log / f"{log.name}.mcap").stat().st_size
            if total > most_bytes and log != logs[0]:
                discard(log)
