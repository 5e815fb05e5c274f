"""The real driver and SDK on emulated servos, which go wherever they are told within a tick."""

from contextlib import ExitStack

import numpy as np
import pytest

from lbf_description.robot import JOINTS, TICK, load_robot
from lbf_driver.devices import open_imu, open_servos
from lbf_driver.driver import Driver
from lbf_driver.settings import Devices
from lbf_driver.zeros import read_zeros
from lbf_sim.emulated.robot import EmulatedRobot
from lbf_skills.sensed import Sensed


class Bench:
    def __init__(self, folder, stack, variant="2xc", seed=0):
        self.robot, self.stack = load_robot(variant), stack
        self.emulated = EmulatedRobot(folder, self.robot, np.random.default_rng(seed))
        stack.callback(self.emulated.close)
        self.servos, self.emulated.buses.prompt = self.emulated.servos, True
        self.devices = Devices(robot=variant, emulated=str(folder), reply_timeout=0.05)
        self.joints, self.speeds = self.robot.home.copy(), np.zeros(30)
        self.attitude, self.rate = np.eye(3), np.zeros(3)
        self.ticks, self.gains, self.on = 0, None, np.zeros(30)
        self.show()

    def show(self):
        rows = (self.joints, self.speeds, self.attitude, self.rate)
        self.emulated.show(Sensed(*(row[None] for row in rows)))

    def power(self, gains, on):
        self.gains, self.on = gains, on

    def start(self):
        servos = open_servos(self.devices)
        self.port = self.stack.enter_context(ExitStack())
        self.port.callback(servos.buses.close)
        self.imu = open_imu(self.devices, lambda: self.ticks * TICK)
        zeros = read_zeros(self.devices.folder)
        self.driver = Driver(self.robot, servos, self.imu, zeros, self.devices.timeout)
        return self

    def enable(self):
        self.run(1)
        self.driver.enable()
        self.run(1)
        return self

    def run_until(self, mode, **options):
        for _ in range(600):
            if self.driver.mode is mode:
                return self
            self.run(1, **options)
        raise AssertionError(f"still {self.driver.mode}")

    def physics(self):
        targets = self.emulated.drive(self)
        self.joints = targets if self.on.all() else self.joints
        self.show()

    def run(self, ticks, targets=None, answer=True):
        """The readings. By default the policy asks for the pose that it is shown."""
        readings = []
        for _ in range(ticks):
            self.ticks += 1
            self.imu.poll()
            readings.append(reading := self.driver.tick(self.ticks))
            if reading and answer:
                self.driver.command(
                    self.ticks, JOINTS, reading.joints if targets is None else targets
                )
            self.physics()
        return readings


@pytest.fixture
def make_bench(tmp_path):
    with ExitStack() as stack:
        yield lambda **options: Bench(tmp_path / "devices", stack, **options)


@pytest.fixture
def bench(make_bench):
    return make_bench()
