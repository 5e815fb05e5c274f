"""Drawing the scene, without a display, from a pinhole fixed in the robot's head."""

import os
from typing import NamedTuple

import cv2
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_sim.opengl import needing_opengl


class Pinhole(NamedTuple):
    position: Array  # in the head's frame
    rotation: Array  # from the optical frame to the head's
    size: tuple[int, int]  # px; at most 640 by 480
    focal: float  # px


class HeadView:
    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, self._data = model, mujoco.MjData(model)
        self._head = self._data.body("head")
        os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads cost more than they save
        with needing_opengl("the simulated cameras need"):
            self._gl = mujoco.GLContext(1, 1)
            self._gl.make_current()
            self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._context.readDepthMap = mujoco.mjtDepthMap.mjDEPTH_ZEROFAR
        self._scene = mujoco.MjvScene(model, maxgeom=model.ngeom + model.nsite)
        self._selection = (mujoco.MjvOption(), None, mujoco.MjvCamera(), mujoco.mjtCatBit.mjCAT_ALL)

    def pose(self, qpos: Array) -> None:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        mujoco.mjv_updateScene(self._model, self._data, *self._selection, self._scene)

    def in_world(self, position: Array, rotation: Array) -> Array:
        """(4, 4): a frame that is fixed in the head."""
        head, pose = self._head.xmat.reshape(3, 3), np.eye(4)
        pose[:3, :3], pose[:3, 3] = head @ rotation, self._head.xpos + head @ position
        return pose

    def grey(self, pinhole: Pinhole) -> Array:
        rgb = np.empty((*pinhole.size[::-1], 3), np.uint8)
        mujoco.mjr_readPixels(rgb, None, self._draw(pinhole), self._context)
        return cv2.flip(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), 0)

    def depth(self, pinhole: Pinhole) -> Array:
        """Metres along the optical axis."""
        buffer = np.empty(pinhole.size[::-1], np.float32)
        mujoco.mjr_readPixels(None, buffer, self._draw(pinhole), self._context)
        near, far = self._scene.camera[0].frustum_near, self._scene.camera[0].frustum_far
        return np.asarray(near * far / (near + buffer[::-1] * (far - near)))

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _draw(self, pinhole: Pinhole) -> mujoco.MjrRect:
        _, down, forward, position = self.in_world(pinhole.position, pinhole.rotation)[:3].T
        for camera in self._scene.camera:  # MuJoCo draws from midway between its two
            camera.pos, camera.forward, camera.up = position, forward, -down
            camera.frustum_top = camera.frustum_near * pinhole.size[1] / 2 / pinhole.focal
            camera.frustum_bottom = -camera.frustum_top
        viewport = mujoco.MjrRect(0, 0, *pinhole.size)
        self._gl.make_current()
        mujoco.mjr_render(viewport, self._scene, self._context)
        return viewport
