"""A 3D scene as a web page, served to this computer only."""

import io
import logging
import math
from contextlib import redirect_stdout

import mujoco
import viser
from mjviser import ViserMujocoScene

from lbf_common.arrays import Array

HOST, FIRST_PORT = "127.0.0.1", 8080  # viser counts up from a port that is taken


class WebPage:
    def __init__(self, model: mujoco.MjModel, tracking: bool) -> None:
        # Browsers open spare connections and drop them, and each would print a traceback.
        logging.getLogger("websockets.server").setLevel(logging.CRITICAL)
        with redirect_stdout(io.StringIO()):  # viser prints a banner even when told to be quiet
            self.server = server = viser.ViserServer(HOST, FIRST_PORT, "lbf", verbose=False)
        self.url = f"http://{HOST}:{server.get_port()}"
        # The share button would open the page to the internet through a relay.
        server.gui.configure_theme(
            control_width="large", dark_mode=True, show_logo=False, show_share_button=False
        )
        server.gui.main_panel.dock_right()
        server.initial_camera.fov = math.radians(50)
        self._model, self._data = model, mujoco.MjData(model)
        self._scene = ViserMujocoScene(server, model, num_envs=1)
        self._scene.camera_tracking_enabled = tracking

    @property
    def watched(self) -> bool:
        return bool(self.server.get_clients())

    def show(self, qpos: Array) -> None:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        self._scene.update_from_mjdata(self._data)

    def close(self) -> None:
        with redirect_stdout(io.StringIO()):
            self.server.stop()
