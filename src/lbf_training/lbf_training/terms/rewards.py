"""The paper's equations 2 to 4: imitation + regularisation + survival. Each term gives (robots,).

An imitation term is 1 at no error, and falls off over each width in `std`. A wide one finds the
way, and a narrow one makes it exact.
"""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import PositiveFloat

from lbf_common.arrays import Array
from lbf_description.robot import GROUPS, JOINTS, TICK
from lbf_motion.repair import GENTLE_FORCE
from lbf_sim.referee import LYING_HEIGHT
from lbf_skills.registry import Registry
from lbf_training.ranges import Widths

if TYPE_CHECKING:
    from lbf_training.environment import Environment

reward_term = Registry("reward term")

GROUP_WEIGHTS = {"leg": 0.45, "arm": 0.45, "waist": 0.1}  # no action moves the neck
ENDING_TICKS = 60  # of a one-shot skill, in which it comes to rest
BELOW_NECK = slice(GROUPS["neck"].stop, None)


def _squares(values: Array) -> Array:
    flat = values.reshape(len(values), -1)
    return np.asarray(np.einsum("ij,ij->i", flat, flat))


def gaussian(error: Array, std: Widths) -> Array:
    squares = _squares(error)
    return np.asarray(sum(np.exp(-squares / width**2) for width in std) / len(std))


# Imitation, equations 3 and 4.


@reward_term
def motor_position(env: "Environment", *, std: Widths = (1.0,)) -> Array:
    errors = env.errors.joints
    return np.asarray(
        sum(w * gaussian(errors[:, GROUPS[g]], std) for g, w in GROUP_WEIGHTS.items())
    )


@reward_term
def pose(env: "Environment", *, std: Widths = (0.3, 0.1)) -> Array:
    return gaussian(np.column_stack([env.errors.tilt, env.errors.heading]), std)


@reward_term
def body_velocity(env: "Environment", *, std: Widths = (1.5,), linear: float = 4.0) -> Array:
    """One m/s counts as `linear` rad/s."""
    return gaussian(env.errors.velocity * ([linear] * 3 + [1] * 3), std)


@reward_term
def end_effector(env: "Environment", *, std: Widths = (0.08, 0.025)) -> Array:
    return gaussian(env.errors.soles, std)


@reward_term
def centre_of_mass(env: "Environment", *, std: Widths = (0.05, 0.02)) -> Array:
    return gaussian(env.errors.centre, std)


# Gaits follow a command instead of a path.


@reward_term
def speed(env: "Environment", *, std: Widths = (0.2, 0.09, 0.035)) -> Array:
    return gaussian(env.rollout.speed_error[:, :2], std)


@reward_term
def turn_rate(env: "Environment", *, std: Widths = (0.4, 0.12)) -> Array:
    return gaussian(env.rollout.speed_error[:, 2], std)


@reward_term
def limb_height(env: "Environment", *, std: Widths = (0.025, 0.012)) -> Array:
    return gaussian(env.errors.soles[..., 2], std)


@reward_term
def clearance(env: "Environment", *, scale: PositiveFloat = 0.03) -> Array:
    """-1 for every `scale` metres that the limbs are too low. Too high costs nothing."""
    return np.asarray(np.minimum(env.errors.soles[..., 2], 0).sum(axis=1) / scale)


@reward_term
def body_height(env: "Environment", *, std: Widths = (0.02,)) -> Array:
    return gaussian(env.errors.centre[:, 2], std)


# Regularisation.


@reward_term
def torque(env: "Environment") -> Array:
    return -_squares(env.fleet.torques) / len(JOINTS)


@reward_term
def energy(env: "Environment") -> Array:
    return np.asarray(-np.abs(env.fleet.torques * env.truth.joint_speeds).mean(axis=1))


@reward_term
def action_rate(env: "Environment") -> Array:
    return np.asarray(-((env.action - env.previous_action) ** 2).mean(axis=1))


@reward_term
def action_size(env: "Environment") -> Array:
    return np.asarray(-(env.action**2).mean(axis=1))


@reward_term
def impact(
    env: "Environment", *, newtons: PositiveFloat = GENTLE_FORCE, most: PositiveFloat = 4.0
) -> Array:
    """For a force on the whole robot above `newtons`."""
    excess = np.maximum(env.fleet.forces[:, 0] / newtons - 1, 0)
    return np.asarray(-np.minimum(excess**2, most))


@reward_term
def slip(env: "Environment", *, newtons: PositiveFloat = 2.0) -> Array:
    """The speed along the floor of each hand or foot that bears more than `newtons`."""
    speeds = np.linalg.norm((env.fleet.soles - env.previous_soles)[..., :2], axis=2) / TICK
    return np.asarray(-(speeds * (env.fleet.forces[:, 2:] > newtons)).sum(axis=1))


@reward_term
def stray_contact(env: "Environment", *, newtons: PositiveFloat = 10.0) -> Array:
    """Down to -1, when `newtons` bear on parts other than the hands and feet."""
    forces = env.fleet.forces
    return np.asarray(-np.clip(forces[:, 0] - forces[:, 2:].sum(axis=1), 0, newtons) / newtons)


@reward_term
def lying(env: "Environment", *, margin: PositiveFloat = 0.02) -> Array:
    """Down to -2, as the torso comes so low over the ground that it could be taken for a fall."""
    height = env.rollout.footing.torso_height
    return np.asarray(np.clip((height - LYING_HEIGHT) / margin - 1, -2, 0))


@reward_term
def fidget(env: "Environment") -> Array:
    """For moving while told to stand still."""
    moving = np.abs(env.truth.joint_speeds[:, BELOW_NECK]).mean(axis=1)
    return np.asarray(-moving * (env.controller.stepping == 0))


@reward_term
def stance(env: "Environment", *, std: Widths = (0.4, 0.15)) -> Array:
    """For coming to rest with the legs astray, since other skills begin from there."""
    controller, near = env.controller, gaussian(env.errors.joints[:, GROUPS["leg"]], std)
    ending = controller.frame > controller.length - ENDING_TICKS
    return np.asarray((near - 1) * (1 - controller.stepping if controller.spec.speeds else ending))


@reward_term
def survival(env: "Environment") -> Array:
    return np.ones(env.size)
