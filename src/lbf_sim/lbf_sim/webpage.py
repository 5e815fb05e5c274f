"""A 3D scene as a web page, served to this computer only."""

import math

import mujoco
from mjviser import ViserMujocoScene

from lbf_common.arrays import Array
from lbf_common.web import WebServer


class WebPage:
    def __init__(self, model: mujoco.MjModel, tracking: bool, title: str = "lbf") -> None:
        self.server = server = WebServer(title)
        self.url = server.url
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
        self.server.stop()
