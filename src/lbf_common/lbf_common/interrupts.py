"""Stopping at a safe moment."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

GRACE = 2.0  # s; one Ctrl-C can arrive twice, from the terminal and from a parent process


@contextmanager
def stop_requests() -> Iterator[list[float]]:
    """Notes the times of Ctrl-C and SIGTERM, for a loop to act on between its steps.

    Raised at once, KeyboardInterrupt could land anywhere, such as in a message's conversion.
    It is raised only if the user asks again after GRACE.
    """
    received: list[float] = []

    def note(*_: object) -> None:
        if received and time.monotonic() - received[0] > GRACE:
            raise KeyboardInterrupt
        received.append(time.monotonic())

    heeded = [s for s in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(s) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, note) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
