"""Everything that a run shows or saves: printed lines, the video and the report."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
        self._video = None
        self._failures: list[str] = []
        cleanup.callback(self._raise_failures)
        if settings.video:
            from lbf_sim.video import Video  # on use: most runs need not wait for its libraries

            model = stage_model(world.robot, [(o.type, o.boxes()) for o in world.obstacles])
            self._video = Video(Path(settings.video), model)
            cleanup.callback(self._video.close)

    @property
    def drawing(self) -> bool:
        return bool(self._video)

    def say(self, text: str) -> None:
        if not self._settings.quiet:
            print(text, flush=True)

    def switched(self, run: SkillRun) -> None:
        self.say(switch_line(run))

    def draw(self, snapshot: Snapshot) -> None:
        if self._video:
            self._video.draw(snapshot)

    def conclude(self, report: Report) -> None:
        if self._video:  # first: if it has filled the disk, the report gets its room
            with self._noting_failure():
                self._video.close()
        if self._settings.json:
            with self._noting_failure():
                write_json(Path(self._settings.json), report)
        self.say(verdict(report))
        if self._settings.view and not report["fault"]:
            self.say("The page stays up until you press Ctrl-C.")

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OutputError as error:
            self._failures.append(str(error))

    def _raise_failures(self) -> None:
        if self._failures:
            raise OutputError(". ".join(self._failures))
