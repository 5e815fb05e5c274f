"""Opening a robot's devices."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_driver.bus import Buses
from lbf_driver.imu import EmulatedSensor, Imu, on_i2c
from lbf_driver.servos import Servos
from lbf_driver.settings import Devices

SYSFS = Path("/sys/bus/usb-serial/devices")
LATENCY = 2  # ms, at most
SLOW_REPLIES = 0.05  # s; at their factory setting, 30 servos take 15 ms to answer
IMU_SHARE = 0.2  # of `timeout`, after which the IMU is stale
IMU_PATIENCE = 5.0  # s; the library's reset takes up to 2.5


def find_ports(devices: Devices) -> list[Path]:
    pattern = Path(devices.emulated, "port*") if devices.emulated else Path(devices.ports)
    if not (found := sorted(pattern.parent.glob(pattern.name))):
        cure = "plug in the board and build WCH's ch9344 driver (docs/robot.md), or set `ports`"
        raise InputError(f"no serial port matches {pattern}; {cure}")
    return found


def check_latency(devices: Devices) -> None:
    """Only FTDI adapters have this timer. They ship with one that takes a whole tick."""
    for port in find_ports(devices):
        timer = SYSFS / port.resolve().name / "latency_timer"
        timer = Path(devices.emulated, "latency_timer") if devices.emulated else timer
        if timer.exists() and (milliseconds := int(timer.read_text())) > LATENCY:
            cure = f"run: echo 1 | sudo tee {timer}"
            raise InputError(f"{port}: its latency_timer is {milliseconds} ms; {cure}")


def open_servos(devices: Devices) -> Servos:
    """Close them with `.buses.close()`. Until they are set up, replies may be slow."""
    buses = Buses(find_ports(devices), max(devices.reply_timeout, SLOW_REPLIES))
    try:
        return Servos(buses, load_robot(devices.robot))
    except InputError:
        buses.close()
        raise


def open_imu(devices: Devices, clock: Callable[[], float] | None = None) -> Imu:
    """Given a `clock`, it is for the caller to poll."""
    emulated = partial(EmulatedSensor, Path(devices.emulated, "imu"))
    opener = emulated if devices.emulated else on_i2c(Path(devices.i2c))
    stale = IMU_SHARE * devices.timeout
    imu = Imu(opener, devices.imus, clock or time.monotonic, stale, devices.imu_turns)
    if not clock:
        imu.start(IMU_PATIENCE)
    return imu
