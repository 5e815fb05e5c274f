"""When the servos follow commands, and what they do when something goes wrong.

A passing fault is ridden through on the policy's forecast. A lasting one lowers the robot: after
the skill has ended if the policy can still run it (`stop`), and otherwise at once (`fail`).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.modes import FOLLOWING, STOPPING_SECONDS, Mode
from lbf_description.robot import JOINTS, RATE_HZ, Robot, in_joint_order
from lbf_driver.imu import Imu, ImuError, Sample
from lbf_driver.lowering import Lowering, Posture, spare
from lbf_driver.passing import IMU_GAP, LATE, SERVO_GAP, PassingFaults
from lbf_driver.servos import IDS, JumpError, ServoError, Servos
from lbf_skills.control import MAX_JOINT_STEP

STOPPING_TICKS = STOPPING_SECONDS * RATE_HZ
FADE_TICKS = 2 * RATE_HZ  # for the gains to reach zero
SOFTEN_TICKS = FADE_TICKS + 2 * RATE_HZ  # with no gain, a powered servo still damps the last sag
LEFT_BEHIND = 0.5  # rad from its goal; a joint that has been locked there must not leap to it
WATCHDOG_MARGIN = 0.1  # s, so that a servo outlasts the longest passing fault


class Reading(NamedTuple):
    joints: Array
    speeds: Array
    imu: Sample
    fresh: Array  # by joint; false where a servo was silent, and the values are its last


class Driver:
    """Call `tick` at 50 Hz. `timeout` is the seconds that a passing fault may last."""

    def __init__(
        self, robot: Robot, servos: Servos, imu: Imu, zeros: Array, timeout: float
    ) -> None:
        self._robot, self.servos, self._imu, self._zeros = robot, servos, imu, zeros
        self._watchdog, self._patience = timeout + WATCHDOG_MARGIN, round(timeout * RATE_HZ)
        self._sample: Sample | None = None  # this tick's
        self._lowering = Lowering(robot, lambda: self._sample)
        self._way_down: Iterator[Array] = iter(())
        self._ticks = self._mode_ticks = 0
        self._asked: dict[int, int] = {}  # the ticks of recent readings, by stamp
        self._answered = self._played = -self._patience - 1  # ticks: by a command; by the forecast
        self._forecast: Array = np.empty((0, len(JOINTS)))
        self._forecast_tick = 0
        self._gravity = np.zeros(3)  # the last that was measured
        self.mode, self.fault, self.latched = Mode.LIMP, "", False
        self.passing = PassingFaults(self._patience)
        self.limited = 0  # commands that were cut back in range or in step
        self.posture = Posture()
        self.blind = ""  # why the last tick gave no reading

        servos.configure()
        servos.find_turns(zeros)
        self._joints = self._goal = self._last_goal = servos.read()[0]
        servos.check_range(self._goal)
        if servos.powered():
            servos.torque_on(self._goal, self._watchdog)
            self.fault = "the last driver left the servos on"
            self._enter(Mode.HOLDING)

    def tick(self, stamp: int) -> Reading | None:
        """The reading to publish under `stamp`, if there is one."""
        self._ticks, self._mode_ticks = self._ticks + 1, self._mode_ticks + 1
        self._last_goal, oldest = self._goal, self._ticks - self._patience
        self._asked = {asked: tick for asked, tick in self._asked.items() if tick >= oldest}
        lost = {*self.servos.silent(self._patience)}
        if reading := self._read():
            self._asked[stamp] = self._ticks
        if self.mode is not Mode.LIMP and lost - {*self.servos.silent()}:
            self._regain_servos()
        self._look_after_servos()
        if self.mode in FOLLOWING:
            self._ride_through()
        self._advance()
        return reading

    def command(self, stamp: int, names: Sequence[str], positions: Sequence[float]) -> None:
        if (tick := self._asked.get(stamp)) is None or tick <= self._answered:
            return  # too late, a repeat, or an answer to some other robot
        try:
            targets = in_joint_order(names, positions)
        except ValueError as error:
            self.fail(f"refused a joint command: {error}")
            return
        self._answered = tick
        if self.mode in FOLLOWING and tick >= self._played:
            self._move(targets)

    def forecast(self, stamp: int, positions: Sequence[float]) -> None:
        """The targets for the ticks after that of `stamp`."""
        if (tick := self._asked.get(stamp)) is None or self.mode not in FOLLOWING:
            return
        rows = np.asarray(positions, float)
        if rows.size % len(JOINTS) or not np.isfinite(rows).all():
            self.fail(f"refused a forecast: it must have {len(JOINTS)} finite positions a tick")
            return
        self._forecast, self._forecast_tick = rows.reshape(-1, len(JOINTS)), tick
        if tick < self._ticks:
            self._follow_forecast()

    def report(self, posture: Posture) -> None:
        """A policy that is dropped stops stepping at once, but the legs are still in mid-stride."""
        if self.mode in FOLLOWING or not self.posture.stepping:
            self.posture = posture

    def enable(self) -> None:
        """Hold the measured pose, then follow commands. Raises InputError if that is not safe."""
        if self.latched:
            raise InputError("the emergency stop is latched; start the driver again")
        if self.mode is Mode.ON:
            return
        if self.mode not in (Mode.LIMP, Mode.SOFTENING):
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
        if self._ticks - self._answered > self._patience:
            raise InputError("nothing answers on joint_commands; is the policy node running?")
        try:
            servos.torque_on(goal, self._watchdog)
        except ServoError as error:
            self.fault = str(error)
            self._enter(Mode.SOFTENING)
            raise
        self._goal = self._last_goal = goal
        self.fault, self._answered, self._forecast = "", self._ticks, self._forecast[:0]
        self.posture = Posture()
        self.passing.forget()
        self._enter(Mode.ON)

    def stop(self, reason: str) -> None:
        """Let the running skill end, lower the robot, and go soft."""
        if self.mode is Mode.ON:
            self.fault = reason
            self.posture = self.posture._replace(at_rest=False)  # until the policy says so again
            self._enter(Mode.STOPPING)

    def fail(self, reason: str) -> None:
        """Without the policy: follow its last forecast to the end, lower the robot, and go soft."""
        if self.mode in FOLLOWING:
            self.fault = "; then ".join(filter(None, [self.fault, reason]))
            self._enter(Mode.HOLDING)

    def estop(self) -> None:
        self.servos.torque_off()
        self.fault, self.latched = "emergency stop", True
        self._enter(Mode.LIMP)

    def _enter(self, mode: Mode) -> None:
        self.mode, self._mode_ticks = mode, 0

    def _read(self) -> Reading | None:
        """Either part is read without the other, since the way down depends on both."""
        self.blind = ""
        try:
            self._joints, speeds, fresh = self.servos.sense()
        except ServoError as error:
            self.blind = str(error)
            self.fail(self.blind)
            if self.mode is Mode.LIMP and isinstance(error, JumpError):
                with suppress(ServoError):
                    self.servos.find_turns(self._zeros)
        try:
            self._sample = sample = self._imu.read()
            self._gravity = -sample.attitude[2]
        except ImuError as error:
            self._sample, self.blind = None, self.blind or str(error)
        return None if self.blind else Reading(self._joints, speeds, sample, fresh)

    def _look_after_servos(self) -> None:
        """One a tick, which gets round all of them in 0.6 s."""
        try:
            self.servos.examine(self._ticks % len(IDS), powered=self.mode in FOLLOWING)
        except ServoError as error:
            self.fail(str(error))
        if self._ticks % len(IDS) == 0 and (problem := self.servos.needs_rest()):
            self.stop(problem)
            if self.servos.about_to_cut_out():
                self.fail("there was no time to end the skill")

    def _regain_servos(self) -> None:
        """After a silence, theirs or ours, their watchdogs may have locked them."""
        left_behind = np.abs(self._goal - self._joints) > LEFT_BEHIND
        self._goal = self._last_goal = np.where(left_behind, self._joints, self._goal)
        self.servos.rearm(self._watchdog)

    def _ride_through(self) -> None:
        age = self._ticks - self._answered  # 1 if the last tick was answered
        late, silent = age > 1, self.servos.silent()
        if late or self.blind:
            self._follow_forecast()
        kind = SERVO_GAP if silent else IMU_GAP if self.blind else LATE if late else ""
        self.passing.note(kind, lost=age > 2 or bool(silent))
        lost = self.servos.silent(self._patience)
        one_shot = self.mode is Mode.ON and self.posture.one_shot
        if age > self._patience + 1:
            self.fail(self.blind or "the joint commands have stopped")
        elif lost:
            self.stop(f"no answer from {self.servos.named(lost)}")
            if one_shot and not spare(self._stuck()):
                self.fail("the skill needs it")  # finishing a climb without it ends harder
        elif problem := self.passing.too_many():
            self.stop(problem)

    def _stuck(self) -> list[str]:
        return list(compress(JOINTS, self.servos.joints_of(self.servos.silent(self._patience))))

    def _follow_forecast(self) -> bool:
        """Say whether it reaches this tick."""
        row = self._ticks - self._forecast_tick - 1
        if reaches := 0 <= row < len(self._forecast):
            self._played = self._ticks
            self._move(self._forecast[row])
        return reaches

    def _advance(self) -> None:
        over = self.posture.at_rest or self._mode_ticks > STOPPING_TICKS
        stopped = self.mode is Mode.STOPPING and over
        if stopped or (self.mode is Mode.HOLDING and not self._follow_forecast()):
            self._regain_servos()
            self._way_down = self._lowering.targets(
                self._goal, self._joints, self._gravity, self._stuck(), self.posture
            )
            self._enter(Mode.LOWERING)
        if self.mode is Mode.LOWERING:
            if (targets := next(self._way_down, None)) is None:
                self._enter(Mode.SOFTENING)
            else:
                self._move(targets)
        elif self.mode is Mode.SOFTENING:
            # Cubed, because a joint gives way only in the last few per cent of its gain.
            self.servos.soften(max(0.0, 1 - self._mode_ticks / FADE_TICKS) ** 3)
            if self._mode_ticks >= SOFTEN_TICKS:
                self._enter(Mode.LIMP)
        if self.mode is Mode.LIMP and self._mode_ticks % RATE_HZ < 2:
            self.servos.torque_off()  # again and again, since no write is acknowledged

    def _move(self, targets: Array) -> None:
        """At most one step from the last tick's goal, however often it is called."""
        step = targets.clip(self._robot.lower, self._robot.upper) - self._last_goal
        self._goal = self._last_goal + step.clip(-MAX_JOINT_STEP, MAX_JOINT_STEP)
        self.limited += bool(np.abs(self._goal - targets).max() > 1e-6)
        self.servos.command(self._goal)
