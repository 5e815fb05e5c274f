"""The 30 servos as one robot: checked, set up, and read and commanded in joint space."""

import math
import time
from collections.abc import Iterable, Sequence

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.figures import drives
from lbf_description.robot import JOINTS, Robot
from lbf_driver import registers as reg
from lbf_driver.bus import Buses
from lbf_driver.registers import Register

IDS = range(len(JOINTS))
STORED = {reg.OPERATING_MODE: reg.MULTI_TURN, reg.DRIVE_MODE: 0, reg.REPLY_DELAY: 1}
EEPROM_WAIT = 0.05  # s for a stored setting to be written
TOO_HOT, CUTTING_OUT = 65, 69  # °C; the servos cut their own torque from 70
TOO_LOW = 10.0  # V at the servos, which are behind regulators: it says little of the battery
UNEXAMINED = 3  # health reads in a row that a servo may miss
PAST_LIMIT = 0.2  # rad beyond a joint's range that only a wrong zero explains
JUMP = 1.5  # rad from one reading to the next; a restart folds a position by whole turns


class ServoError(InputError):
    """Something is wrong with a servo. The message names it."""


class JumpError(ServoError):
    """A servo has lost count of its turns."""


class Servos:
    def __init__(self, buses: Buses, robot: Robot) -> None:
        """Checks that the servos are all there, and of the right models. Writes nothing."""
        self.buses, self._robot, self._drives = buses, robot, drives(robot.variant)
        if missing := [i for i in IDS if i not in buses.models]:
            what = "any servo" if len(missing) == len(IDS) else self.named(missing)
            raise ServoError(f"no answer from {what} at 2 Mbaud; check the power and the cables")
        for i, drive in enumerate(self._drives):
            if buses.models[i] not in reg.MODEL_NUMBERS[drive.model]:
                raise ServoError(
                    f"{self.named([i])} has the model number {buses.models[i]}, but a "
                    f"{robot.variant} has a {drive.model} there; check `robot` and the IDs"
                )
        self._zeros: Array | None = None  # in ticks, on the turn that each encoder counts from
        self._state: Array | None = None  # each servo's latest reply
        self._silence = np.zeros(len(IDS), int)  # reads in a row that each has missed
        self._unexamined = np.zeros(len(IDS), int)
        self.volts, self.celsius = np.full((2, len(IDS)), math.nan)

    def named(self, ids: Iterable[int]) -> str:
        return ", ".join(f"{self._drives[i].motor} (ID {i})" for i in ids)

    def misconfigured(self) -> list[int]:
        """The servos whose stored settings `configure` would change."""
        wrong = np.any([self._read(r)[:, 0] != value for r, value in STORED.items()], axis=0)
        return np.flatnonzero(wrong).tolist()

    def configure(self) -> None:
        """Set the modes. That takes torque off, if any has to change."""
        if self.misconfigured():
            self.torque_off()  # on all, since each axis of a dual servo locks the other's
            for register, value in STORED.items():
                wrong = np.flatnonzero(self._read(register)[:, 0] != value).tolist()
                self.buses.write(register, dict.fromkeys(wrong, (value,)))
                self._verify(register, [(value,)] * len(IDS), EEPROM_WAIT)

    def encoders(self) -> Array:
        """Radians as the servos count them, with no zeros applied."""
        return np.asarray(self._read(reg.STATE)[:, 2] * reg.POSITION_UNIT)

    def find_turns(self, zeros: Array) -> None:
        """Servos forget whole turns when they start. Take each to be within half a turn of home."""
        home = self._robot.motor_from_joint @ self._robot.home
        turns = np.round((self.encoders() - zeros - home) / math.tau)
        self._zeros, self._state = (zeros + turns * math.tau) / reg.POSITION_UNIT, None

    def check_range(self, joints: Array) -> None:
        robot = self._robot
        for j in np.flatnonzero(
            np.abs(joints - joints.clip(robot.lower, robot.upper)) > PAST_LIMIT
        ):
            raise ServoError(
                f"{JOINTS[j]} reads {math.degrees(joints[j]):.0f}°, which is out of its range; "
                "run `lbf calibrate zeros`"
            )

    def read(self) -> tuple[Array, Array]:
        """Joint angles and speeds: all of them as measured, or an error."""
        return self._take(self._read(reg.STATE))

    def sense(self) -> tuple[Array, Array, Array]:
        """Joint angles, speeds, and which of them are fresh. A silent servo keeps its last."""
        if self._state is None:
            self.read()
        assert self._state is not None
        replies, state = self._ask(reg.STATE), self._state.copy()
        self._silence += 1
        if replies:
            state[list(replies)], self._silence[list(replies)] = list(replies.values()), 0
        return *self._take(state), ~self.joints_of(self.silent())

    def silent(self, beyond: int = 0) -> list[int]:
        """The servos that have missed more than so many reads in a row."""
        return list(np.flatnonzero(self._silence > beyond).tolist())

    def joints_of(self, ids: Iterable[int]) -> Array:
        """By joint: whether one of these servos moves it."""
        return np.asarray(self._robot.joint_from_motor[:, list(ids)].any(axis=1))

    def _take(self, state: Array) -> tuple[Array, Array]:
        assert self._zeros is not None
        last = state if self._state is None else self._state
        if (jumped := np.flatnonzero(np.abs(state - last)[:, 2] * reg.POSITION_UNIT > JUMP)).size:
            raise JumpError(f"the position of {self.named(jumped)} jumped; it may have restarted")
        self._state, gears = state, self._robot.joint_from_motor
        motors = (state[:, 2] - self._zeros) * reg.POSITION_UNIT
        return gears @ motors, gears @ (state[:, 1] * reg.VELOCITY_UNIT)

    def command(self, joints: Array) -> None:
        assert self._zeros is not None
        ticks = np.round(self._robot.motor_from_joint @ joints / reg.POSITION_UNIT + self._zeros)
        self._write(reg.GOAL, ticks.astype(int)[:, None].tolist())

    def powered(self) -> bool:
        return bool(self._read(reg.TORQUE).any())

    def torque_on(self, joints: Array, watchdog: float) -> None:
        """Hold `joints` at full gain. Each servo stops by itself after `watchdog` s of silence."""
        self._write(reg.WATCHDOG, [(0,)] * len(IDS))  # a tripped one locks the goal
        self.command(joints)
        for register, rows in (
            (reg.PROFILE, [(0, 0)] * len(IDS)),
            (reg.FEED_FORWARD, [(0, 0)] * len(IDS)),
            (reg.GAINS, self._gains(1.0)),
            (reg.TORQUE, [(1,)] * len(IDS)),
            (reg.WATCHDOG, [(math.ceil(watchdog / reg.WATCHDOG_UNIT),)] * len(IDS)),
        ):
            self._write(register, rows)
            self._verify(register, rows)

    def rearm(self, watchdog: float) -> None:
        """A servo whose watchdog has tripped ignores its goal until this."""
        for periods in (0, math.ceil(watchdog / reg.WATCHDOG_UNIT)):
            self._write(reg.WATCHDOG, [(periods,)] * len(IDS))

    def soften(self, share: float) -> None:
        self._write(reg.GAINS, self._gains(share))

    def torque_off(self) -> None:
        self._write(reg.TORQUE, [(0,)] * len(IDS))

    def examine(self, i: int, powered: bool) -> None:
        """Note one servo's heat and voltage, and check that it still does as it is told."""
        if self._silence[i] or not (reply := self.buses.read(reg.HEALTH, [i]).get(i)):
            self._unexamined[i] += not self._silence[i]
            return
        self._unexamined[i] = 0
        torque, bits, watchdog, decivolts, self.celsius[i] = reply.values
        self.volts[i] = decivolts / 10
        if causes := [cause for bit, cause in reg.ERROR_BITS.items() if bits & bit]:
            cure = "let it cool, then switch the power off and on"
            raise ServoError(f"{self.named([i])} has shut down ({', '.join(causes)}); {cure}")
        if powered and (not torque or watchdog < 0):
            problem = "lost its torque" if not torque else "heard nothing for too long, and stopped"
            raise ServoError(f"{self.named([i])} {problem}")

    def examine_all(self) -> None:
        for i in IDS:
            self.examine(i, powered=False)

    def needs_rest(self) -> str:
        """Why, if so."""
        celsius, volts = np.nan_to_num(self.celsius), self.volts
        if celsius.max() >= TOO_HOT:
            return f"{self.named([int(celsius.argmax())])} is at {celsius.max():.0f} °C"
        if np.count_nonzero(volts < TOO_LOW) > len(IDS) / 2:  # a hard push dips a few of them
            return f"the servos' supply has fallen to {np.nanmedian(volts):.1f} V"
        if unknown := np.flatnonzero(self._unexamined >= UNEXAMINED).tolist():
            return f"the heat of {self.named(unknown)} cannot be read"
        return ""

    def about_to_cut_out(self) -> bool:
        return bool((self.celsius >= CUTTING_OUT).any())

    def _gains(self, share: float) -> list[tuple[int, int, int]]:
        return [(0, 0, round(share * drive.p_register)) for drive in self._drives]

    def _write(self, register: Register, rows: Sequence[Sequence[int]]) -> None:
        self.buses.write(register, dict(enumerate(rows)))

    def _read(self, register: Register) -> Array:
        replies = self._ask(register)
        if silent := [i for i in IDS if i not in replies]:
            raise ServoError(f"no answer from {self.named(silent)}")
        return np.array([replies[i] for i in IDS])

    def _ask(self, register: Register) -> dict[int, tuple[int, ...]]:
        """Those that have been silent are asked last, where they hold up no others."""
        replies = self.buses.read(register, np.argsort(self._silence, kind="stable").tolist())
        for i in (i for i, reply in replies.items() if reply.error & reg.ALERT):
            self.examine(i, powered=False)
        return {i: reply.values for i, reply in replies.items()}

    def _verify(self, register: Register, rows: Sequence[Sequence[int]], wait: float = 0.0) -> None:
        time.sleep(wait)
        if (wrong := np.flatnonzero((self._read(register) != rows).any(axis=1))).size:
            raise ServoError(f"{self.named(wrong)} refused a write to register {register.address}")
