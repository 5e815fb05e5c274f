"""What a skill may know about the robot."""

from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array


@dataclass(frozen=True)
class Sensed:
    """Encoder and IMU readings for one tick. Every array has a leading axis of robots."""

    joints: Array  # (n, 30) rad
    joint_speeds: Array  # (n, 30) rad/s
    attitude: Array  # (n, 3, 3): torso to a level frame whose yaw is arbitrary but fixed
    body_rate: Array  # (n, 3) rad/s about the torso's axes

    @property
    def gravity(self) -> Array:
        """The unit vector that points down, in the torso's frame."""
        return -self.attitude[:, 2]


def heading(attitude: Array) -> Array:
    """Where the torso is headed, upright or on all fours.

    Euler yaw is singular when the chest faces the floor. The shoulder line stays level in every
    pose that the robot travels in, so the heading is taken square to it.
    """
    return np.asarray(np.arctan2(-attitude[..., 0, 1], attitude[..., 1, 1]))


def yaw_between(attitude: Array, reference: Array) -> Array:
    """The turn about the vertical that brings `reference` closest to `attitude`, in any pose."""
    delta = attitude @ np.swapaxes(reference, -1, -2)
    sin, cos = delta[..., 1, 0] - delta[..., 0, 1], delta[..., 0, 0] + delta[..., 1, 1]
    return np.asarray(np.arctan2(sin, cos))


def wrap(angle: Array | float) -> Array:
    """The same angle within ±π."""
    return (np.asarray(angle) + np.pi) % (2 * np.pi) - np.pi


def turn(vectors: Array, angle: Array | float) -> Array:
    """Rotate vectors (..., 2 or 3) about the vertical."""
    cos, sin = np.cos(angle), np.sin(angle)
    turned = np.array(vectors, dtype=float)
    turned[..., 0] = cos * vectors[..., 0] - sin * vectors[..., 1]
    turned[..., 1] = sin * vectors[..., 0] + cos * vectors[..., 1]
    return turned


def angle_between(first: Array, second: Array) -> Array:
    """The angle between unit vectors."""
    return np.asarray(np.arccos(np.clip((first * second).sum(-1), -1.0, 1.0)))
