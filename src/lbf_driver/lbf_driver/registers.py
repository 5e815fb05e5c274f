"""The part of the Dynamixel X series' control table that we use (ROBOTIS e-Manual)."""

import math
from typing import NamedTuple


class Register(NamedTuple):
    address: int
    layout: str  # as `struct` has it; all are little-endian


# These need torque off to be written.
REPLY_DELAY = Register(9, "<B")
DRIVE_MODE = Register(10, "<B")
OPERATING_MODE = Register(11, "<B")

TORQUE = Register(64, "<B")
GAINS = Register(80, "<3H")  # D, I, P
FEED_FORWARD = Register(88, "<2H")
WATCHDOG = Register(98, "<b")  # in 20 ms; 0 is off, and -1 has tripped
PROFILE = Register(108, "<2I")  # acceleration and velocity; 0 is no limit
GOAL = Register(116, "<i")
STATE = Register(126, "<hii")  # current or load, velocity, position
HEALTH = Register(64, "<B5xB27xb45xHB")  # torque, error bits, watchdog, 0.1 V, °C

MULTI_TURN = 4  # the operating mode
ALERT = 0x80  # in a reply's error byte: the servo has shut itself down
ERROR_BITS = {1: "input voltage", 4: "overheating", 8: "encoder", 16: "electrical", 32: "overload"}

TICKS_PER_TURN = 4096
POSITION_UNIT = math.tau / TICKS_PER_TURN  # rad
VELOCITY_UNIT = 0.229 * math.tau / 60  # rad/s
WATCHDOG_UNIT = 0.02  # s

MODEL_NUMBERS = {
    "XC330": (1220, 1210),
    "XC430": (1080, 1070),
    "XM430-W210": (1030,),
    "XM430-W350": (1020,),
    "2XL430": (1090,),
    "2XC430": (1160,),
}
