"""The moment of a run that the page shows."""

from lbf_viewer.events import events, spans
from lbf_viewer.run import Run

STEP = 0.04  # s between the poses that a log keeps


class Player:
    """While it is `live`, it shows the newest moment. It never holds up the run itself."""

    def __init__(self, run: Run, live: bool) -> None:
        self._run, self._growing = run, live
        self.time, self.speed = 0.0, 1.0
        self.playing = self.live = live

    @property
    def growing(self) -> bool:
        """More of the run may yet come."""
        return self._growing and self._run.report is None

    def advance(self, seconds: float) -> None:
        run = self._run
        self.time = max(run.start, self.time + seconds * self.speed * self.playing)
        if self.live or (self.playing and self.time >= run.end):
            self.live = self.playing = self.growing
            self.time = run.end

    def seek(self, time: float) -> None:
        self.playing = self.live = False
        self.time = min(max(time, self._run.start), self._run.end)

    def toggle(self) -> None:
        """Play or pause. At the end of a run that is over, play begins again."""
        if not (self.playing or self.growing) and self.time >= self._run.end:
            self.time = self._run.start
        self.playing, self.live = not self.playing, False

    def step(self, direction: int) -> None:
        self.seek(self.time + direction * STEP)

    def skip(self, direction: int) -> None:
        """To the next or the previous event or change of skill."""
        run = self._run
        marks = [run.start, run.end, *(e.time for e in events(run)), *(s.start for s in spans(run))]
        ahead = [mark for mark in marks if (mark - self.time) * direction > STEP / 4]
        self.seek(min(ahead, key=lambda mark: mark * direction, default=self.time))

    def catch_up(self) -> None:
        self.live = True
