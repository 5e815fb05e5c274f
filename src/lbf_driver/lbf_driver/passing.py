"""Keeping count of the faults that are ridden through."""

from collections import Counter, deque

from lbf_description.robot import RATE_HZ

KINDS = LATE, IMU_GAP, SERVO_GAP = "late commands", "IMU gaps", "servo gaps"
WINDOW_SECONDS = 10
ALLOWANCE = 5  # faults of the longest kind that one window may hold


class PassingFaults:
    def __init__(self, patience: int) -> None:
        """`patience` is the ticks that one fault may last."""
        self._allowed = ALLOWANCE * patience
        self._lost: deque[bool] = deque(maxlen=WINDOW_SECONDS * RATE_HZ)
        self._kind = ""
        self.counts = Counter(dict.fromkeys(KINDS, 0))

    def note(self, kind: str, lost: bool) -> None:
        """Call once a tick, with one of `KINDS` or nothing. A tick that is only late isn't lost."""
        if kind and not self._kind:
            self.counts[kind] += 1
        self._kind = kind
        self._lost.append(lost)

    def forget(self) -> None:
        self._lost.clear()

    def too_many(self) -> str:
        """Why the robot should stop, if so."""
        if not self._kind or (lost := sum(self._lost)) <= self._allowed:
            return ""
        return f"{self._kind} keep coming: {lost} ticks were lost in {WINDOW_SECONDS} s"
