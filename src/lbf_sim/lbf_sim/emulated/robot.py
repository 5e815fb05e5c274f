"""The devices of one robot, in a folder: ports, IMUs, and the zeros that calibration would find."""

import math
import os
from pathlib import Path
from typing import Protocol

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.figures import drives
from lbf_description.robot import Robot
from lbf_driver import imu
from lbf_driver.zeros import NAME, write_zeros
from lbf_sim.emulated.bus import EmulatedBuses
from lbf_sim.emulated.servo import FIELDS, TURN, Servo
from lbf_sim.faults import OF_A_SERVO, Faults
from lbf_skills.sensed import Sensed

TICK_ANGLE = math.tau / TURN  # rad
RPM_UNIT = 0.229
WARM, HOT = FIELDS["celsius"][2], 66  # °C
# IDs on each port. A real robot's are wired as its builder chose.
CHAINS = ((0, 1), (2, 3), range(4, 10), range(10, 16), range(16, 23), range(23, 30))


class Powered(Protocol):
    def power(self, gain_shares: Array, on: Array) -> None: ...


class EmulatedRobot:
    """Each tick: `show` it what physics did, and let it `drive` the next step."""

    def __init__(self, folder: Path, robot: Robot, rng: np.random.Generator) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder}: is in use; name a new or empty folder for the devices")
        self._folder, self._robot, self._drives = folder, robot, drives(robot.variant)
        self.zeros = rng.integers(TURN, size=len(self._drives))  # a horn goes on any way round
        write_zeros(folder, self.zeros * TICK_ANGLE)
        angles = self._ticks(robot.home).tolist()
        self.servos = [Servo(d.model, angle) for d, angle in zip(self._drives, angles, strict=True)]
        duals = [s for s, d in zip(self.servos, self._drives, strict=True) if d.model[0] == "2"]
        for first, second in zip(duals[::2], duals[1::2], strict=True):
            first.twin, second.twin = second, first
        self.imu_frozen = False  # a fault
        self.imu_mounts = [mount for _, mount in imu.MOUNTS]  # as stock, unless a test turns one
        self._imu_yaws = Rotation.from_euler("z", rng.uniform(0, math.tau, (2, 1))).as_matrix()
        self._imu, self._reports = os.open(folder / "imu", os.O_WRONLY | os.O_CREAT, 0o644), 0
        self.buses = EmulatedBuses(folder, [{i: self.servos[i] for i in ids} for ids in CHAINS])

    def suffer(self, faults: Faults, tick: int, seed: int) -> None:
        """Switch the faults that begin or end in this tick."""
        for fault in faults:
            if tick in (fault.ticks.start, fault.ticks.stop):
                self.imu_frozen = bool(faults.at(tick, "imu_frozen"))
                silent, hot = (faults.servos(tick, kind, seed) for kind in OF_A_SERVO)
                with self.buses.lock:
                    for i, servo in enumerate(self.servos):
                        servo.silent, servo["celsius"] = i in silent, HOT if i in hot else WARM

    def show(self, sensed: Sensed) -> None:
        rpm = self._robot.motor_from_joint @ sensed.joint_speeds[0] * 60 / math.tau
        speeds = np.round(rpm / RPM_UNIT).astype(int).tolist()
        with self.buses.lock:
            for servo, *state in zip(
                self.servos, self._ticks(sensed.joints[0]).tolist(), speeds, strict=True
            ):
                servo.move(*state)
        if self.imu_frozen:
            return
        self._reports, records = self._reports + 1, b""
        for mount, yaw in zip(self.imu_mounts, self._imu_yaws, strict=True):
            quaternion = Rotation.from_matrix(yaw @ sensed.attitude[0] @ mount).as_quat()
            records += imu.EMULATED.pack(self._reports, *quaternion, *sensed.body_rate[0] @ mount)
        os.pwrite(self._imu, records, 0)

    def drive(self, plant: Powered, as_of_last_read: bool = False) -> Array:
        """Set the plant's gains, and return its joint targets.

        In lockstep the goals are taken as of the driver's last read, which is one tick's delay
        however the threads were scheduled.
        """
        self.buses.catch_up()
        with self.buses.lock:
            for servo in self.servos:
                servo.pass_time()
            rows = [(s.target(as_of_last_read), s["p_gain"], s["torque"]) for s in self.servos]
        targets, gains, on = np.array(rows).T
        plant.power(gains / [drive.p_register for drive in self._drives], on)
        return np.asarray(self._robot.joint_from_motor @ (targets - self.zeros) * TICK_ANGLE)

    def close(self) -> None:
        self.buses.close()
        os.close(self._imu)
        for name in ("imu", NAME):
            (self._folder / name).unlink(missing_ok=True)

    def _ticks(self, joints: Array) -> Array:
        motors = self._robot.motor_from_joint @ joints
        return np.asarray(np.round(motors / TICK_ANGLE).astype(int) + self.zeros)
