"""`doctor` on a made-up /sys and /dev, and on an owner's robot.yaml."""

import sys

import ament_index_python
import pytest

from lbf_cli import computer, doctor
from lbf_cli.robot_file import configured
from lbf_common.errors import InputError
from lbf_driver.settings import Devices

PAD = {  # as Linux shows an Xbox 360 pad
    "sys/class/input/event4/device/capabilities/key": "7cdb000000000000 0 0 0 0",
    "sys/class/input/event4/device/name": "X-Box 360 pad",
    "dev/input/event4": "",
}
POWER_BUTTON = {"sys/class/input/event0/device/capabilities/key": "10000000000000 0"}
XBOX_USB = {
    "sys/bus/usb/devices/1-2:1.0/bInterfaceClass": "ff",
    "sys/bus/usb/devices/1-2:1.0/bInterfaceSubClass": "5d",
}
BOARD = {"sys/bus/usb/devices/1-3/idVendor": "1a86", "sys/bus/usb/devices/1-3/idProduct": "55d9"}


@pytest.fixture
def plug(tmp_path, monkeypatch):
    def add(files, mine=True):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        monkeypatch.setattr(computer.os, "access", lambda *_: mine)  # root may open anything

    monkeypatch.setattr(computer, "ROOT", tmp_path)
    return add


def test_each_step_to_a_working_gamepad_is_named(plug, monkeypatch):
    monkeypatch.setattr(ament_index_python, "get_packages_with_prefixes", lambda: packages)
    packages = {}
    plug(POWER_BUTTON)
    assert "none is connected" in computer.check_gamepad()
    for files, mine, cure in [(XBOX_USB, True, "xpad"), (PAD, False, "input"), ({}, True, "-joy")]:
        plug(files, mine)
        with pytest.raises(InputError, match=cure):
            computer.check_gamepad()
    packages["joy"] = "/opt/ros/humble"
    assert computer.check_gamepad() == "X-Box 360 pad"


def test_a_serial_board_with_no_driver_is_told_from_one_that_is_unplugged(plug, tmp_path):
    devices = Devices(ports=f"{tmp_path}/ttyCH9344USB*")
    with pytest.raises(InputError, match="plug in the board and build WCH's ch9344"):
        doctor._ports(devices)
    plug(BOARD)
    with pytest.raises(InputError, match="is plugged in, but has no ports; build WCH's ch9344"):
        doctor._ports(devices)


def test_roots_shared_memory_and_a_missing_cv_bridge_are_named(plug, monkeypatch):
    plug({"dev/shm/fastrtps_port7411": ""})
    assert "cv_bridge works" in computer.check_ros()
    plug({}, mine=False)
    with pytest.raises(InputError, match="another user's"):
        computer.check_ros()
    monkeypatch.setitem(sys.modules, "cv_bridge", None)
    with pytest.raises(InputError, match="cv-bridge"):
        computer.check_ros()


def test_robot_yaml_gives_the_driver_its_own_and_the_shared_parameters(tmp_path):
    (path := tmp_path / "robot.yaml").write_text(
        "/**: {ros__parameters: {robot: 2xm, skills: mine}}\n"
        "/**/driver: {ros__parameters: {imu_turn_deg: [-90, 0, 0], timeout: 0.2}}\n"
        "/**/planner: {ros__parameters: {timeout: 9.0}}\n"
    )
    found = configured(path, "driver", Devices)
    assert found == {"robot": "2xm", "imu_turn_deg": "-90,0,0", "timeout": 0.2}
    path.write_text("# nothing yet")
    assert configured(path, "driver", Devices) == {}


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("imu_turn_deg: [0, 0, 90]", "under a node"),
        ("ros__parameters: {imus: 1}", "under a node"),
        ("lab: {driver: {ros__parameters: {imu_turn_deg: [0, 2.5, 0]}}}", "in all, or in none"),
        ("driver: {ros__parameters: {timeout: 1}}", r"write 1\.0"),
        ("driver: {ros__parameters: {imus: 3}}", "from 1 to 2"),
    ],
)
def test_a_robot_yaml_that_would_stop_the_launch_is_named(tmp_path, text, cure):
    (path := tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"robot\.yaml.*{cure}"):
        configured(path, "driver", Devices)
