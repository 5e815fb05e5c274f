"""Where a robot's devices are."""

from dataclasses import dataclass
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.modes import PASSING_SECONDS
from lbf_common.settings import CONFIG, config_folder, setting


@dataclass(frozen=True)
class Devices:
    """The driver's parameters, and the flags of the commands that open the same devices."""

    robot: str = setting("2xc", "the ToddlerBot variant", choices=("2xc", "2xm"))
    config: str = setting("", CONFIG)
    ports: str = setting("/dev/ttyCH9344USB*", "the servos' serial ports, as a pattern")
    i2c: str = setting("/dev/i2c-7", "the IMUs' bus")
    imus: int = setting(2, "2 as stock, or 1: the one at 0x4A", (1, 2))
    imu_turn_deg: str = setting(
        "0,0,0",
        "ROLL,PITCH,YAW of the IMUs from the stock mount; six numbers give each its own",
        listed=True,
    )
    reply_timeout: float = setting(0.005, "seconds that the servos have to answer", (0.002, 2))
    timeout: float = setting(PASSING_SECONDS, "seconds that a passing fault may last", (0.06, 2))
    emulated: str = setting("", "the folder of an emulated robot, in place of the real devices")

    @property
    def imu_turns(self) -> list[list[float]]:
        """Roll, pitch and yaw in degrees: for the IMU at 0x4A, then for the one at 0x4B."""
        try:
            angles = [float(word) for word in self.imu_turn_deg.strip("[] ").split(",")]
        except ValueError:
            angles = []
        if len(angles) not in (3, 6) or not all(abs(angle) <= 360 for angle in angles):
            raise InputError(
                f"imu_turn_deg: {self.imu_turn_deg!r} is not roll, pitch and yaw in degrees, "
                "such as 0,0,90"
            )
        return [angles[:3], angles[-3:]]

    @property
    def folder(self) -> Path:
        return config_folder(self.config or self.emulated)
