"""What the actor may observe. Each term gives (robots, width), in the trainer and the node alike.

A policy file lists its terms by name, so what a term computes must never change.
"""

from typing import TYPE_CHECKING

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_skills.registry import Registry
from lbf_skills.sensed import Sensed

if TYPE_CHECKING:
    from lbf_skills.control import Controller

actor_term = Registry("observation term")

OBSTACLE_UNITS = np.array([0.03, 0.03, 0.02, 0.1])  # m, m, m and rad
MOST_UNITS = 4.0  # so that a raised floor of any length is simply long
RECENT, LASTING = (
    0.3,
    0.04,
)  # weights of the newest tick, in means over 3 ticks and over half a second
DELAY_PROBE, DELAY_WEIGHT = 4, 0.015  # ticks; and the weight of the newest, for a few strides
DELAY_DOUBT = 2.0  # (rad/s)²: it pulls the first ticks' estimate towards 0


def default_terms(gait: bool) -> list[str]:
    """The paper's equation 1."""
    goal = "velocity_command" if gait else "heading_error"
    return ["phase", goal, "joint_offsets", "joint_speeds", "last_action", "gravity", "body_rate"]


@actor_term
def phase(controller: "Controller", sensed: Sensed) -> Array:
    """A gait's fades out as it comes to rest."""
    bumps: Array = controller.phase_bumps[controller.frame]
    return bumps * controller.stepping[:, None] if controller.spec.speeds else bumps


@actor_term
def velocity_command(controller: "Controller", sensed: Sensed) -> Array:
    return np.concatenate([controller.velocity, controller.stepping[:, None]], axis=1)


@actor_term
def heading_error(controller: "Controller", sensed: Sensed) -> Array:
    error: Array = np.minimum(np.maximum(controller.heading_error(sensed.attitude), -1), 1)
    return error[:, None]


@actor_term
def joint_offsets(controller: "Controller", sensed: Sensed) -> Array:
    return sensed.joints - controller.expected_joints


@actor_term
def joint_speeds(controller: "Controller", sensed: Sensed) -> Array:
    return sensed.joint_speeds


@actor_term
def last_action(controller: "Controller", sensed: Sensed) -> Array:
    return controller.action


@actor_term
def gravity(controller: "Controller", sensed: Sensed) -> Array:
    """A one-shot skill passes through many attitudes, so it sees the error instead."""
    if controller.spec.speeds:
        return sensed.gravity
    return sensed.gravity - controller.expected_gravity


@actor_term
def body_rate(controller: "Controller", sensed: Sensed) -> Array:
    return sensed.body_rate


@actor_term
def obstacle(controller: "Controller", sensed: Sensed) -> Array:
    """Its height, length, distance and angle as measured at the start, less as drawn."""
    units: Array = controller.obstacle / OBSTACLE_UNITS
    return np.asarray(np.minimum(np.maximum(units, -MOST_UNITS), MOST_UNITS))


@actor_term
def action_trend(controller: "Controller", sensed: Sensed) -> Array:
    """The part of the last action that may not have reached the servos yet."""
    return controller.action - controller.memory.mean("action", controller.action, RECENT)


@actor_term
def body_rate_trend(controller: "Controller", sensed: Sensed) -> Array:
    return sensed.body_rate - controller.memory.mean("rate", sensed.body_rate, RECENT)


@actor_term
def mean_body_rate(controller: "Controller", sensed: Sensed) -> Array:
    return controller.memory.mean("mean_rate", sensed.body_rate, LASTING)


@actor_term
def mean_gravity(controller: "Controller", sensed: Sensed) -> Array:
    return controller.memory.mean("gravity", sensed.gravity - controller.expected_gravity, LASTING)


@actor_term
def mean_joint_offsets(controller: "Controller", sensed: Sensed) -> Array:
    """Of the joints that the network corrects."""
    offsets = joint_offsets(controller, sensed)[:, controller.residual]
    return controller.memory.mean("offsets", offsets, LASTING)


@actor_term
def mean_joint_strain(controller: "Controller", sensed: Sensed) -> Array:
    """How far those joints are from their targets, which grows with the load on them."""
    strain = (controller.targets - sensed.joints)[:, controller.residual]
    return controller.memory.mean("strain", strain, LASTING)


@actor_term
def command_delay(controller: "Controller", sensed: Sensed) -> Array:
    """Whether the joints follow old commands more than new ones. It learns only while stepping.

    In `walk`, it is about 0 for a delay of 1.5 ticks, and 0.5 more for each further tick.
    """
    memory, speeds = controller.memory, sensed.joint_speeds[:, controller.residual]
    newest = controller.target_steps[:, controller.residual] / TICK
    older = memory.earlier("target_speeds", newest, DELAY_PROBE)
    sums = np.column_stack([(speeds * (older - newest)).sum(1), (speeds**2).sum(1)])
    means = memory.mean("delay", sums, DELAY_WEIGHT * controller.stepping[:, None])
    return np.asarray(means[:, :1] / (means[:, 1:] + DELAY_DOUBT))
