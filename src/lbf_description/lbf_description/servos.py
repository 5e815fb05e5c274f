"""The Dynamixel models in ToddlerBot, and the law that their torque follows.

The constants are ToddlerBot's, identified on a test bench by its authors.
"""

from dataclasses import dataclass, fields

import numpy as np

from lbf_common.arrays import Array

P_REGISTER_PER_GAIN = 150.0  # position P register per N·m/rad
BACKDRIVE_GAIN = 3.0  # a gearbox resists a load that drives it backwards this much more stiffly


@dataclass(frozen=True)
class Servo:
    """One model's constants, at the motor's output shaft."""

    peak_torque: float  # N·m, up to `knee_speed`
    knee_speed: float  # rad/s
    top_torque: float  # N·m left at `top_speed`
    top_speed: float  # rad/s
    brake_torque: float  # N·m against the motion
    drag: float  # N·m·s/rad while powered (back EMF)
    damping: float  # N·m·s/rad, powered or not
    armature: float  # kg·m²
    friction: float  # N·m


SERVOS = {
    "XC330": Servo(0.68, 1.0, 0.49, 6.52, 1.54, 0.341, 0.001, 0.0048, 0.006),
    "XC430": Servo(1.47, 1.2, 0.19, 7.0, 2.0, 0.173, 0.0072, 0.0044, 0.014),
    "XM430-W210": Servo(1.94, 0.8, 0.4, 7.6, 2.2, 0.183, 0.0064, 0.0022, 0.038),
    "XM430-W350": Servo(2.95, 0.5, 0.36, 4.55, 3.0, 0.231, 0.0133, 0.0025, 0.105),
    "2XL430": Servo(0.93, 2.0, 0.08, 5.97, 1.4, 0.162, 0.0013, 0.0083, 0.069),
    "2XC430": Servo(1.09, 2.0, 0.23, 6.78, 2.2, 0.185, 0.0028, 0.0044, 0.06),
}


@dataclass(frozen=True)
class ServoBank:
    """`Servo`'s constants and the position gain, as arrays with one entry per motor."""

    gain: Array  # N·m/rad
    peak_torque: Array
    knee_speed: Array
    top_torque: Array
    top_speed: Array
    brake_torque: Array
    drag: Array
    damping: Array
    armature: Array
    friction: Array

    @classmethod
    def of(cls, models: list[str], p_registers: list[int]) -> "ServoBank":
        columns = {
            field.name: np.array([getattr(SERVOS[model], field.name) for model in models])
            for field in fields(Servo)
        }
        return cls(gain=np.array(p_registers) / P_REGISTER_PER_GAIN, **columns)

    def drive_limit(self, speed: Array) -> Array:
        """The most torque that each motor can give in the direction that it is turning."""
        fade = (np.abs(speed) - self.knee_speed) / (self.top_speed - self.knee_speed)
        return self.peak_torque + np.maximum(fade, 0.0) * (self.top_torque - self.peak_torque)

    def torque(self, error: Array, speed: Array, acceleration: Array) -> Array:
        """Motor torques for `error`, the goal less the position."""
        gain = np.where(acceleration * error < 0, BACKDRIVE_GAIN * self.gain, self.gain)
        direction = np.copysign(1.0, speed)
        forward = direction * (gain * error - self.drag * speed)
        limit = np.where(np.abs(speed) > self.top_speed, -np.inf, self.drive_limit(speed))
        return direction * np.maximum(np.minimum(forward, limit), -self.brake_torque)
