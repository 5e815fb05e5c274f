"""What ends an episode as a failure. Each term gives (robots,) of booleans.

`grace` is the share of the motion, from its start, in which a term does not apply.
"""

from typing import TYPE_CHECKING

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from lbf_common.arrays import Array
from lbf_sim.referee import HEAD_FORCE, LYING_HEIGHT
from lbf_skills.registry import Registry
from lbf_training.ranges import Share

if TYPE_CHECKING:
    from lbf_training.environment import Environment

termination_term = Registry("termination term")


def _after(grace: float, env: "Environment") -> Array | bool:
    return env.controller.frame > grace * env.controller.length if grace else True


@termination_term
def tilt(env: "Environment", *, radians: PositiveFloat = 0.7, grace: Share = 0.0) -> Array:
    chord = 2 * np.sin(min(radians, np.pi) / 2)
    return np.asarray((np.linalg.norm(env.errors.tilt, axis=1) > chord) & _after(grace, env))


@termination_term
def height(env: "Environment", *, metres: PositiveFloat = 0.07, grace: Share = 0.0) -> Array:
    within = np.abs(env.errors.height) < metres  # never true once the physics has blown up
    return np.asarray(~within & _after(grace, env))


@termination_term
def head_contact(env: "Environment", *, newtons: NonNegativeFloat = HEAD_FORCE) -> Array:
    return np.asarray(env.fleet.forces[:, 1] > newtons)


@termination_term
def torso_down(env: "Environment", *, metres: PositiveFloat = LYING_HEIGHT) -> Array:
    """By default, where the referee would count a fall. It allows the low crawl to go lower."""
    return np.asarray(env.rollout.footing.torso_height < metres)


@termination_term
def limb_astray(env: "Environment", *, metres: PositiveFloat = 0.15) -> Array:
    """On an obstacle, a hand or foot has been left behind."""
    return np.asarray(np.abs(env.errors.soles).max(axis=(1, 2)) > metres)
