"""One Dynamixel's control table, as ROBOTIS's e-Manual describes it.

The addresses are spelt out here, not shared with the driver, so that a slip in either shows.
"""

import struct

ACCESS_ERROR, RANGE_ERROR = 7, 4
TURN = 4096
MODELS = {
    "XC330": 1220,
    "XC430": 1080,
    "XM430-W210": 1030,
    "XM430-W350": 1020,
    "2XL430": 1090,
    "2XC430": 1160,
}
# Name: address, layout, value at power-up.
FIELDS = {
    "model": (0, "<H", 0),
    "reply_delay": (9, "<B", 250),
    "drive_mode": (10, "<B", 0),
    "mode": (11, "<B", 3),
    "torque": (64, "<B", 0),
    "error": (70, "<B", 0),
    "p_gain": (84, "<H", 800),
    "watchdog": (98, "<b", 0),
    "goal": (116, "<i", 0),
    "current": (126, "<h", 0),
    "velocity": (128, "<i", 0),
    "position": (132, "<i", 0),
    "decivolts": (144, "<H", 120),
    "celsius": (146, "<B", 35),
}
STORED = 64  # addresses below this outlast the power, and are locked while torque is on


class Servo:
    """Fields are read and set as `servo["goal"]`; the bus goes through `read` and `write`."""

    def __init__(self, model: str, angle: int) -> None:
        self._table = bytearray(147)
        self._angle, self._folded = angle, 0  # ticks: the shaft's, and what the count has lost
        self._unheard = 0  # periods of 20 ms
        self.twin: Servo | None = None  # the other axis of a dual servo
        self.silent = False  # a fault: it neither hears nor answers
        self.corrupt_every = 0  # a fault: each so many replies has a bad checksum
        self.goal_at_read = 0
        self.restart(factory_reset=True)
        self["model"] = MODELS[model]

    def __getitem__(self, name: str) -> int:
        address, layout, _ = FIELDS[name]
        return int(struct.unpack_from(layout, self._table, address)[0])

    def __setitem__(self, name: str, value: int) -> None:
        address, layout, _ = FIELDS[name]
        struct.pack_into(layout, self._table, address, value)

    def restart(self, factory_reset: bool = False) -> None:
        for name, (address, _, value) in FIELDS.items():
            if address >= STORED or factory_reset:
                self[name] = value
        self._folded = self._angle - self._angle % TURN
        self.move(self._angle, 0)

    def move(self, angle: int, velocity: int) -> None:
        self._angle = angle
        self["position"], self["velocity"] = angle - self._folded, velocity

    def target(self, as_of_last_read: bool = False) -> int:
        """The shaft angle that it is making for."""
        return (self.goal_at_read if as_of_last_read else self["goal"]) + self._folded

    def pass_time(self) -> None:
        """20 ms."""
        self._unheard += 1
        if self["error"]:
            self["torque"] = 0
        if self["torque"] and 0 < self["watchdog"] < self._unheard:
            self["watchdog"], self["goal"] = -1, self["position"]
            self.goal_at_read = self["goal"]

    def hear(self) -> None:
        self._unheard = 0

    @property
    def alert(self) -> int:
        return 0x80 if self["error"] else 0

    def read(self, address: int, size: int) -> bytes:
        if address == FIELDS["current"][0]:
            self.goal_at_read = self["goal"]
        return bytes(self._table[address : address + size])

    def write(self, address: int, data: bytes) -> int:
        """Returns the number of the error, or 0."""
        powered = self["torque"] or (self.twin and self.twin["torque"])
        if address >= FIELDS["current"][0] or (address < STORED and powered):
            return ACCESS_ERROR
        if address == FIELDS["goal"][0]:
            beyond = self["mode"] == 3 and not 0 <= struct.unpack("<i", data)[0] < TURN
            if beyond or self["watchdog"] < 0:
                return RANGE_ERROR
        was_on = self["torque"]
        self._table[address : address + len(data)] = data
        if address == FIELDS["mode"][0]:
            self["p_gain"] = FIELDS["p_gain"][2]
        if self["torque"] and not was_on:
            self["torque"] = not self["error"]
            self["goal"] = self.goal_at_read = self["position"]
        return 0
