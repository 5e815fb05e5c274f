"""Encoder and IMU noise, the same in training and on the bridge."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, TICK
from lbf_sim.fleet import Fleet
from lbf_skills.sensed import Sensed

ENCODER_STEP = 2 * np.pi / 4096  # rad
ENCODER_ZERO = 0.012  # rad either way, left after calibration
ENCODER_NOISE = 0.002  # rad either way
SPEED_NOISE = 0.15  # rad/s either way


class Spectrum(NamedTuple):
    """The paper's four-part IMU noise: coloured + white + a walking bias, times an amplitude."""

    coloured: float  # standard deviation
    corner_hz: float
    white: float
    bias_walk: float  # per tick
    amplitude: tuple[float, float]  # drawn once an episode


ATTITUDE = Spectrum(0.012, 0.25, 0.001, 1e-4, (0.5, 1.5))  # rad
GYRO = Spectrum(0.06, 0.35, 0.03, 2e-4, (0.5, 2.0))  # rad/s


class ImuNoise:
    def __init__(self, spectrum: Spectrum, size: int, rng: np.random.Generator) -> None:
        self._spectrum, self._rng = spectrum, rng
        self._memory = np.exp(-2 * np.pi * spectrum.corner_hz * TICK)
        self._coloured, self._bias = np.zeros((2, size, 3))
        self._amplitude = np.ones((size, 1))

    def reset(self, ids: Array) -> None:
        self._coloured[ids] = self._rng.normal(0, self._spectrum.coloured, (len(ids), 3))
        self._bias[ids] = 0.0
        self._amplitude[ids] = self._rng.uniform(*self._spectrum.amplitude, (len(ids), 1))

    def sample(self) -> Array:
        spectrum = self._spectrum
        fresh, white, walk = self._rng.standard_normal((3, *self._bias.shape))
        self._coloured *= self._memory
        self._coloured += np.sqrt(1 - self._memory**2) * spectrum.coloured * fresh
        self._bias += spectrum.bias_walk * walk
        return np.asarray(self._amplitude * (self._coloured + spectrum.white * white + self._bias))


class Sensors:
    """Reads a fleet as its own encoders and IMUs would."""

    def __init__(self, fleet: Fleet, rng: np.random.Generator) -> None:
        self._fleet, self._rng = fleet, rng
        self._attitude = ImuNoise(ATTITUDE, fleet.size, rng)
        self._gyro = ImuNoise(GYRO, fleet.size, rng)
        self._zeros = np.zeros((fleet.size, len(JOINTS)))
        self.reset(np.arange(fleet.size))

    def reset(self, ids: Array) -> None:
        self._attitude.reset(ids)
        self._gyro.reset(ids)
        self._zeros[ids] = self._rng.uniform(-ENCODER_ZERO, ENCODER_ZERO, (len(ids), len(JOINTS)))

    def command(self, targets: Array) -> Array:
        """Where the joints are really sent: a servo closes its loop on its own encoder."""
        return np.asarray(targets - self._zeros)

    def read(self, truth: Sensed) -> Sensed:
        """Call once a tick."""
        position, speed = self._rng.uniform(-1, 1, (2, *self._zeros.shape))
        # The encoder is on the motor's side of the backlash.
        joints = truth.joints + self._fleet.slack + self._zeros + ENCODER_NOISE * position
        return Sensed(
            joints=np.round(joints / ENCODER_STEP) * ENCODER_STEP,
            joint_speeds=truth.joint_speeds + SPEED_NOISE * speed,
            attitude=Rotation.from_rotvec(self._attitude.sample()).as_matrix() @ truth.attitude,
            body_rate=truth.body_rate + self._gyro.sample(),
        )
