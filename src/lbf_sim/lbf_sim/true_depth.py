"""A stand-in for cameras and matcher that costs far less: the true depth, with stereo's noise."""

from typing import Any, NamedTuple

import cv2
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.backends import SIZE, OpenCvBackend
from lbf_depth.calibration import Calibration
from lbf_depth.motion import Motion
from lbf_depth.stereo import Stereo
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import USUAL, Conditions

DISPARITY_NOISE = 0.12  # px, so the error in depth grows with its square
GRAIN = 2.0  # px over which errors are alike, as those of one block are
MOTION_NOISE = 0.001  # m a frame


class Measured(NamedTuple):
    """As the depth node would have it."""

    depth: Array
    camera: Calibration
    motion: Motion | None


class TrueDepth(StereoCameras):
    """It has no holes or mismatches, is never lost, and ignores `surfaces`, skew and blur."""

    def __init__(
        self, model: mujoco.MjModel, rng: np.random.Generator, conditions: Conditions = USUAL
    ) -> None:
        super().__init__(model, rng, conditions)
        self._stereo = Stereo(*self.calibration, OpenCvBackend())
        errors = cv2.GaussianBlur(rng.normal(size=(2 * SIZE[1], 2 * SIZE[0])), (0, 0), GRAIN)
        self._errors = (errors * DISPARITY_NOISE / errors.std()).astype(np.float32)
        self._pose: Array | None = None

    def capture(self, qpos: Array, before: Array | None = None) -> tuple[Any, ...]:
        """One `Measured`, in place of two images."""
        depth = self.true_depth(qpos, SIZE, self._stereo.camera.matrix[0, 0])
        x, y = self._rng.integers(SIZE)
        disparity = self._stereo.scale / depth + self._errors[y : y + SIZE[1], x : x + SIZE[0]]
        disparity[disparity >= OpenCvBackend.RANGE - 1] = np.inf
        return Measured(self._stereo.metres(disparity), self._stereo.camera, self._motion(qpos))

    def _motion(self, qpos: Array) -> Motion | None:
        last, self._pose = self._pose, self.left_pose(qpos)
        if last is None:
            return None
        moved = np.linalg.inv(last) @ self._pose
        position = self._rng.normal(moved[:3, 3], MOTION_NOISE)
        return Motion(moved[:3, :3], position, MOTION_NOISE**2 * np.eye(3))
