"""The editor's loop. One thread takes what the browser reports, in order, and answers it."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import mink
import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, TICK, other_side
from lbf_motion.checks import pose_findings
from lbf_motion.editor.editing import Editing
from lbf_motion.editor.panel import Panel
from lbf_motion.editor.previews import PREVIEWS, Film
from lbf_motion.editor.scene import Scene
from lbf_motion.posing import Posed, mirrored

QUIET = 0.7  # s without a change, after which a slider's move or a typed value is one edit
DROPPED = 10.0  # s, for a handle whose release is never reported


class _Pending(NamedTuple):
    control: str
    edit: Callable[[], None]
    due: float  # wall time


class Editor:
    def __init__(self, editing: Editing) -> None:
        self._editing, self.events = editing, SimpleQueue[tuple[str, Any]]()
        middle = np.mean([pose.qpos[:3] for pose in editing.now.poses], axis=0)
        self.scene = Scene(editing.now.skill, middle)
        self._panel = Panel(self.scene.server.gui, editing, lambda *event: self.events.put(event))
        for part, handle in self.scene.handles.items():
            handle.on_update(self._reporting_drags(part))
        self._pose = editing.pose  # as shown: it is ahead of `editing` during a drag
        self._pending: _Pending | None = None
        self._worker = ThreadPoolExecutor(1)
        self._job: Future[Film] | None = None
        self._film: Film | None = None
        self._playing_since: float | None = None
        self._show_version()
        if editing.unsaved:
            self._panel.say("unsaved changes were restored; Undo drops them", "note")
        elif editing.draft.exists():
            self._panel.say(
                "there are unsaved changes older than the file; Redo restores them", "note"
            )

    def _reporting_drags(self, part: str) -> Callable[[Any], Any]:
        async def moved(event: Any) -> None:
            if event.phase != "start":
                place = mink.SE3(np.r_[event.target.wxyz, event.target.position])
                self.events.put((part, place if event.phase == "update" else None))

        return moved

    def step(self) -> None:
        """Wait a tick at most. Of a control's reports that have piled up, only the last counts."""
        try:
            events = [self.events.get(timeout=TICK)]
        except Empty:
            events = []
        events += [self.events.get() for _ in range(self.events.qsize())]
        for (name, value), following in zip(events, [*events[1:], ("", None)], strict=False):
            if following[0] != name or following[1] is None:
                self._guarded(partial(self._handle, name, value))
        if self._pending and time.monotonic() > self._pending.due:
            self._guarded(self._flush)
        self._guarded(self._advance_film)

    def close(self) -> None:
        self._guarded(self._flush)
        self._job = None
        self._worker.shutdown(cancel_futures=True)
        self.scene.close()

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (InputError, OSError) as error:
            self._show_version()
            self._panel.say(str(error), "fault")

    def _handle(self, name: str, value: Any) -> None:
        editing, moves = self._editing, self._editing.moves
        if self._pending and (self._pending.control != name or value is None):
            self._flush()
        if name in self.scene.handles:
            if value is not None:
                self._try(name, moves.drag(editing.pose, name, value, self._pose.qpos))
        elif name in JOINTS:
            pose = moves.turn_joint(self._pose, name, value)
            both = self._panel.both.value
            self._try(name, moves.turn_joint(pose, other_side(name), value) if both else pose)
        elif name in ("rename", "retime"):
            self._hold_back(name, partial(getattr(editing, name), value))
        elif name == "rings":
            for handle in self.scene.handles.values():
                handle.disable_rotations = not value
        elif name in PREVIEWS:
            self._begin(name)
        elif name == "scrub":
            self._playing_since = None
            if self._film:
                self._show_frame(value)
            elif not self._job:
                self._begin("Play")
        elif name == "Save":
            kept = editing.save()
            self._show_version()
            self._panel.say(
                "the file had changed on disk; that version is kept beside it" * kept, "note"
            )
        else:
            self._edits(value)[name]()
            self._show_version()

    def _edits(self, value: Any) -> dict[str, Callable[[], object]]:
        editing, moves, selected = self._editing, self._editing.moves, self._editing.now.selected
        return {
            "select": lambda: editing.select(int(value.partition(".")[0]) - 1),
            "Previous": lambda: editing.select(selected - 1),
            "Next": lambda: editing.select(selected + 1),
            "Stop": lambda: None,
            "Undo": editing.undo,
            "Redo": lambda: editing.undo(-1),
            "Add": editing.add,
            "Remove": editing.remove,
            "Earlier": lambda: editing.move(-1),
            "Later": lambda: editing.move(1),
            "Flip": lambda: editing.set_pose(mirrored(editing.pose)),
            "Left to right": lambda: editing.set_pose(moves.copy_side(editing.pose, "left")),
            "Right to left": lambda: editing.set_pose(moves.copy_side(editing.pose, "right")),
            "Feet flat": lambda: editing.set_pose(moves.feet_to_ground(editing.pose)),
            "Rest body": lambda: editing.set_pose(moves.rest(editing.pose)),
            "interpolate": lambda: editing.interpolate(value),
        }

    def _try(self, control: str, pose: Posed) -> None:
        """Show a pose at once. It becomes an edit when its control is let go."""
        self._pose, self._job, self._playing_since = pose, None, None
        self._hold_back(control, partial(self._editing.set_pose, pose))
        self._show_pose(control)

    def _hold_back(self, control: str, edit: Callable[[], None]) -> None:
        wait = DROPPED if control in self.scene.handles else QUIET
        self._pending = _Pending(control, edit, time.monotonic() + wait)

    def _flush(self) -> None:
        if pending := self._pending:
            self._pending = None
            pending.edit()
            self._show_version()

    def _show_version(self) -> None:
        self._pose = self._editing.pose
        self._job = self._film = self._playing_since = None
        self._panel.show_progress(0)
        self._panel.say("")
        self._panel.show_version()
        self._show_pose()

    def _show_pose(self, held: str = "") -> None:
        editing, pose = self._editing, self._pose
        self.scene.show(pose.qpos)
        self.scene.place_handles(editing.moves.places(pose.qpos), held)
        stance, (_, skill, _, selected) = editing.moves.statics.examine(pose.qpos), editing.now
        self.scene.show_stance(stance)
        self._panel.show_joints(pose.qpos, held)
        self._panel.show_stance(
            stance, list(pose_findings(skill, selected, pose, stance, editing.solver))
        )
        self.scene.server.flush()

    def _begin(self, preview: str) -> None:
        def report(done: float) -> None:
            if self._job is not job:
                raise CancelledError
            self._panel.show_progress(done)

        self._show_version()
        self._panel.say("working on it; any edit stops that")
        self._job = job = self._worker.submit(PREVIEWS[preview], self._editing.now, report)

    def _advance_film(self) -> None:
        if (job := self._job) and job.done():
            self._job = None
            self._panel.show_progress(0)
            self._film, self._playing_since = job.result(), time.monotonic()
            self._panel.say(self._film.caption, "good" if self._film.good else "note")
        if self._film and self._playing_since is not None:
            seconds = min(time.monotonic() - self._playing_since, len(self._film.qpos) * TICK)
            self._panel.clock.value = round(seconds, 2)
            self._show_frame(seconds)
            if seconds == len(self._film.qpos) * TICK:
                self._playing_since = None

    def _show_frame(self, seconds: float) -> None:
        assert self._film
        qpos: Array = self._film.qpos[min(round(seconds / TICK), len(self._film.qpos) - 1)]
        self.scene.show(qpos)
        self.scene.place_handles({})
        self.scene.show_stance(stance := self._editing.moves.statics.examine(qpos))
        self._panel.show_stance(stance, [])
