"""Stopping at a safe moment."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE = 2.0  # s; one Ctrl-C can arrive twice, from the terminal and from a parent process


@contextmanager
def stop_requests() -> Iterator[list[float]]:
    """Notes the times of Ctrl-C, SIGTERM and a hang-up, for a loop to act on between its steps.

    Raised at once, KeyboardInterrupt could land anywhere, such as in a message's conversion.
    It is raised only if the user asks again, in the same way, after GRACE.
    """
    received: list[float] = []

    first: dict[int, float] = {}  # by signal

    def note(number: int, _: object) -> None:
        now = time.monotonic()
        if now - first.setdefault(number, now) > GRACE and number != signal.SIGHUP:
            raise KeyboardInterrupt
        received.append(now)

    heeded = [number for number in STOPS if signal.getsignal(number) != signal.SIG_IGN]
    handlers = {number: signal.signal(number, note) for number in heeded}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
