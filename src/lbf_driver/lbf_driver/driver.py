"""When the servos follow commands, and what they do when something goes wrong."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.modes import FOLLOWING, STOPPING_SECONDS, Mode
from lbf_description.robot import RATE_HZ, Robot, in_joint_order
from lbf_driver.imu import Imu, ImuError, Sample
from lbf_driver.lowering import Lowering
from lbf_driver.servos import IDS, JumpError, ServoError, Servos, SilenceError
from lbf_skills.control import MAX_JOINT_STEP

LOST_TICKS = 3  # with no reading from a servo
HOLD_TICKS, SOFTEN_TICKS = RATE_HZ, 2 * RATE_HZ
STOPPING_TICKS = STOPPING_SECONDS * RATE_HZ


class Reading(NamedTuple):
    joints: Array
    speeds: Array
    imu: Sample


class Driver:
    """Call `tick` at 50 Hz. `timeout` is the seconds for which commands may be missing."""

    def __init__(
        self, robot: Robot, servos: Servos, imu: Imu, zeros: Array, timeout: float
    ) -> None:
        self._robot, self.servos, self._imu, self._zeros = robot, servos, imu, zeros
        self._timeout, self._patience = timeout, round(timeout * RATE_HZ)
        self._lowering = Lowering(robot)
        self._way_down: Iterator[Array] = iter(())
        self._stamps: deque[int] = deque(maxlen=self._patience)  # of the readings to be answered
        self._ticks = self._mode_ticks = self._silent = 0
        self._unanswered = self._patience
        self.mode, self.fault, self.latched = Mode.LIMP, "", False
        self.limited = 0  # commands that were cut back in range or in step
        self.at_rest = False  # what the policy says of itself
        self.blind = ""  # why the last tick gave no reading

        servos.configure()
        servos.find_turns(zeros)
        self._goal = servos.read()[0]
        servos.check_range(self._goal)
        if servos.powered():  # left holding by a driver that died
            self._enter(Mode.SOFTENING)

    def tick(self, stamp: int) -> Reading | None:
        """The reading to publish under `stamp`, unless any part of it is missing."""
        self._ticks, self._mode_ticks = self._ticks + 1, self._mode_ticks + 1
        self._unanswered += 1
        reading = self._read()
        if reading:
            self._stamps.append(stamp)
            self._look_after_servos()
        if self.mode is Mode.ON and self._unanswered >= self._patience:
            self.fail("the joint commands have stopped")
        self._advance(reading)
        return reading

    def command(self, stamp: int, names: Sequence[str], positions: Sequence[float]) -> None:
        if stamp not in self._stamps:
            return  # too late, or an answer to some other robot
        try:
            targets = in_joint_order(names, positions)
        except ValueError as error:
            self.fail(f"refused a joint command: {error}")
            return
        self._stamps.remove(stamp)  # one step a tick, however many are sent
        self._unanswered = 0
        if self.mode in FOLLOWING:
            self._move(targets)

    def enable(self) -> None:
        """Hold the measured pose, then follow commands. Raises InputError if that is not safe."""
        if self.latched:
            raise InputError("the emergency stop is latched; start the driver again")
        if self.mode is Mode.ON:
            return
        if self.mode in (Mode.STOPPING, Mode.LOWERING):
            raise InputError(f"the robot is being lowered: {self.fault}")
        servos = self.servos
        if self.mode is Mode.LIMP:
            servos.configure()
            servos.find_turns(self._zeros)  # one may have restarted
        servos.examine_all()
        self._imu.read()
        goal = servos.read()[0]
        servos.check_range(goal)
        if problem := self.servos.needs_rest():
            raise InputError(problem)
        if self._unanswered >= self._patience:
            raise InputError("nothing answers on joint_commands; is the policy node running?")
        try:
            servos.torque_on(goal, self._timeout)
        except ServoError as error:
            self.fault = str(error)
            self._enter(Mode.SOFTENING)
            raise
        self._goal, self.fault, self._unanswered = goal, "", 0
        self._enter(Mode.ON)

    def stop(self, reason: str) -> None:
        """Let the running skill end, lower the robot, and go soft."""
        if self.mode is Mode.ON:
            self.fault, self.at_rest = reason, False
            self._enter(Mode.STOPPING)

    def fail(self, reason: str) -> None:
        """Hold, then go soft."""
        if self.mode in (*FOLLOWING, Mode.LOWERING):
            self.fault = reason
            self._enter(Mode.HOLDING)

    def release(self) -> None:
        """Go soft from where it is."""
        if self.mode not in (Mode.LIMP, Mode.SOFTENING):
            self._enter(Mode.SOFTENING)

    def estop(self) -> None:
        self.servos.torque_off()
        self.fault, self.latched = "emergency stop", True
        self._enter(Mode.LIMP)

    def _enter(self, mode: Mode) -> None:
        self.mode, self._mode_ticks = mode, 0

    def _read(self) -> Reading | None:
        try:
            reading = Reading(*self.servos.read(), self._imu.read())
        except (ServoError, ImuError) as error:
            self.blind, self._silent = str(error), self._silent + 1
            if not isinstance(error, SilenceError) or self._silent >= LOST_TICKS:
                self.fail(self.blind)
            if self.mode is Mode.LIMP and isinstance(error, JumpError):
                with suppress(ServoError):
                    self.servos.find_turns(self._zeros)
            return None
        self.blind, self._silent = "", 0
        return reading

    def _look_after_servos(self) -> None:
        """One a tick, which gets round all of them in 0.6 s."""
        try:
            self.servos.examine(self._ticks % len(IDS), powered=self.mode in FOLLOWING)
        except ServoError as error:
            self.fail(str(error))
        if self._ticks % len(IDS) == 0 and (problem := self.servos.needs_rest()):
            self.stop(problem)

    def _advance(self, reading: Reading | None) -> None:
        if self.mode is Mode.STOPPING and reading:
            gone = self._unanswered >= self._patience or self._mode_ticks > STOPPING_TICKS
            if self.at_rest or gone:
                gravity = -reading.imu.attitude[2]
                self._way_down = self._lowering.targets(self._goal, reading.joints, gravity)
                self._enter(Mode.LOWERING)
        if self.mode is Mode.LOWERING:
            if (targets := next(self._way_down, None)) is None:
                self._enter(Mode.SOFTENING)
            else:
                self._move(targets)
        elif self.mode is Mode.HOLDING and self._mode_ticks >= HOLD_TICKS:
            self._enter(Mode.SOFTENING)
        elif self.mode is Mode.SOFTENING:
            self.servos.soften(max(0.0, 1 - self._mode_ticks / SOFTEN_TICKS))
            if self._mode_ticks >= SOFTEN_TICKS:
                self._enter(Mode.LIMP)
        if self.mode is Mode.LIMP and self._mode_ticks % RATE_HZ < 2:
            self.servos.torque_off()  # again and again, since no write is acknowledged

    def _move(self, targets: Array) -> None:
        step = targets.clip(self._robot.lower, self._robot.upper) - self._goal
        self._goal = self._goal + step.clip(-MAX_JOINT_STEP, MAX_JOINT_STEP)
        self.limited += bool(np.abs(self._goal - targets).max() > 1e-6)
        self.servos.command(self._goal)
