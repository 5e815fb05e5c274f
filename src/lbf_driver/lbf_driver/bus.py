"""Dynamixel buses, through the SDK's packet layer.

Its group classes are no use to a robot: one silent servo makes them give zero for every other,
and they drop both the sign and the servo's alert.
"""

import fcntl
import os
import select
import struct
import termios
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import dynamixel_sdk as sdk

from lbf_common.errors import InputError
from lbf_driver.registers import Register

BAUD = 2_000_000
PING_WAIT = 0.15  # s; servos answer a broadcast ping 3 ms apart for each ID
_PACKETS = sdk.PacketHandler(2.0)


class Reply(NamedTuple):
    error: int  # the status byte
    values: tuple[int, ...]


class _Port(sdk.PortHandler):
    def clearPort(self) -> None:
        """Called before each packet is sent. In ROS's SDK, 4.0.3, it leaves late replies there."""
        self.ser.reset_input_buffer()

    def getCurrentTime(self) -> float:
        """In ms. The SDK's timeouts would follow the system clock, which can step."""
        return 1000 * time.monotonic()


class Bus:
    """One serial port. While it is unplugged it gives no replies, and takes writes silently."""

    def __init__(self, path: Path) -> None:
        self.path, self._port = path, _Port(str(path))
        self.errors = 0  # replies that were missing or damaged
        try:
            self._lock = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        except OSError as error:
            cure = "; add yourself to the group dialout" * isinstance(error, PermissionError)
            raise InputError(f"{path}: {error.strerror}{cure}") from error
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._port.setBaudRate(BAUD)
        except OSError as error:
            os.close(self._lock)
            busy = isinstance(error, BlockingIOError)
            problem = "in use; stop the driver first" if busy else f"not a serial port: {error}"
            raise InputError(f"{path}: {problem}") from error

    def close(self) -> None:
        self._port.closePort()
        os.close(self._lock)

    def ping(self) -> None:
        """Ask every servo for its model number; `replies` then has them."""
        packet = [0] * 10
        packet[sdk.PKT_ID], packet[sdk.PKT_LENGTH_L] = sdk.BROADCAST_ID, 3
        packet[sdk.PKT_INSTRUCTION] = sdk.INST_PING
        with self._using_port():
            _PACKETS.txPacket(self._port, packet)

    def ask(self, register: Register, ids: Sequence[int]) -> None:
        """Send a sync read, and return without waiting, so that all buses can answer at once."""
        size = struct.calcsize(register.layout)
        with self._using_port():
            _PACKETS.syncReadTx(self._port, register.address, size, list(ids), len(ids), False)

    def write(self, register: Register, values: Mapping[int, Sequence[int]]) -> None:
        data = b"".join(bytes([i]) + struct.pack(register.layout, *v) for i, v in values.items())
        size = struct.calcsize(register.layout)
        with self._using_port():
            _PACKETS.syncWriteTxOnly(self._port, register.address, size, list(data), len(data))

    def replies(self, layout: str, most: int, deadline: float) -> list[tuple[int, Reply]]:
        """The sound ones among the next `most`, by ID. `deadline` is on the monotonic clock.

        A late answer to an earlier question, of another size, is passed over and not counted.
        """
        found, size = [], struct.calcsize(layout)
        with self._using_port():
            while most:
                left = max(0.0, deadline - time.monotonic())
                if not select.select([self._port.ser], [], [], left)[0]:  # the SDK would spin
                    break
                self._port.setPacketTimeoutMillis(1000 * max(0.0, deadline - time.monotonic()) + 1)
                packet, result = _PACKETS.rxPacket(self._port, False)
                carried = 0  # bytes of data; a refusal has none either
                if result == sdk.COMM_SUCCESS:
                    carried = packet[sdk.PKT_LENGTH_L] + 256 * packet[sdk.PKT_LENGTH_H] - 4
                if carried in (0, size):
                    most -= 1
                if carried == size:
                    data = bytes(packet[sdk.PKT_ERROR + 1 :][:size])
                    reply = Reply(packet[sdk.PKT_ERROR], struct.unpack(layout, data))
                    found.append((packet[sdk.PKT_ID], reply))
        return found

    @contextmanager
    def _using_port(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error):
            self.errors += 1
        finally:
            self._port.is_using = False  # left set, it would block even the order to switch off


class Buses:
    """Servos by ID, on whichever port each was found."""

    def __init__(self, paths: Iterable[Path], timeout: float) -> None:
        """`timeout` is the seconds that a round of replies may take."""
        self.timeout = timeout
        self._buses: list[Bus] = []
        self._homes: dict[int, Bus] = {}
        self.models: dict[int, int] = {}
        try:
            self._buses.extend(map(Bus, paths))
            self._scan()
        except InputError:
            self.close()
            raise

    @property
    def errors(self) -> int:
        return sum(bus.errors for bus in self._buses)

    @property
    def ports(self) -> list[Path]:
        """Those that have servos on them."""
        return [bus.path for bus in self._by_bus(self._homes)]

    def close(self) -> None:
        for bus in self._buses:
            bus.close()

    def read(self, register: Register, ids: Iterable[int]) -> dict[int, Reply]:
        """The replies that came. Those that are missing are asked for once more."""
        wanted = list(ids)
        found = self._round(register, wanted)
        if missing := [i for i in wanted if i not in found]:
            # A silent servo holds up all that were asked after it, so now it is asked last.
            found |= self._round(register, missing[::-1])
        return found

    def write(self, register: Register, values: Mapping[int, Sequence[int]]) -> None:
        """Servos do not answer this, so read back whatever matters."""
        for bus, ids in self._by_bus(values).items():
            bus.write(register, {i: values[i] for i in ids})

    def _round(self, register: Register, ids: list[int]) -> dict[int, Reply]:
        groups, found = self._by_bus(ids), dict[int, Reply]()
        for bus, own in groups.items():
            bus.ask(register, own)
        deadline = time.monotonic() + self.timeout
        for bus, own in groups.items():
            replies = {
                i: r for i, r in bus.replies(register.layout, len(own), deadline) if i in own
            }
            bus.errors += len(own) - len(replies)
            found |= replies
        return found

    def _by_bus(self, ids: Iterable[int]) -> dict[Bus, list[int]]:
        groups: dict[Bus, list[int]] = {}
        for i in ids:
            groups.setdefault(self._homes[i], []).append(i)
        return groups

    def _scan(self) -> None:
        for bus in self._buses:
            bus.ping()
        deadline = time.monotonic() + PING_WAIT + self.timeout
        for bus in self._buses:
            for i, reply in bus.replies("<HB", sdk.MAX_ID, deadline):
                if i in self._homes:
                    places = f"{self._homes[i].path} and {bus.path}"
                    raise InputError(f"two servos have the ID {i}, on {places}; renumber one")
                self._homes[i], self.models[i] = bus, reply.values[0]
