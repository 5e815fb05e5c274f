"""The editor's loop. One thread takes what the browser reports, in order, and answers it."""

import time
from collections.abc import Callable
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

import numpy as np

from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, TICK, other_side
from lbf_motion.editor.editing import Editing
from lbf_motion.editor.panel import Panel
from lbf_motion.editor.previews import PREVIEWS
from lbf_motion.editor.scene import HANDLES, Scene
from lbf_motion.editor.status import Line, carried
from lbf_motion.editor.view import View
from lbf_motion.posing import Posed, mirrored

QUIET = 0.7  # s without a change, after which a slider's move or a typed value is applied
DROPPED = 10.0  # s, for a handle whose release is never reported
# Controls that report each key or movement. Only a handle also reports its release, as None.
STREAMS = {*JOINTS, *HANDLES, "rename", "retime", "scrub"}


class _Pending(NamedTuple):
    edit: Callable[[], None]
    due: float  # wall time


class Editor:
    def __init__(self, editing: Editing) -> None:
        self._editing, self.events = editing, SimpleQueue[tuple[str, Any]]()
        middle = np.mean([pose.qpos[:3] for pose in editing.now.poses], axis=0)
        self.scene = Scene(editing.now.skill, middle, f"{editing.storage.path.name} - lbf editor")
        self._panel = Panel(self.scene.server, editing, lambda *event: self.events.put(event))
        self.scene.report_drags(self._panel.used)
        self._view = View(editing, self.scene, self._panel)
        # The control that is being typed in or moved, and the version that it began from.
        self._stream, self._before = "", editing.now
        self._pending: _Pending | None = None
        self._view.show_version(Line(editing.greeting, "note"))

    def step(self) -> None:
        """Wait a tick at most. Of a stream's reports that have piled up, only the last counts."""
        try:
            events = [self.events.get(timeout=TICK)]
        except Empty:
            events = []
        events += [self.events.get() for _ in range(self.events.qsize())]
        for (name, value), following in zip(events, [*events[1:], ("", None)], strict=False):
            if name not in STREAMS or following[0] != name or value is None or following[1] is None:
                self._guarded(partial(self._handle, name, value))
        if self._pending and time.monotonic() > self._pending.due:
            self._guarded(self._flush)
        self._guarded(self._view.advance)

    def close(self) -> None:
        self.step()
        self._guarded(self._flush)
        self._view.close()
        self.scene.server.stop()

    def _guarded(self, action: Callable[[], None]) -> None:
        try:
            action()
        except (InputError, OSError) as error:
            self._view.show_version(Line(str(error), "fault"))

    def _handle(self, name: str, value: Any) -> None:
        editing, view = self._editing, self._view
        if name != self._stream or value is None:
            self._flush()
            self._stream = name if name in STREAMS and value is not None else ""
            self._before = editing.now
        if name in HANDLES:
            if value is not None:
                self._try(editing.moves.drag(editing.pose, name, value, view.pose.qpos), DROPPED)
        elif name in JOINTS:
            pose = self._before.poses[self._before.selected]
            for joint in {name, other_side(name) if self._panel.both_sides else name}:
                pose = editing.moves.turn_joint(pose, joint, value)
            self._try(pose, QUIET)
        elif name in ("rename", "retime"):
            self._hold_back(partial(getattr(editing, name), value), QUIET)
        elif name == "scrub":
            view.scrub(value)
        elif name in PREVIEWS:
            view.play(name)
        elif name == "Save":
            copy = editing.save()
            kept = f"the file had changed on disk; that version is in {copy.name}" if copy else ""
            view.show_version(Line(kept, "note"))
        else:
            self._actions(value)[name]()
            view.show_version(carried(editing.now.carried))

    def _actions(self, value: Any) -> dict[str, Callable[[], object]]:
        editing, moves, selected = self._editing, self._editing.moves, self._editing.now.selected
        return {
            "select": lambda: editing.select(value),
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
            "line": lambda: editing.set_pose(moves.toggle_line(editing.pose, value)),
            "interpolate": lambda: editing.interpolate(value),
            "pin": lambda: setattr(editing, "pinned", value),
            "rings": lambda: self.scene.show_rings(value),
            "both": lambda: None,
        }

    def _try(self, pose: Posed, wait: float) -> None:
        """Show a pose at once. It becomes an edit when its control is let go."""
        self._hold_back(partial(self._editing.set_pose, pose), wait)
        self._view.show_trial(pose)

    def _hold_back(self, edit: Callable[[], None], wait: float) -> None:
        self._pending = _Pending(edit, time.monotonic() + wait)

    def _flush(self) -> None:
        """However slowly a value is typed, it is one edit: each try replaces the one before."""
        if pending := self._pending:
            self._pending = None
            if self._editing.now.document is not self._before.document:
                self._editing.undo()
            pending.edit()
            self._view.show_version(carried(self._editing.now.carried))
