"""What the editor has to say. It lies over the scene, so that no tab or scrolling hides it."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

import viser

from lbf_description.robot import JOINTS
from lbf_motion.statics import Stance

COLOURS = {"good": "#51cf66", "note": "#fabe3c", "fault": "#ff6b6b", "plain": "#c1c2c5"}
CARD = (
    "position: fixed; left: 1em; bottom: 1em; max-width: min(42em, 100vw - 36em); min-width: 14em;"
    "padding: 0.6em 1em; border-radius: 0.5em; background: #1a1b1ee6; font-size: 0.85em;"
    "overflow-wrap: anywhere; pointer-events: none"
)
MOST = 4  # lines of one kind


class Line(NamedTuple):
    text: str
    tone: Literal["good", "note", "fault", "plain"] = "plain"

    @property
    def html(self) -> str:
        return f'<div style="color: {COLOURS[self.tone]}">{escape(self.text)}</div>'


class Status:
    """A message about what was last done, above some lines about what is in view."""

    def __init__(self, gui: viser.GuiApi) -> None:
        self._card, self._message, self._lines = gui.add_html(""), "", ""

    def say(self, *lines: Line) -> None:
        more = [Line(f"and {len(lines) - MOST} more", "note")] if len(lines) > MOST else []
        self._message = "".join(line.html for line in (*lines[:MOST], *more) if line.text)
        self._draw()

    def show(self, lines: Iterable[Line]) -> None:
        self._lines = "".join(line.html for line in lines)
        self._draw()

    def _draw(self) -> None:
        self._card.content = (
            f'<div role="status" style="{CARD}"><b>{self._message}</b>{self._lines}</div>'
        )


def balance(stance: Stance) -> Line:
    joint, margin = JOINTS[stance.load.argmax()], 1 - stance.load.max()
    text = f"in balance; torque margin {margin:.0%}, at {joint}"
    return Line(text, "good" if margin > 0 else "note")


def touching(stance: Stance) -> Line:
    links = sorted({contact.link for contact in stance.contacts if not contact.other})
    return Line(f"touching: {', '.join(links) or 'nothing'}")


def carried(distances: Sequence[float]) -> Line:
    """Of the other poses that an edit has moved."""
    if not distances:
        return Line("")
    poses = "1 later pose" if len(distances) == 1 else f"{len(distances)} later poses"
    text = f"{poses} moved too, by up to {1000 * max(distances):.0f} mm"
    return Line(f"{text}; to prevent that, Undo and tick “Pin other poses”", "note")
