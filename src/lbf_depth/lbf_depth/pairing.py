"""Stereo pairs from two cameras whose drivers stamp and send as they like."""

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from statistics import median
from typing import Any

from lbf_common.node import NANOSECONDS, to_nanoseconds
from lbf_description.robot import SIDES

USUAL_PERIOD = NANOSECONDS / 30  # ns between frames, until the stamps show otherwise
INTERVALS = 15  # that the period is the median of


class StereoPairer:
    """Calls `callback(left, right, left_info, right_info)` for images within half a period.

    Each eye's latest camera_info holds until the next, whatever its stamp. A pair that arrives
    again is delivered again, so that a sender can retry. Eyes are 0 (left) and 1 (right), and each
    keeps its latest `keep` unpaired images.
    """

    def __init__(self, callback: Callable[..., None], keep: int = 10) -> None:
        self._callback, self.paired = callback, False
        self._unpaired = [deque[Any](maxlen=keep) for _ in SIDES]
        self._infos: list[Any] = [None, None]
        self._held: list[Any] = []  # the latest pair, until there is camera_info for it
        self._stamps: list[int | None] = [None, None]  # of each eye's latest image
        self._intervals: deque[int] = deque(maxlen=INTERVALS)
        self._longest_period = USUAL_PERIOD

    @property
    def lacking(self) -> str:
        """Why no pair comes, for when none has for a while."""
        for eye, side in enumerate(SIDES):
            if self._stamps[eye] is None or (self._unpaired[1 - eye] and not self._unpaired[eye]):
                return f"images from the {side} camera"
            if self._infos[eye] is None:
                return f"camera/{side}/camera_info"
        if all(self._unpaired):
            return f"left and right images stamped within {self._tolerance() / 1e6:.0f} ms"
        return "images"

    def add_info(self, eye: int, info: Any) -> None:
        self._infos[eye] = info
        self._deliver()

    def add_image(self, eye: int, image: Any) -> None:
        stamp, last = _stamp(image), self._stamps[eye]
        if last is not None and stamp > last:
            self._intervals.append(stamp - last)
        self._stamps[eye] = stamp
        own, others = self._unpaired[eye], self._unpaired[1 - eye]
        own.append(image)
        self._learn_period()
        skews = [abs(_stamp(other) - stamp) for other in others]
        if skews and min(skews) <= self._tolerance():
            for _ in range(skews.index(min(skews))):  # older ones have lost their partners
                others.popleft()
            own.clear()
            partner = others.popleft()
            self._held = [partner, image] if eye else [image, partner]
            self._deliver()

    def _tolerance(self) -> float:
        return min(self._longest_period, median(self._intervals or [USUAL_PERIOD])) / 2

    def _learn_period(self) -> None:
        """Frames are dropped while a pair is worked on, which makes the cameras seem slower.

        So they count as slower than usual only by images that came with no pair between them.
        """
        intervals = [
            [gap for a, b in pairwise(map(_stamp, images)) if (gap := b - a) > 0]
            for images in self._unpaired
        ]
        if all(intervals):
            self._longest_period = max(USUAL_PERIOD, min(map(min, intervals)))

    def _deliver(self) -> None:
        if self._held and all(self._infos):
            pair, self._held, self.paired = self._held, [], True
            self._callback(*pair, *self._infos)


def _stamp(message: Any) -> int:
    return to_nanoseconds(message.header.stamp)
