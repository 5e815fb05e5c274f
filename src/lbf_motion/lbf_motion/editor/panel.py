"""The editor's controls. They only report what is done to them, and show what they are given."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import viser

from lbf_common.arrays import Array
from lbf_description.robot import GROUPS, JOINTS
from lbf_motion.checks import Finding, describe
from lbf_motion.editor.editing import Editing
from lbf_motion.statics import Stance

Report = Callable[[str, Any], None]  # the control's name, and its value
# Of one height, or the sliders below would jump under the pointer.
STEADY = '<div style="height: 6.4em; overflow-y: auto">{}</div>'
COLOURS = {"good": "#51cf66", "note": "#fabe3c", "fault": "#ff6b6b", "plain": "#c1c2c5"}


class Panel:
    def __init__(self, gui: viser.GuiApi, editing: Editing, report: Report) -> None:
        self._editing, self._report = editing, report
        self._title = gui.add_html("")
        self._buttons(gui, "File", "Save", "Undo", "Redo")
        self._keyframe = self._watch("select", gui.add_dropdown("Keyframe", ["-"]))
        self._buttons(gui, "Go to", "Previous", "Next")
        self._status = gui.add_html("")
        tabs = gui.add_tab_group()
        with tabs.add_tab("Motion"):
            self._name = self._watch("rename", gui.add_text("Name", ""))
            hint = "Later keyframes move along with it."
            self._time = self._watch(
                "retime", gui.add_number("Arrives at, s", 0.0, step=0.05, hint=hint)
            )
            self._buttons(gui, "Order", "Add", "Remove", "Earlier", "Later")
            self._buttons(gui, "Mirror", "Flip", "Left to right", "Right to left")
            self._buttons(gui, "Ground", "Feet flat", "Rest body")
            self._watch("rings", gui.add_checkbox("Turning handles", False))
            gui.add_divider()
            choice = gui.add_dropdown("Between them", ["smooth", "linear"])
            self._interpolation = self._watch("interpolate", choice)
            self._buttons(gui, "Preview", "Play", "Stop")
            self._buttons(gui, "Physics", "Hold pose", "Run", "Repair")
            self.clock = self._watch("scrub", gui.add_slider("Time, s", 0.0, 1.0, 0.02, 0.0))
            self._bar: Any = gui.add_progress_bar(0, visible=False)
        with tabs.add_tab("Joints"):
            self.both = gui.add_checkbox("Both sides", False)
            self._sliders = self._add_sliders(gui)
        self._message = gui.add_html("")

    def _add_sliders(self, gui: viser.GuiApi) -> list[Any]:
        solver, sliders = self._editing.solver, {}
        folders = {"Neck and waist": JOINTS[: GROUPS["waist"].stop]}
        for limb in ("arm", "leg"):
            for side in ("left", "right"):
                joints = tuple(j for j in JOINTS[GROUPS[limb]] if j.startswith(side))
                folders[f"{side.title()} {limb}"] = joints
        for title, joints in folders.items():
            with gui.add_folder(title, expand_by_default=title.startswith("Left")):
                for joint in joints:
                    low, high = (
                        round(float(end[JOINTS.index(joint)]), 2)
                        for end in (solver.lower, solver.upper)
                    )
                    label = joint.removeprefix("left_").removeprefix("right_")
                    slider = gui.add_slider(
                        label, low, high, 0.01, low, marks=(), hint=f"{joint}, rad"
                    )
                    sliders[joint] = self._watch(joint, slider)
        return [sliders[joint] for joint in JOINTS]

    def _watch(self, name: str, control: Any) -> Any:
        async def changed(event: Any) -> None:  # async ones are called in order
            if event.client:  # not set by us
                self._report(name, control.value)

        control.on_update(changed)
        return control

    def _buttons(self, gui: viser.GuiApi, label: str, *names: str) -> None:
        async def clicked(event: Any) -> None:
            self._report(event.target.value, None)

        gui.add_button_group(label, names).on_click(clicked)

    def show_version(self) -> None:
        editing, (_, skill, poses, selected) = self._editing, self._editing.now
        state = _line("not saved", "note") if editing.unsaved else _line("saved", "good")
        name = f'<b style="font-size: 1.25em">{escape(editing.path.name)}</b>'
        self._title.content = _box(
            f'<div style="display: flex; justify-content: space-between">{name}{state}</div>'
        )
        options = [f"{i + 1}. {describe(skill, i)}" for i in range(len(poses))]
        self._keyframe.options = options
        self._keyframe.value = options[selected]
        keyframe = skill.keyframes[selected]
        self._name.value, self._interpolation.value = keyframe.name, skill.interpolation
        self._time.value, self._time.disabled = keyframe.time, not selected
        self.clock.max, self.clock.value = skill.keyframes[-1].time, keyframe.time

    def show_joints(self, qpos: Array, held: str = "") -> None:
        for joint, slider, angle in zip(
            JOINTS, self._sliders, qpos[7:].round(2).tolist(), strict=True
        ):
            if joint != held and slider.value != angle:
                slider.value = angle

    def show_stance(self, stance: Stance, findings: Sequence[Finding]) -> None:
        lines = [_line(f.text, "fault" if f.fault else "note") for f in findings]
        if stance.balanced:
            joint, margin = JOINTS[stance.load.argmax()], 1 - stance.load.max()
            lines.insert(
                0,
                _line(
                    f"in balance; torque margin {margin:.0%}, at {joint}",
                    "good" if margin > 0 else "note",
                ),
            )
        touching = ", ".join(sorted({c.link for c in stance.contacts if not c.other})) or "nothing"
        self._status.content = _box(STEADY.format("".join(lines) + _line(f"touching: {touching}")))

    def show_progress(self, done: float) -> None:
        self._bar.value, self._bar.visible = 100 * done, done > 0

    def say(self, text: str, tone: str = "plain") -> None:
        self._message.content = _box(f"<b>{_line(text, tone)}</b>") if text else ""


def _line(text: str, tone: str = "plain") -> str:
    return f'<div style="color: {COLOURS[tone]}">{escape(text)}</div>'


def _box(html: str) -> str:
    return f'<div style="padding: 0.2em 0.9em 0.5em; font-size: 0.85em">{html}</div>'
