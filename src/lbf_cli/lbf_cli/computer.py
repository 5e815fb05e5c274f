"""`doctor`'s checks of the robot's computer. Each says what it found, or raises with the cure."""

import os
from pathlib import Path

from lbf_common.errors import InputError

ROOT = Path("/")
SERIAL_BOARDS = {("1a86", "e018"), ("1a86", "55d9")}  # USB vendor and product: CH9344, CH348
XBOX_PADS = {("ff", "5d"), ("ff", "47")}  # USB interface class and subclass: 360, One
BTN_GAMEPAD = 0x130  # Linux's code for the key that marks a device as one


def check_cores() -> str:
    from lbf_common.networks import import_onnxruntime

    return f"{os.cpu_count()} online, and onnxruntime {import_onnxruntime().__version__} loads"


def check_ros() -> str:
    """cv_bridge is the one compiled part of ROS that another numpy or OpenCV breaks."""
    import numpy as np

    try:
        from cv_bridge import CvBridge

        bridge = CvBridge()
        bridge.imgmsg_to_cv2(bridge.cv2_to_imgmsg(np.zeros((2, 2, 3), np.uint8), "bgr8"), "bgr8")
    except (ImportError, AttributeError, KeyError) as error:
        raise InputError(
            f"cv_bridge does not work ({error}); sudo apt install ros-$ROS_DISTRO-cv-bridge, "
            "and keep numpy below 2"
        ) from error
    if foreign := [f for f in ROOT.glob("dev/shm/*fastrtps_*") if not os.access(f, os.W_OK)]:
        raise InputError(
            f"{foreign[0]} is another user's, so topics and /estop may not get through; "
            "stop ROS wherever it runs as root, then: sudo rm /dev/shm/*fastrtps_*"
        )
    return "cv_bridge works, and no other user holds shared memory"


def check_serial_driver() -> None:
    """For when there are no ports. Linux has no driver of its own for the stock board."""
    if SERIAL_BOARDS & _usb_devices("idVendor", "idProduct"):
        raise InputError(
            "the serial board is plugged in, but has no ports; build WCH's ch9344 driver for "
            "this kernel, as docs/robot.md says"
        )


def check_gamepad() -> str:
    from ament_index_python import get_packages_with_prefixes

    pads = [event for event in sorted(ROOT.glob("sys/class/input/event*")) if _is_gamepad(event)]
    if not pads and XBOX_PADS & _usb_devices("bInterfaceClass", "bInterfaceSubClass"):
        raise InputError(
            "an Xbox pad or its receiver is plugged in, but gives no input; switch the pad on. "
            "JetPack 6 lacks its driver, xpad: build that, or use the pad in DirectInput mode"
        )
    if not pads:
        return "none is connected; only gamepad:=true needs one"
    name = (pads[0] / "device/name").read_text().strip()
    if not os.access(ROOT / "dev/input" / pads[0].name, os.R_OK):
        raise InputError(f"{name}: no access; sudo usermod -aG input $USER, and log in again")
    if "joy" not in get_packages_with_prefixes():
        raise InputError(f"{name}: needs ROS's joy; sudo apt install ros-$ROS_DISTRO-joy")
    return name


def _is_gamepad(event: Path) -> bool:
    words = (event / "device/capabilities/key").read_text().split()  # of 64 bits, the highest first
    return bool(int("".join(word.zfill(16) for word in words), 16) >> BTN_GAMEPAD & 1)


def _usb_devices(*attributes: str) -> set[tuple[str, ...]]:
    folders = [file.parent for file in ROOT.glob(f"sys/bus/usb/devices/*/{attributes[0]}")]
    return {tuple((f / name).read_text().strip() for name in attributes) for f in folders}
