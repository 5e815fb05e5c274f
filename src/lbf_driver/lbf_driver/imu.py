"""The torso's attitude and rate from one or two BNO08x, read away from the control loop."""

import math
import os
import struct
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_skills.sensed import angle_between, turn, yaw_between

# I²C address, and the rotation from the sensor's axes to the torso's. The second gives the yaw.
MOUNTS = ((0x4A, Rotation.from_euler("y", -90, degrees=True).as_matrix()), (0x4B, np.eye(3)))
PERIOD = 0.01  # s between reports
DISAGREEMENT = 0.35  # rad between the two sensors' gravity
ERRORS_TO_RESTART = 5  # in a row
SILENCE_TO_RESTART = 1.0  # s; a chip that resets itself forgets which reports to send
EMULATED = struct.Struct("<Q7d")  # a count, a quaternion (w last), a rate; one for each sensor

Opener = Callable[[int], Any]  # from an address to something with `game_quaternion` and `gyro`


class ImuError(InputError):
    """There is no reading that can be trusted."""


class Sample(NamedTuple):
    attitude: Array  # (3, 3), torso to a level frame
    rate: Array  # rad/s about the torso's axes
    time: float  # s, at which it arrived


def on_i2c(device: Path) -> Opener:
    number = device.name.removeprefix("i2c-")
    if not (number.isdigit() and os.access(device, os.R_OK | os.W_OK)):
        raise InputError(f"{device}: no such I²C bus, or no access; set `i2c`, and join group i2c")

    def open_sensor(address: int) -> Any:
        from adafruit_extended_bus import ExtendedI2C  # it probes the board on import

        return start_bno08x(ExtendedI2C(int(number)), address)

    return open_sensor


def start_bno08x(bus: Any, address: int) -> Any:
    import adafruit_bno08x as reports
    from adafruit_bno08x.i2c import BNO08X_I2C

    sensor = BNO08X_I2C(bus, address=address)
    # The game vector leaves out the magnetometer, which the motors would upset.
    for report in (reports.BNO_REPORT_GAME_ROTATION_VECTOR, reports.BNO_REPORT_GYROSCOPE):
        sensor.enable_feature(report, round(PERIOD * 1e6))
    return sensor


class EmulatedSensor:
    """Reads the file that the emulated robot writes, and behaves as the library's class does."""

    def __init__(self, path: Path, address: int) -> None:
        self._path, self._offset = path, EMULATED.size * (address - MOUNTS[0][0])
        self._count = 0
        self._quaternion = self.gyro = tuple[float, ...]()

    @property
    def game_quaternion(self) -> tuple[float, ...]:
        count, *values = EMULATED.unpack_from(self._path.read_bytes(), self._offset)
        if count != self._count:
            self._count, self._quaternion, self.gyro = count, tuple(values[:4]), tuple(values[4:])
        return self._quaternion


class _Sensor:
    """One chip. The library raises on routine noise, so errors only make the reading age."""

    def __init__(self, opener: Opener, address: int, mount: Array) -> None:
        self._open, self.address, self._mount = opener, address, mount
        self._device: Any = None
        self._reports: tuple[object, object] = (None, None)
        self._errors, self._heard = 0, 0.0
        self._yaw: float | None = 0.0  # rad to add, since a restart resets it; None until known
        self.sample: Sample | None = None
        self.problem = "it has sent nothing"

    def poll(self, clock: Callable[[], float]) -> None:
        try:
            if not self._device or clock() - self._heard > SILENCE_TO_RESTART:
                self._device = None  # in case opening fails
                self._device, self._heard = self._open(self.address), clock()
                self._yaw = None if self.sample else 0.0
            quaternion, rate = self._device.game_quaternion, self._device.gyro
            # A still sensor repeats its values like a dead one, but each report is a new object.
            if quaternion is self._reports[0] or rate is self._reports[1]:
                return
            self._reports = quaternion, rate
            if not (abs(math.hypot(*quaternion) - 1) < 0.1 and math.isfinite(sum(rate))):
                raise ValueError(f"it sent the quaternion {quaternion} and the rate {rate}")
        except Exception as error:  # the library's errors share no narrower base
            self._errors, self.problem = self._errors + 1, f"{type(error).__name__}: {error}"
            if self._errors % ERRORS_TO_RESTART == 0:
                self._device = None
            return
        attitude = Rotation.from_quat(quaternion).as_matrix() @ self._mount.T
        self._heard = clock()
        if self._yaw is not None:
            self.sample = Sample(turn(attitude.T, self._yaw).T, self._mount @ rate, self._heard)
        elif self.sample:  # the first report after a restart serves only for this
            self._yaw = float(yaw_between(self.sample.attitude, attitude))
        self._errors, self.problem = 0, "it has stopped sending"


class Imu:
    """Yaw counts from the first reading. Call `start`, or else `poll` before each `read`."""

    def __init__(
        self,
        opener: Opener,
        count: int,
        clock: Callable[[], float],
        stale: float,  # s
        turns: Sequence[Sequence[float]] = ((0, 0, 0),) * len(MOUNTS),
    ) -> None:
        """`turns` are each sensor's degrees from its stock mount, about the torso's x, y and z."""
        turned = Rotation.from_euler("xyz", turns, degrees=True).as_matrix()
        self._sensors = [
            _Sensor(opener, address, turned[i] @ stock)
            for i, (address, stock) in enumerate(MOUNTS[:count])
        ]
        self._clock, self._closed = clock, threading.Event()
        self._stale = stale
        self._first_yaw: float | None = None

    def poll(self) -> None:
        for sensor in self._sensors:
            sensor.poll(self._clock)

    def start(self, patience: float) -> None:
        """Poll on a thread for each sensor, and wait up to `patience` s for the first reading."""
        for sensor in self._sensors:
            threading.Thread(target=self._keep_polling, args=(sensor,), daemon=True).start()
        deadline = time.monotonic() + patience
        while time.monotonic() < deadline and not all(s.sample for s in self._sensors):
            time.sleep(PERIOD)

    def close(self) -> None:
        self._closed.set()

    def read(self) -> Sample:
        samples = [self._fresh(sensor) for sensor in self._sensors]
        attitude, rate = _fuse(samples)
        if self._first_yaw is None:
            self._first_yaw = float(yaw_between(attitude, np.eye(3)))
        return Sample(turn(attitude.T, -self._first_yaw).T, rate, samples[0].time)

    def ups(self) -> list[Array]:
        """Which way is up in the torso's axes, by each sensor alone."""
        return [self._fresh(sensor).attitude[2] for sensor in self._sensors]

    def _fresh(self, sensor: _Sensor) -> Sample:
        sample = sensor.sample
        if sample is None or self._clock() - sample.time > self._stale:
            raise ImuError(f"no reading from the IMU at {sensor.address:#x}: {sensor.problem}")
        return sample

    def _keep_polling(self, sensor: _Sensor) -> None:
        while not self._closed.wait(PERIOD / 2):
            sensor.poll(self._clock)


def _fuse(samples: Sequence[Sample]) -> tuple[Array, Array]:
    tilt, yaw = samples[0], samples[-1]
    if (apart := angle_between(tilt.attitude[2], yaw.attitude[2])) > DISAGREEMENT:
        raise ImuError(
            f"the two IMUs are {math.degrees(apart):.0f}° apart; say how they are mounted with "
            "`imu_turn_deg`, or set `imus` to 1"
        )
    attitude = turn(tilt.attitude.T, yaw_between(yaw.attitude, tilt.attitude)).T
    return attitude, np.r_[tilt.rate[:2], yaw.rate[2]]
