"""What only the critic observes: the true state. Each term gives (robots, width)."""

from typing import TYPE_CHECKING

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.registry import Registry
from lbf_skills.sensed import turn

if TYPE_CHECKING:
    from lbf_training.environment import Environment

privileged_term = Registry("privileged term")

MOST_NEWTONS = 100.0  # or rare impacts would set the normaliser's scale
LOOK_AHEAD = (-0.05, 0.05, 0.09)  # m from each sole


@privileged_term
def base_velocity(env: "Environment") -> Array:
    return turn(env.fleet.qvel[:, :3], -env.rollout.heading)


@privileged_term
def push(env: "Environment") -> Array:
    return turn(env.fleet.push, -env.rollout.heading)


@privileged_term
def gravity(env: "Environment") -> Array:
    return env.truth.gravity


@privileged_term
def sole_heights(env: "Environment") -> Array:
    return env.fleet.soles[..., 2]


@privileged_term
def sole_clearances(env: "Environment") -> Array:
    return env.fleet.soles[..., 2] - env.rollout.footing.under_soles


@privileged_term
def sole_places(env: "Environment") -> Array:
    """Ahead of the centre of mass, and to its left."""
    places = turn(env.fleet.soles - env.fleet.centre[:, None], -env.rollout.heading[:, None])
    return np.hstack([places[..., 0], places[..., 1]])


@privileged_term
def body_rate(env: "Environment") -> Array:
    return env.truth.body_rate


@privileged_term
def conditions(env: "Environment") -> Array:
    """Some robots earn less whatever they do, which would otherwise pass for bad actions."""
    return env.rollout.conditions


@privileged_term
def contact_forces(env: "Environment") -> Array:
    return np.asarray(np.minimum(env.fleet.forces, MOST_NEWTONS))


@privileged_term
def centre_error(env: "Environment") -> Array:
    return env.tracking.centre_error()


@privileged_term
def height_error(env: "Environment") -> Array:
    return env.tracking.centre_error()[:, 2:]


@privileged_term
def speed_error(env: "Environment") -> Array:
    return env.rollout.speed_error


@privileged_term
def ground_profile(env: "Environment") -> Array:
    return env.rollout.footing.profile - env.fleet.centre[:, 2:]


@privileged_term
def ground_near_soles(env: "Environment") -> Array:
    footing = env.rollout.footing
    return np.hstack([footing.ahead_of_soles(ahead) - footing.under_soles for ahead in LOOK_AHEAD])
