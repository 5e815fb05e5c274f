"""A run as a live web page."""

from html import escape

import mujoco

from lbf_sim.panels import DEPTH_RANGE, EYE_OFFSET, Snapshot, camera_panel, depth_panel
from lbf_sim.webpage import WebPage

TICKS_PER_POSE, TICKS_PER_PANEL = 2, 5
AMBER, GREY = "#fabe3c", "#7d8492"


class Viewer(WebPage):
    def __init__(self, model: mujoco.MjModel) -> None:
        super().__init__(model, tracking=True)
        server = self.server
        server.initial_camera.position, server.initial_camera.look_at = EYE_OFFSET, (0.3, 0, 0)
        self._status = server.gui.add_html("")
        self._camera = server.gui.add_image(camera_panel(None), label="left camera", format="jpeg")
        label = f"stereo depth: red is near, blue is {DEPTH_RANGE} m"
        self._depth = server.gui.add_image(depth_panel(None), label=label, format="jpeg")

    def draw(self, snapshot: Snapshot) -> None:
        count = 0 if snapshot.referee.ending else snapshot.tick - 1
        if count % TICKS_PER_POSE == 0:
            self.show(snapshot.qpos)
        if count % TICKS_PER_PANEL == 0:
            self._status.content = status_html(snapshot) + _scores(snapshot)
            self._camera.image = camera_panel(snapshot.camera)
            self._depth.image = depth_panel(snapshot.depth)


def status_html(snapshot: Snapshot) -> str:
    skill = escape(snapshot.skill or "no skill")
    return (
        '<div style="padding: 0 0.75em 0.5em; font-size: 0.85em">'
        f'<div style="font-size: 1.9em; color: {AMBER}">{skill}</div>'
        f'<div style="min-height: 1.6em">{escape(snapshot.caption)}</div>'
        f'<div style="white-space: pre">{snapshot.progress}</div></div>'
    )


def _scores(snapshot: Snapshot) -> str:
    rows = "".join(
        f'<span>{escape(name)}</span><span style="height: 0.8em; width: {score:.0%}; '
        f'background: {AMBER if name == snapshot.skill else GREY}"></span><span>{score:.2f}</span>'
        for name, score in snapshot.scores.items()
    )
    return (
        '<div style="padding: 0 0.75em 0.6em; font-size: 0.85em; display: grid; gap: 0.1em 0.7em; '
        f'grid-template-columns: auto 1fr auto; align-items: center">{rows}</div>'
    )
