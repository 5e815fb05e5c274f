"""Two unsynchronised cameras, or two video files, as pairs of images taken close together."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from lbf_camera.exposure import Exposure, set_exposure
from lbf_camera.settings import Shutter
from lbf_common.arrays import Array
from lbf_common.errors import InputError

SIZE, FPS = (640, 480), 30
MAX_SKEW = 0.02  # s; at 30 Hz the nearest two frames are at most 17 ms apart
RETRY = 0.5  # s between attempts to open a camera that has gone
PATIENCE = 10.0  # s for the first pair
UNPAIRED = f"no two images within {1000 * MAX_SKEW:.0f} ms of each other; add light"
BY_PATH = Path("/dev/v4l/by-path")  # names that go with the socket, however Linux numbers them


class Shot(NamedTuple):
    time: float  # s of time.monotonic(), which no setting of the system's clock can step
    image: Array  # BGR


def plugged_in() -> list[Path]:
    """Each camera once. Newer systems list it under two names."""
    return sorted({p.resolve(): p for p in sorted(BY_PATH.glob("*video-index0"))}.values())


def open_capture(path: Path) -> Any:
    if path.is_file():
        return cv2.VideoCapture(str(path.absolute()))  # so that no name is taken for a URL
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_V4L2)
    # Two uncompressed streams do not fit through one USB hub.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, SIZE[1])
    capture.set(cv2.CAP_PROP_FPS, FPS)
    return capture


def every_pair(
    paths: Sequence[Path], shutter: Shutter
) -> Generator[tuple[Array, Array], None, None]:
    """From two files, frame by frame, however long the caller takes; from cameras, the newest."""
    if all(path.is_file() for path in paths):
        videos = [open_capture(path) for path in paths]
        while all(video.grab() for video in videos):
            yield videos[0].retrieve()[1], videos[1].retrieve()[1]
        return
    with closing(Pair(paths, shutter)) as pair:
        deadline = time.monotonic() + PATIENCE
        while not pair.ended:
            if shots := pair.newest():
                deadline = math.inf
                yield shots[0].image, shots[1].image
            elif time.monotonic() > deadline:
                raise InputError(pair.problem or UNPAIRED)
            time.sleep(0.005)


class Eye:
    """A thread keeps the latest few frames. A camera is opened again if it goes; a file ends."""

    def __init__(
        self, path: Path, opener: Callable[[Path], Any], exposure: Exposure, index: int
    ) -> None:
        self.path, self._open, self._is_file = path, opener, path.is_file()
        self._exposure, self._index = exposure, index
        self.shots: deque[Shot] = deque(maxlen=3)
        self.problem, self.ended = "", False
        self._capture = opener(path) if path.exists() else None
        if not (self._capture and self._capture.isOpened()):
            raise InputError(f"{path}: no camera or video here; see `lbf calibrate cameras --help`")
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, began: float) -> None:
        self._thread = threading.Thread(target=self._run, args=(began,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread:
            self._thread.join(timeout=2.0)

    def _run(self, began: float) -> None:
        capture, count, exposure = self._capture, 0, math.nan
        assert capture
        while not self._closed.is_set():
            if capture.grab():
                taken, count = time.monotonic(), count + 1
                if self._is_file:  # on the file's own clock, which its twin shares
                    taken = began + count / (capture.get(cv2.CAP_PROP_FPS) or FPS)
                    time.sleep(max(0.0, taken - time.monotonic()))
                decoded, image = capture.retrieve()
                if decoded:
                    self.shots.append(Shot(taken, image))
                    self.problem = ""
                # Once it streams, and in this thread: a capture is not safe in two.
                wanted = self._exposure.milliseconds[self._index]
                if wanted != exposure and not self._is_file:
                    self._exposure.taken[self._index] = set_exposure(capture, exposure := wanted)
            elif self._is_file:
                self.problem, self.ended = f"{self.path} has ended", True
                break
            else:
                self.problem = f"{self.path} has stopped; trying to open it again"
                capture.release()
                time.sleep(RETRY)  # before Python 3.11, Event.wait goes by the system's clock
                capture, exposure = self._open(self.path), math.nan
        capture.release()


class Pair:
    def __init__(
        self, paths: Sequence[Path], shutter: Shutter, opener: Callable[[Path], Any] = open_capture
    ) -> None:
        if paths[0].resolve() == paths[1].resolve():
            raise InputError(f"{paths[0]}: given for both eyes")
        self.exposure, self.filmed = Exposure(shutter.exposure_ms), any(p.is_file() for p in paths)
        self._eyes = [Eye(path, opener, self.exposure, i) for i, path in enumerate(paths)]
        self._given, began = (-math.inf, -math.inf), time.monotonic()
        for eye in self._eyes:
            eye.start(began)

    @property
    def problem(self) -> str:
        return "; ".join(eye.problem for eye in self._eyes if eye.problem)

    @property
    def ended(self) -> bool:
        return any(eye.ended for eye in self._eyes)

    def newest(self) -> tuple[Shot, Shot] | None:
        """The latest pair, if there is one. No image is given twice: it would pass for frozen."""
        lefts, rights = (
            [shot for shot in list(eye.shots) if shot.time > given]
            for eye, given in zip(self._eyes, self._given, strict=True)
        )
        for left in reversed(lefts if rights else []):
            right = min(rights, key=lambda shot: abs(shot.time - left.time))
            if abs(right.time - left.time) <= MAX_SKEW:
                self._given = left.time, right.time
                if not self.filmed:
                    self.exposure.see(left.time, (left.image, right.image))
                return left, right
        return None

    def close(self) -> None:
        for eye in self._eyes:
            eye.close()
