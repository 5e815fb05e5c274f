"""What lies between a robot and its policy: noise, IMU errors and lag, the same everywhere."""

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
        variations = [member.variation for member in fleet.members]
        tilts = [np.broadcast_to(variation.imu_tilt, 3) for variation in variations]
        self.imu_mount = Rotation.from_rotvec(tilts).as_matrix()  # from its axes to the torso's
        self._drift = np.array([variation.yaw_drift * TICK for variation in variations])
        self._drifted = np.zeros(fleet.size)  # rad
        self._imu_errs = bool(np.any(tilts) or self._drift.any())
        self._lag = np.array([variation.lag for variation in variations])
        self._sent = np.empty((self._lag.max() + 1, *self._zeros.shape))  # newest first
        self.reset(np.arange(fleet.size))

    def reset(self, ids: Array) -> None:
        self._attitude.reset(ids)
        self._gyro.reset(ids)
        self._zeros[ids] = self._rng.uniform(-ENCODER_ZERO, ENCODER_ZERO, (len(ids), len(JOINTS)))
        self._drifted[ids] = 0.0
        self.drop_commands(ids)

    def drop_commands(self, ids: Array | int) -> None:
        """Forget those on their way. The next stands in for them."""
        self._sent[:, ids] = np.nan

    def command(self, targets: Array) -> Array:
        """Where the joints are really sent: a servo closes its loop on its own encoder.

        Call once a tick. The usual tick of delay is the caller's, and `lag` is added here.
        """
        if len(self._sent) > 1:
            self._sent[1:], self._sent[0] = self._sent[:-1].copy(), targets
            np.copyto(self._sent, targets, where=np.isnan(self._sent))
            targets = self._sent[self._lag, np.arange(len(self._lag))]
        return np.asarray(targets - self._zeros)

    def read(self, truth: Sensed) -> Sensed:
        """Call once a tick."""
        position, speed = self._rng.uniform(-1, 1, (2, *self._zeros.shape))
        # The encoder is on the motor's side of the backlash.
        joints = truth.joints + self._fleet.slack + self._zeros + ENCODER_NOISE * position
        attitude, body_rate = truth.attitude, truth.body_rate
        if self._imu_errs:
            self._drifted += self._drift
            drift = Rotation.from_euler("z", self._drifted[:, None]).as_matrix()
            attitude = drift @ attitude @ self.imu_mount
            body_rate = (body_rate[:, None] @ self.imu_mount)[:, 0]
        return Sensed(
            joints=np.round(joints / ENCODER_STEP) * ENCODER_STEP,
            joint_speeds=truth.joint_speeds + SPEED_NOISE * speed,
            attitude=Rotation.from_rotvec(self._attitude.sample()).as_matrix() @ attitude,
            body_rate=body_rate + self._gyro.sample(),
        )
