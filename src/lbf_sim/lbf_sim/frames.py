"""When stereo frames are taken and when they arrive. A thread draws them while physics goes on."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ
from lbf_sim.cameras import StereoCameras


class Frame(NamedTuple):
    tick: int  # of the capture
    images: tuple[Array, ...]  # left and right, or what stands in for them


class Frames:
    """Each frame arrives as the next is taken, which stands for the time that stereo needs.

    The first arrives at once: the robot has been standing there, and it lets the bridge prove the
    whole path from images to planner before anything moves.
    """

    def __init__(self, open_cameras: Callable[[], StereoCameras], rate: float, blind: bool) -> None:
        self._period, self._blind = RATE_HZ / rate, blind
        self._thread = ThreadPoolExecutor(1, "cameras")  # one thread owns the GL context
        self._cameras = self._thread.submit(open_cameras).result()
        self.calibration = self._cameras.calibration
        self._taken = 0
        self._qpos: Array | None = None  # of the latest tick
        self._in_flight: Future[Frame] | None = None

    def update(self, tick: int, qpos: Array) -> Frame | None:
        """Call once a tick, counting from 1. Returns the frame that arrives now, if one does."""
        before, self._qpos = self._qpos, qpos
        if tick < 1 + round(self._taken * self._period):
            return None
        self._taken += 1
        capture = self._thread.submit(self._capture, tick, qpos, before)
        if self._taken == 1:
            return capture.result()
        arriving, self._in_flight = self._in_flight, capture
        return arriving.result() if arriving else None

    def close(self) -> None:
        self._thread.submit(self._cameras.close).result()
        self._thread.shutdown()

    def _capture(self, tick: int, qpos: Array, before: Array | None) -> Frame:
        if self._blind:
            return Frame(tick, tuple(np.zeros(c.size[::-1], np.uint8) for c in self.calibration))
        return Frame(tick, self._cameras.capture(qpos, before))
