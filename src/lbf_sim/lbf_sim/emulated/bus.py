"""Dynamixel Protocol 2.0, the servos' side, on pseudo-terminals."""

import os
import select
import struct
import threading
import time
import tty
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lbf_sim.emulated.servo import Servo

HEADER, STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
PING, READ, WRITE, REBOOT, STATUS, SYNC_READ, SYNC_WRITE = 1, 2, 3, 8, 0x55, 0x82, 0x83
BROADCAST, FIRMWARE, UNKNOWN_INSTRUCTION = 0xFE, 46, 2


def _crc_of(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC = [_crc_of(byte) for byte in range(256)]


def crc16(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc = (crc << 8 & 0xFFFF) ^ _CRC[crc >> 8 ^ byte]
    return struct.pack("<H", crc)


def packet(servo_id: int, body: bytes) -> bytes:
    body = body.replace(HEADER, STUFFED)
    start = HEADER + struct.pack("<BBH", 0, servo_id, len(body) + 2) + body
    return start + crc16(start)


NOISE = packet(0, bytes([STATUS, 0]))[:-2] + b"\0\0"  # with a bad checksum


def _take_packets(buffer: bytearray) -> Iterator[tuple[int, bytes]]:
    """Remove the whole ones from `buffer`, and yield the ID and body of those that are sound."""
    while (start := buffer.find(HEADER + b"\0")) >= 0 and len(buffer) >= start + 7:
        servo_id, length = struct.unpack_from("<BH", buffer, start + 4)
        if len(buffer) < (end := start + 7 + length):
            return
        whole = bytes(buffer[start:end])
        del buffer[:end]
        if crc16(whole[:-2]) == whole[-2:]:
            yield servo_id, whole[7:-2].replace(STUFFED, HEADER)


class EmulatedBuses:
    """`folder/port0`, `port1`... each lead to one chain of servos. A thread answers on them."""

    def __init__(self, folder: Path, chains: Sequence[Mapping[int, Servo]]) -> None:
        self.delay = 0.0  # a fault: seconds before each answer
        self.prompt = False  # noise stands in for each missing answer, so that nobody waits for it
        self.lock = threading.Lock()  # held while the servos' tables are in use
        self._chains: dict[int, tuple[Mapping[int, Servo], bytearray]] = {}
        self._answered: Counter[int] = Counter()
        self._stop, self._stopper = os.pipe()
        self._files, self._links = [self._stop, self._stopper], []
        for number, chain in enumerate(chains):
            ours, theirs = os.openpty()
            tty.setraw(theirs)
            self._files += [ours, theirs]
            self._chains[ours] = chain, bytearray()
            self._links.append(link := folder / f"port{number}")
            link.symlink_to(os.ttyname(theirs))
        self._thread = threading.Thread(target=self._serve, name="servos", daemon=True)
        self._thread.start()

    def catch_up(self) -> None:
        """Take in all that has been sent so far."""
        with self.lock:
            for port in select.select(list(self._chains), [], [], 0)[0]:
                chain, buffer = self._chains[port]
                buffer += os.read(port, 4096)
                for servo_id, body in _take_packets(buffer):
                    if answer := b"".join(self._obey(chain, servo_id, body[0], body[1:])):
                        if self.delay:
                            time.sleep(self.delay)
                        os.write(port, answer)

    def close(self) -> None:
        os.write(self._stopper, b".")
        self._thread.join()
        for link in self._links:
            link.unlink()
        for file in self._files:
            os.close(file)

    def _serve(self) -> None:
        while self._stop not in select.select([self._stop, *self._chains], [], [])[0]:
            self.catch_up()

    def _obey(
        self, chain: Mapping[int, Servo], to: int, order: int, data: bytes
    ) -> Iterator[bytes]:
        alive = {i: servo for i, servo in chain.items() if not servo.silent}
        for servo in alive.values():
            servo.hear()
        addressed = {i: servo for i, servo in alive.items() if to in (i, BROADCAST)}
        if order == SYNC_READ:
            for asked, i in enumerate(data[4:]):
                if i not in alive:
                    yield NOISE * (len(data[4:]) - asked) * self.prompt
                    return  # each waits for the one before it
                yield self._status(i, alive[i], 0, alive[i].read(*struct.unpack_from("<2H", data)))
        elif order == SYNC_WRITE:
            address, size = struct.unpack_from("<2H", data)
            for at in range(4, len(data), size + 1):
                if data[at] in alive:
                    alive[data[at]].write(address, data[at + 1 : at + 1 + size])
        else:
            for i, servo in addressed.items():
                error, answer = _single(servo, order, data)
                if to != BROADCAST or order == PING:
                    yield self._status(i, servo, error, answer)

    def _status(self, i: int, servo: Servo, error: int, data: bytes) -> bytes:
        sound = packet(i, bytes([STATUS, error | servo.alert]) + data)
        self._answered[i] += 1
        if servo.corrupt_every and self._answered[i] % servo.corrupt_every == 0:
            return sound[:-1] + bytes([sound[-1] ^ 1])
        return sound


def _single(servo: Servo, order: int, data: bytes) -> tuple[int, bytes]:
    if order == PING:
        return 0, struct.pack("<HB", servo["model"], FIRMWARE)
    if order == READ:
        return 0, servo.read(*struct.unpack("<2H", data))
    if order == WRITE:
        return servo.write(struct.unpack_from("<H", data)[0], data[2:]), b""
    if order == REBOOT:
        servo.restart()
        return 0, b""
    return UNKNOWN_INSTRUCTION, b""
