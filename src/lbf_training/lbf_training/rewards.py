"""The paper's equations 2 to 4: imitation + regularisation + survival, each term over a batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_description.robot import GROUPS
from lbf_motion.repair import GENTLE_FORCE
from lbf_skills.skill import Skill

GROUP_WEIGHTS = {"leg": 0.45, "arm": 0.45, "neck": 0.0, "waist": 0.1}  # no action moves the neck


@dataclass(frozen=True)
class Tick:
    """What happened in one tick. Errors are against the reference."""

    joint_error: Array  # (n, 30) rad
    tilt_error: Array  # (n, 3): of the gravity direction
    heading_error: Array  # (n,) rad
    velocity_error: Array  # (n, 6): m/s, then rad/s
    sole_error: Array  # (n, 4, 3) m
    centre_error: Array  # (n, 3) m
    speed_error: Array  # (n, 3): smoothed, against a gait's command
    sole_speed: Array  # (n, 4) m/s along the floor
    joint_speeds: Array
    torques: Array  # share of each servo's limit
    forces: Array  # (n, 6) N: the whole robot, the head, the effectors
    action: Array
    action_change: Array
    resting: Array  # (n,): 1 where a gait is told to stand still


def _squares(values: Array) -> Array:
    flat = values.reshape(len(values), -1)
    return np.asarray(np.einsum("ij,ij->i", flat, flat))


def _near(error: Array, *scales: float) -> Array:
    """1 at no error. A wide scale finds the way; a narrow one makes it exact."""
    squares = _squares(error)
    return np.asarray(sum(np.exp(-squares / scale**2) for scale in scales) / len(scales))


def motor_position(tick: Tick) -> Array:
    """Equation 4."""
    terms = (w * _near(tick.joint_error[:, GROUPS[g]], 1.0) for g, w in GROUP_WEIGHTS.items())
    return np.asarray(sum(terms))


TERMS: dict[str, Callable[[Tick], Array]] = {
    # Imitation, equation 3.
    "motor_position": motor_position,
    "pose": lambda t: _near(np.column_stack([t.tilt_error, t.heading_error]), 0.3, 0.1),
    "body_velocity": lambda t: _near(t.velocity_error * ([4] * 3 + [1] * 3), 1.5),
    "end_effector": lambda t: _near(t.sole_error, 0.08, 0.025),
    "centre_of_mass": lambda t: _near(t.centre_error, 0.05, 0.02),
    # Gaits follow a command instead of a path.
    "speed": lambda t: _near(t.speed_error[:, :2], 0.2, 0.09, 0.035),
    "turn_rate": lambda t: _near(t.speed_error[:, 2], 0.4, 0.12),
    "limb_height": lambda t: _near(t.sole_error[..., 2], 0.025, 0.012),
    "clearance": lambda t: np.minimum(t.sole_error[..., 2], 0).sum(axis=1) / 0.03,
    "body_height": lambda t: _near(t.centre_error[:, 2], 0.02),
    # Regularisation.
    "torque": lambda t: -_squares(t.torques) / 30,
    "energy": lambda t: -np.abs(t.torques * t.joint_speeds).mean(axis=1),
    "action_rate": lambda t: -(t.action_change**2).mean(axis=1),
    "action_size": lambda t: -(t.action**2).mean(axis=1),
    "impact": lambda t: -np.minimum(np.maximum(t.forces[:, 0] / GENTLE_FORCE - 1, 0) ** 2, 4),
    "slip": lambda t: -(t.sole_speed * (t.forces[:, 2:] > 2)).sum(axis=1),
    "stray_contact": lambda t: -np.clip(t.forces[:, 0] - t.forces[:, 2:].sum(axis=1), 0, 10) / 10,
    "fidget": lambda t: -t.resting * np.abs(t.joint_speeds[:, 2:]).mean(axis=1),
    "survival": lambda t: np.ones(len(t.action)),
}

_REGULARISATION = {"torque": 0.5, "energy": 0.5, "action_rate": 0.5, "action_size": 0.1}
_EVERY_SKILL = {**_REGULARISATION, "impact": 1.0, "survival": 1.0, "motor_position": 1.0}
ONE_SHOT = {
    **_EVERY_SKILL,
    "pose": 2.0,
    "body_velocity": 1.0,
    "end_effector": 1.5,
    "centre_of_mass": 2.0,
}
GAIT = {
    **_EVERY_SKILL,
    "speed": 5.0,
    "turn_rate": 2.0,
    "pose": 1.5,
    "limb_height": 2.0,
    "body_height": 0.5,
    "body_velocity": 2.0,
    "slip": 1.5,
    "stray_contact": 1.0,
    "fidget": 2.0,
}
CROSSING = {
    **GAIT,
    "clearance": 1.5,
    "limb_height": 1.0,
    "body_velocity": 1.0,
    "stray_contact": 0.3,
}


def weights(skill: Skill) -> dict[str, float]:
    """Per second, for each term that the skill uses."""
    for name in skill.training.rewards.keys() - TERMS.keys():
        raise InputError(f"training.rewards: {unknown_name('term', name, TERMS)}")
    defaults = ONE_SHOT if not skill.gait else CROSSING if skill.gait.until else GAIT
    merged = defaults | skill.training.rewards
    return {name: weight for name, weight in merged.items() if weight}
