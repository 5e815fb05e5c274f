"""Everything that a run shows or saves: printed lines, the web page, the video and the report."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from lbf_common.errors import OutputError
from lbf_common.files import write_json
from lbf_sim.panels import Snapshot
from lbf_sim.report import Report, SkillRun, switch_line, verdict
from lbf_sim.settings import Settings
from lbf_sim.stage import stage_model
from lbf_sim.world import World


class Outputs:
    """A file that cannot be written stops neither the run nor the others. `cleanup` raises it."""

    def __init__(self, settings: Settings, world: World, cleanup: ExitStack) -> None:
        self._settings = settings
        self._viewer = self._video = None
        self._failures: list[str] = []
        cleanup.callback(self._raise_failures)
        staged = partial(stage_model, world.robot, [(o.type, o.boxes()) for o in world.obstacles])
        # Imported on use: a headless run needs neither the packages nor their start-up time.
        if settings.video:
            from lbf_sim.video import Video

            self._video = Video(Path(settings.video), staged())
            cleanup.callback(self._video.close)
        if settings.view:
            from lbf_sim.viewer import Viewer

            self._viewer = Viewer(staged())
            cleanup.callback(self._viewer.close)
            self.say(f"Watch at {self._viewer.url}")

    @property
    def drawing(self) -> bool:
        return bool(self._viewer or self._video)

    @property
    def watched(self) -> bool:
        """A browser has the page open."""
        return bool(self._viewer and self._viewer.watched)

    def say(self, text: str) -> None:
        if not self._settings.quiet:
            print(text, flush=True)

    def switched(self, run: SkillRun) -> None:
        self.say(switch_line(run))

    def draw(self, snapshot: Snapshot) -> None:
        for display in (self._viewer, self._video):
            if display:
                display.draw(snapshot)

    def conclude(self, report: Report) -> None:
        if self._video:  # first: if it has filled the disk, the report gets its room
            with self._noting_failure():
                self._video.close()
        if self._settings.json:
            with self._noting_failure():
                write_json(Path(self._settings.json), report)
        self.say(verdict(report))
        if self.watched:
            self.say("The page stays up until you close it or press Ctrl-C.")

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OutputError as error:
            self._failures.append(str(error))

    def _raise_failures(self) -> None:
        if self._failures:
            raise OutputError(". ".join(self._failures))
