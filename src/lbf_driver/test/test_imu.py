"""The IMUs: their mounting, their library's habits, and that library itself on a fake I²C bus."""

import struct
import time
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_driver.devices import open_imu
from lbf_driver.imu import Imu, ImuError, start_bno08x
from lbf_skills.sensed import heading

# What the sensor at 0x4A reads on an upright robot: ToddlerBot mounts it a quarter turn about y.
UPRIGHT = tuple(Rotation.from_euler("y", -90, degrees=True).as_quat())


@pytest.mark.parametrize("seed", range(3))
def test_attitude_and_rate_come_out_in_the_torsos_axes(bench, seed):
    bench.start().run(1)
    bench.attitude, bench.rate = (
        Rotation.random(random_state=seed).as_matrix(),
        np.array([0.1, 0.2, 0.3]),
    )
    sample = bench.run(2)[-1].imu
    assert sample.attitude == pytest.approx(bench.attitude, abs=1e-6)
    assert sample.rate == pytest.approx(bench.rate)


@pytest.mark.parametrize("declared", ["0,0,90", "[90, 0, 0]", "0,0,0, 0,-90,180"])
def test_an_imu_that_is_mounted_another_way_is_declared(bench, declared):
    bench.devices = replace(bench.devices, imu_turn_deg=declared)
    for i, angles in enumerate(bench.devices.imu_turns):
        turn = Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
        bench.emulated.imu_mounts[i] = turn @ bench.emulated.imu_mounts[i]
    bench.attitude = Rotation.from_euler("y", 0.4).as_matrix()
    bench.rate = np.array([0.1, 0.2, 0.3])
    bench.show()
    sample = bench.start().run(2)[-1].imu
    assert sample.attitude == pytest.approx(bench.attitude, abs=1e-6)
    assert sample.rate == pytest.approx(bench.rate)


@pytest.mark.parametrize("declared", ["90", "0,0,nan", "0 0 90", "a,b,c", "0,0,0,0"])
def test_a_turn_that_is_not_three_angles_is_refused(bench, declared):
    with pytest.raises(InputError, match=r"imu_turn_deg.*such as 0,0,90"):
        open_imu(replace(bench.devices, imu_turn_deg=declared))


class Scripted:
    """Each poll takes the next entry, which may be an error. The last is repeated."""

    def __init__(self, *script):
        self.script, self.time, self.opened = list(script), 0.0, 0

    def open(self, address):
        self.opened += 1
        return self

    @property
    def game_quaternion(self):
        self.time += 0.01
        if self.script:
            self.entry, self.gyro = self.script.pop(0), tuple([0.0] * 3)
        if isinstance(self.entry, Exception):
            raise self.entry
        return self.entry


def fresh():
    return tuple(list(UPRIGHT))  # noqa: C414


def test_errors_and_empty_reports_are_ridden_out_and_a_frozen_sensor_is_not():
    noise = [RuntimeError("short"), KeyError(123), OSError(5, "I/O"), (0.0, 0.0, 0.0, 0.0)]
    sensor = Scripted(fresh(), *noise, fresh(), fresh())
    imu = Imu(sensor.open, 1, lambda: sensor.time, 0.06)
    for _ in range(7):
        imu.poll()
        assert imu.read().attitude == pytest.approx(np.eye(3), abs=1e-9)
    for _ in range(7):
        imu.poll()
    with pytest.raises(ImuError, match="stopped sending"):
        imu.read()


def test_a_sensor_that_goes_quiet_is_started_again_and_keeps_its_heading():
    def facing(yaw):
        return tuple((Rotation.from_euler("z", yaw) * Rotation.from_quat(UPRIGHT)).as_quat())

    sensor = Scripted(facing(0.0), facing(0.5))
    imu = Imu(sensor.open, 1, lambda: sensor.time, 0.06)
    imu.poll()
    imu.read()
    while sensor.time < 0.9:
        imu.poll()
    sensor.time, sensor.script = 1.5, [facing(2.0), facing(2.1)]
    imu.poll()
    imu.poll()
    assert sensor.opened == 2 and heading(imu.read().attitude) == pytest.approx(0.6)


def test_a_sensor_that_keeps_failing_is_started_again():
    sensor = Scripted(*[OSError(121, "Remote I/O error")] * 6, fresh())
    imu = Imu(sensor.open, 1, lambda: sensor.time, 0.06)
    for _ in range(6):
        imu.poll()
    with pytest.raises(ImuError, match="Remote I/O error"):
        imu.read()
    imu.poll()
    assert sensor.opened == 2 and imu.read().time == sensor.time


def test_two_sensors_that_disagree_give_no_reading():
    imu = Imu(lambda address: Scripted(fresh()), 2, lambda: 0.0, 0.06)  # the second is not turned
    imu.poll()
    with pytest.raises(ImuError, match="90° apart"):
        imu.read()


class Chip:
    """An I²C bus with a BNO08x on it, which speaks just enough of its protocol, SHTP."""

    def __init__(self):
        self.waiting, self.intervals = [], {}

    def try_lock(self):
        return True

    def unlock(self):
        self.unlocked = True

    def send(self, channel, data):
        self.waiting.append(struct.pack("<HBB", len(data) + 4, channel, 0) + data)

    def report(self, quaternion, rate):
        turn = struct.pack("<4B4h", 0x08, 0, 3, 0, *(round(q * 2**14) for q in quaternion))
        spin = struct.pack("<4B3h", 0x02, 0, 3, 0, *(round(r * 2**9) for r in rate))
        self.send(3, b"\xfb" + bytes(4) + turn + spin)

    def writeto(self, address, buffer, start=0, end=None):
        channel, data = bytes(buffer[2:3]), bytes(buffer[4:end])
        if channel == b"\x01":  # a reset
            self.waiting = []
            for _ in range(3):
                self.send(1, b"\x01")
        elif data[:1] == b"\xf9":
            self.send(2, b"\xf8" + bytes(3) + struct.pack("<I", 10004148) + bytes(8))
        elif data[:1] == b"\xfd":
            self.intervals[data[1]] = struct.unpack_from("<I", data, 5)[0]
            self.send(2, b"\xfc" + data[1:])

    def readfrom_into(self, address, buffer, start=0, end=None):
        packet = self.waiting[0] if self.waiting else bytes(4)
        buffer[:end] = packet[:end]
        if end > 4:
            self.waiting.pop(0)


def test_the_real_library_is_read_as_we_assume(monkeypatch):
    pytest.importorskip("adafruit_bno08x", reason="requirements/imu.txt is not installed")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    chip, now = Chip(), [0.0]
    imu = Imu(lambda address: start_bno08x(chip, address), 1, lambda: now[0], 0.06)
    imu.poll()
    assert chip.intervals == {0x08: 10_000, 0x02: 10_000}
    with pytest.raises(ImuError):  # it reads all zeros until the first report
        imu.read()

    for yaw in (0.0, 0.5, 0.5):  # a repeated value is still news
        now[0] += 0.05
        turned = Rotation.from_euler("z", yaw) * Rotation.from_quat(UPRIGHT)
        chip.report(turned.as_quat(), (1.0, 0.0, 0.0))
        imu.poll()
        sample = imu.read()
        assert (heading(sample.attitude), sample.time) == pytest.approx((yaw, now[0]), abs=1e-3)
        assert sample.rate == pytest.approx([0, 0, 1], abs=1e-3)
    now[0] += 0.07
    imu.poll()
    with pytest.raises(ImuError, match="stopped sending"):
        imu.read()
