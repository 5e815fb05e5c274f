"""Faults that are made to happen in a run through the driver: KIND@START+SECONDS."""

import re
from dataclasses import dataclass
from random import Random

from lbf_common.errors import InputError, unknown_name
from lbf_description.figures import drives
from lbf_description.robot import RATE_HZ

KINDS = (
    "policy_late",
    "imu_frozen",
    "servo_silent",
    "camera_frozen",
    "clock_back",
    "dead_man",
    "servo_hot",
    "ctrl_c",
)
OF_A_SERVO = ("servo_silent", "servo_hot")
MOTORS = [drive.motor for drive in drives("2xc")]
EPOCH = 10**7 * RATE_HZ  # ticks
NUMBER = r"(\d{1,5}\.?\d*|\.\d+)"
FORM = re.compile(rf"(\w+)(?::(\w+))?@{NUMBER}\+{NUMBER}")


@dataclass(frozen=True)
class Fault:
    kind: str
    ticks: range  # in which it lasts; the clock steps back by as many, at the first
    servo: int | None = None  # its ID; the seed chooses if there is none


class Faults(list[Fault]):
    @classmethod
    def parse(cls, text: str) -> "Faults":
        """From a list with commas."""
        return cls(_parse(word.strip()) for word in text.split(",") if text)

    def at(self, tick: int, kind: str) -> list[Fault]:
        return [fault for fault in self if fault.kind == kind and tick in fault.ticks]

    def servos(self, tick: int, kind: str, seed: int) -> set[int]:
        return {
            Random(f"{seed} {f.ticks}").randrange(len(MOTORS)) if f.servo is None else f.servo
            for f in self.at(tick, kind)
        }

    def clock(self, tick: int) -> int:
        """What the robot's clock reads, in ticks. With faults it starts ahead, to have room."""
        steps = (f.ticks for f in self if f.kind == "clock_back")
        return EPOCH * bool(self) + tick - sum(len(step) for step in steps if tick >= step.start)


def _parse(word: str) -> Fault:
    if not (match := FORM.fullmatch(word)):
        raise InputError(f"fault {word!r}: give KIND@START+SECONDS, such as policy_late@5+0.2")
    kind, motor, start, seconds = match.groups()
    if kind not in KINDS:
        raise InputError(unknown_name("fault", kind, KINDS))
    if motor and kind not in OF_A_SERVO:
        raise InputError(f"fault {word!r}: only {' and '.join(OF_A_SERVO)} take a servo's name")
    if motor and motor not in MOTORS:
        raise InputError(unknown_name("servo", motor, MOTORS))
    first = max(2, round(float(start) * RATE_HZ))  # torque comes on in tick 1
    ticks = range(first, first + max(1, round(float(seconds) * RATE_HZ)))
    return Fault(kind, ticks, MOTORS.index(motor) if motor else None)
