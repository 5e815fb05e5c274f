"""Makes a preview in the background, and keeps the place in it."""

import time
from concurrent.futures import CancelledError, Executor, Future
from threading import Event

from lbf_description.robot import TICK
from lbf_motion.editor.editing import Version
from lbf_motion.editor.previews import PREVIEWS, Film


class Player:
    """One preview of one version. Given `paused_at`, it waits there instead of playing."""

    def __init__(
        self, worker: Executor, preview: str, version: Version, paused_at: float | None = None
    ) -> None:
        self.preview, self.done, self._cancelled = preview, 0.0, Event()
        self.seconds, self.playing = paused_at or 0.0, paused_at is None
        self._began: float | None = None
        self._job: Future[Film] = worker.submit(PREVIEWS[preview], version, self._report)

    def _report(self, done: float) -> None:
        if self._cancelled.is_set():
            raise CancelledError
        self.done = done

    def cancel(self) -> None:
        self._cancelled.set()
        self._job.cancel()

    @property
    def film(self) -> Film | None:
        """None while it is being made. Raises whatever making it raised."""
        return self._job.result() if self._job.done() else None

    def seek(self, seconds: float) -> None:
        self.seconds, self.playing = max(0.0, seconds), False

    def tick(self, film: Film) -> int | None:
        """The row to show now; None once the film has played to its end."""
        if self.playing:
            self._began = self._began or time.monotonic()
            self.seconds = time.monotonic() - self._began
            if self.seconds > len(film.qpos) * TICK:
                return None
        return min(round(self.seconds / TICK), len(film.qpos) - 1)
