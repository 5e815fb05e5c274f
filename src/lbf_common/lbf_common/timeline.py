"""Time that follows message stamps, but goes on evenly when the clock behind them steps."""

import time

PERIOD = 20_000_000  # ns from one stamp to the next
LONGEST_GAP = 1_000_000_000  # ns; more than this between stamps may be a step forwards
IN_FLIGHT = 3_000_000_000  # ns after a step for which older stamps may still arrive


class Timeline:
    """All times are in ns. Until the clock steps, they equal the stamps.

    The steady clock alone would not do, because a simulation runs at any speed.
    """

    def __init__(self) -> None:
        self.now = self._began = 0
        self.stamp: int | None = None  # the latest
        self._heard = 0  # on the steady clock
        self._offset = self._old_offset = 0  # from a stamp to its time; and before the last step
        self._stepped: int | None = None  # the first time after the last step

    def advance(self, stamp: int) -> int:
        """Take in the stamp of the next tick, and return the time since the last."""
        heard = time.monotonic_ns()
        if self.stamp is None:
            self.now = self._began = stamp - PERIOD
            elapsed = PERIOD
        else:
            elapsed = stamp - self.stamp
        if not 0 <= elapsed <= LONGEST_GAP:
            elapsed = max(PERIOD, min(elapsed, heard - self._heard))
            self._stepped = self.now + elapsed
            self._old_offset, self._offset = self._offset, self._stepped - stamp
        self.now, self.stamp, self._heard = self.now + elapsed, stamp, heard
        return elapsed

    def seconds(self, time: int) -> float:
        """Since the ticks began. A map keeps float32, in which a wall clock steps by 128 s."""
        return (time - self._began) / 1e9

    def time_of(self, stamp: int) -> int:
        """For a recent stamp from the same clock, which may be from before a step."""
        present, earlier = stamp + self._offset, stamp + self._old_offset
        if self._stepped is None or self._stepped <= present <= self.now:
            return present
        return earlier if self.now - IN_FLIGHT < earlier <= self._stepped else present
