"""A stand-in for cameras and matcher that costs far less: the true depth, with stereo's noise."""

import cv2
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.backends import SIZE, OpenCvBackend
from lbf_depth.stereo import Stereo
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import USUAL, Conditions

DISPARITY_NOISE = 0.12  # px, so the error in depth grows with its square
GRAIN = 2.0  # px over which errors are alike, as those of one block are


class TrueDepth(StereoCameras):
    """It has no holes and no mismatches, and is blind to `surfaces`, skew and blur."""

    def __init__(
        self, model: mujoco.MjModel, rng: np.random.Generator, conditions: Conditions = USUAL
    ) -> None:
        super().__init__(model, rng, conditions)
        self._stereo = Stereo(*self.calibration, OpenCvBackend())
        errors = cv2.GaussianBlur(rng.normal(size=(2 * SIZE[1], 2 * SIZE[0])), (0, 0), GRAIN)
        self._errors = (errors * DISPARITY_NOISE / errors.std()).astype(np.float32)

    def capture(self, qpos: Array, before: Array | None = None) -> tuple[Array, ...]:
        """One image: depth, as the depth node would publish it."""
        depth = self.true_depth(qpos, SIZE, self._stereo.camera.matrix[0, 0])
        x, y = self._rng.integers(SIZE)
        disparity = self._stereo.scale / depth + self._errors[y : y + SIZE[1], x : x + SIZE[0]]
        disparity[disparity >= OpenCvBackend.RANGE - 1] = np.inf
        return (self._stereo.metres(disparity),)
