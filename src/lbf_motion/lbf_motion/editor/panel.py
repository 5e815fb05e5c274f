"""The editor's controls. They only report what is done to them, and show what they are given."""

from collections.abc import Callable
from html import escape
from typing import Any

from lbf_common.arrays import Array
from lbf_common.web import WebServer
from lbf_description.robot import GROUPS, JOINTS
from lbf_motion.editor import keyboard
from lbf_motion.editor.editing import Editing
from lbf_motion.editor.previews import label
from lbf_motion.editor.status import Line

Report = Callable[[str, Any], None]  # the control's name, and its value
LIMBS = {
    "left_hand": "L hand",
    "right_hand": "R hand",
    "left_foot": "L foot",
    "right_foot": "R foot",
}
TICKED = "✓ "
WIDTH = 410  # px, so that no row of buttons wraps
SPACE = '<div style="height: 0.6em"></div>'


class Panel:
    def __init__(self, server: WebServer, editing: Editing, report: Report) -> None:
        self._gui = gui = server.gui
        self._editing, self._report, self._controls = editing, report, dict[str, Any]()
        self.in_use = ""  # the control that the user last changed; it may be half typed
        gui.main_panel.dock_right()
        gui.main_panel.set_width(WIDTH)
        self._title = gui.add_html("")
        self._buttons("File", "Save", "Undo", "Redo")
        self._keyframe: Any = gui.add_dropdown("Keyframe", ["-"])
        self._keyframe.on_update(self._selected)
        self._buttons("Go to", "Previous", "Next")
        self._buttons("Preview", "Play", "Stop")
        self._buttons("Physics", "Hold pose", "Run", "Repair")
        self._watch("scrub", gui.add_slider("Time, s", 0.0, 1.0, 0.02, 0.0, marks=()))
        gui.add_html(SPACE)
        tabs = gui.add_tab_group()
        with tabs.add_tab("Motion"):
            self._add_motion()
        with tabs.add_tab("Joints"):
            self._watch("both", gui.add_checkbox("Both sides", False))
            gui.add_html(SPACE)
            self._add_joints()
        for name, key, modifier in keyboard.HOTKEYS:
            gui.add_command(name, hotkey=key, modifier=modifier).on_trigger(self._reporting(name))
        server.run_script(keyboard.SCRIPT)

    @property
    def both_sides(self) -> bool:
        return self._controls["both"].value

    def _add_motion(self) -> None:
        gui = self._gui
        self._watch("rename", gui.add_text("Name", ""))
        hint = "Later keyframes move along with it."
        # The first value sets how many decimals the field keeps.
        self._watch("retime", gui.add_number("Arrives at, s", 0.001, step=0.05, hint=hint))
        self._buttons("Order", "Add", "Remove", "Earlier", "Later")
        self._buttons("Mirror", "Flip", "Left to right", "Right to left")
        self._buttons("Ground", "Feet flat", "Rest body")
        hint = (
            "A ticked limb moves to this keyframe in a straight line; the others, joint by joint."
        )
        self._lines: Any = gui.add_button_group("Straight line", list(LIMBS.values()), hint=hint)
        self._lines.on_click(self._line_clicked)
        self._watch("interpolate", gui.add_dropdown("Between them", ["smooth", "linear"]))
        hint = "Rewrite the later keyframes that an edit would move, so that they stay."
        self._watch("pin", gui.add_checkbox("Pin other poses", False, hint=hint))
        self._watch("rings", gui.add_checkbox("Turning handles", False))

    def _add_joints(self) -> None:
        solver, tabs = self._editing.solver, self._gui.add_tab_group()
        parts = {
            f"{side[0].upper()} {limb}": [j for j in JOINTS[GROUPS[limb]] if j.startswith(side)]
            for limb in ("arm", "leg")
            for side in ("left", "right")
        } | {"Neck, waist": list(JOINTS[: GROUPS["waist"].stop])}
        for title, joints in parts.items():
            with tabs.add_tab(title):
                for joint in joints:
                    low, high = (
                        round(float(end[JOINTS.index(joint)]), 2)
                        for end in (solver.lower, solver.upper)
                    )
                    name = joint.removeprefix("left_").removeprefix("right_")
                    slider = self._gui.add_slider(
                        name, low, high, 0.01, low, marks=(), hint=f"{joint}, rad"
                    )
                    self._watch(joint, slider)

    def _watch(self, name: str, control: Any) -> None:
        async def changed(event: Any) -> None:  # async ones are called in order
            if event.client:  # not set by us
                self.used(name, control.value)

        control.on_update(changed)
        self._controls[name] = control

    def _buttons(self, title: str, *names: str) -> None:
        async def clicked(event: Any) -> None:
            self.used(event.target.value, None)

        self._gui.add_button_group(title, names).on_click(clicked)

    def _reporting(self, name: str) -> Callable[[Any], Any]:
        async def triggered(event: Any) -> None:
            self.used(name, None)

        return triggered

    async def _selected(self, event: Any) -> None:
        if event.client:
            self.used("select", int(event.target.value.split()[0].removeprefix("#")) - 1)

    async def _line_clicked(self, event: Any) -> None:
        text = event.target.value.removeprefix(TICKED)
        self.used("line", next(limb for limb in LIMBS if LIMBS[limb] == text))

    def used(self, name: str, value: Any) -> None:
        self.in_use = name
        self._report(name, value)

    def _set(self, name: str, value: Any) -> None:
        if name != self.in_use:
            self._controls[name].value = value

    def show_version(self) -> None:
        editing, now = self._editing, self._editing.now
        state = Line("not saved", "note") if editing.unsaved else Line("saved", "good")
        self._title.content = (
            '<div style="display: flex; justify-content: space-between; align-items: baseline;'
            ' gap: 1em; padding: 0 0.8em 0.6em; font-size: 0.85em; white-space: nowrap">'
            '<b style="font-size: 1.25em; overflow: hidden; text-overflow: ellipsis">'
            f"{escape(editing.storage.path.name)}</b>{state.html}</div>"
        )
        keyframe = now.skill.keyframes[now.selected]
        self._keyframe.options = [label(now, i) for i in range(len(now.poses))]
        self._keyframe.value = label(now, now.selected)
        self._controls["retime"].disabled = not now.selected
        self._set("rename", keyframe.name)
        self._set("retime", keyframe.time)
        self._set("interpolate", now.skill.interpolation)
        placed = editing.pose.placed
        self._lines.options = tuple(
            (TICKED if limb in placed else "") + LIMBS[limb] for limb in LIMBS
        )

    def show_clock(self, seconds: float, end: float) -> None:
        self._controls["scrub"].max = round(end, 2)
        self._set("scrub", round(min(seconds, end), 2))

    def show_joints(self, qpos: Array) -> None:
        for joint, angle in zip(JOINTS, qpos[7:].round(2).tolist(), strict=True):
            self._set(joint, angle + 0.0)
