"""A run as a live web page, served to this computer only."""

import io
import logging
import math
from contextlib import redirect_stdout
from html import escape

import mujoco
import viser
from mjviser import ViserMujocoScene

from lbf_sim.panels import DEPTH_RANGE, EYE_OFFSET, Snapshot, camera_panel, depth_panel

HOST, FIRST_PORT = "127.0.0.1", 8080  # viser counts up from a port that is taken
TICKS_PER_POSE, TICKS_PER_PANEL = 2, 5
AMBER, GREY = "#fabe3c", "#7d8492"


class Viewer:
    def __init__(self, model: mujoco.MjModel) -> None:
        # Browsers open spare connections and drop them, and each would print a traceback.
        logging.getLogger("websockets.server").setLevel(logging.CRITICAL)
        with redirect_stdout(io.StringIO()):  # viser prints a banner even when told to be quiet
            self._server = server = viser.ViserServer(HOST, FIRST_PORT, "lbf", verbose=False)
        self.url = f"http://{HOST}:{server.get_port()}"
        # The share button would open the page to the internet through a relay.
        server.gui.configure_theme(dark_mode=True, show_logo=False, show_share_button=False)
        server.gui.main_panel.dock_right()
        server.initial_camera.position, server.initial_camera.look_at = EYE_OFFSET, (0.3, 0, 0)
        server.initial_camera.fov = math.radians(50)
        self._model = model
        self._data = mujoco.MjData(self._model)
        self._scene = ViserMujocoScene(server, self._model, num_envs=1)
        self._scene.camera_tracking_enabled = True
        self._status = server.gui.add_html("")
        self._camera = server.gui.add_image(camera_panel(None), label="left camera", format="jpeg")
        label = f"stereo depth: red is near, blue is {DEPTH_RANGE} m"
        self._depth = server.gui.add_image(depth_panel(None), label=label, format="jpeg")

    @property
    def watched(self) -> bool:
        return bool(self._server.get_clients())

    def draw(self, snapshot: Snapshot) -> None:
        count = 0 if snapshot.referee.ending else snapshot.tick - 1
        if count % TICKS_PER_POSE == 0:
            self._data.qpos = snapshot.qpos
            mujoco.mj_kinematics(self._model, self._data)
            self._scene.update_from_mjdata(self._data)
        if count % TICKS_PER_PANEL == 0:
            self._status.content = status_html(snapshot) + _scores(snapshot)
            self._camera.image = camera_panel(snapshot.camera)
            self._depth.image = depth_panel(snapshot.depth)

    def close(self) -> None:
        with redirect_stdout(io.StringIO()):
            self._server.stop()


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
