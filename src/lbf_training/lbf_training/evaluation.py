"""Trials of one skill on the bridge's physics, with all randomisation on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_sim.referee import HEAD_FORCE, lying_height
from lbf_skills.sensed import turn
from lbf_training.rollout import Network, Rollout
from lbf_training.states import States
from lbf_training.terms.commands import CROSSING_SLACK, CrossingSampler
from lbf_training.terms.resets import END_HOLD_TICKS

GAIT_TICKS, STOP_TICKS = 300, 55  # of random commands, and then to come to rest
PAST_END = 0.05  # m beyond rough ground at which a gait is told to stop
PATIENCE = 1.5  # times as long as rough ground would take at cruising speed
SPEED_TOLERANCE = (0.05, 0.25)  # m/s and rad/s of mean error against the commands
ASTRAY, ASKEW = 0.15, 0.5  # m and rad from where a terrain skill should end
AT_REST = 0.1  # m/s
AT_LIMIT = 0.98


@dataclass(frozen=True)
class Trials:
    """One entry per trial."""

    success: Array
    speed_error: Array  # m/s, mean; for gaits
    turn_error: Array  # rad/s
    peak_force: Array  # N on the whole robot
    seconds_at_limit: Array  # of the servo that spends longest at its torque limit


def run_trials(rollout: Rollout, starts: States, network: Network | None) -> Trials:
    """A trial from each of `starts`. With no network, the motion is simply replayed.

    A success ends at rest in the skill's end pose and place, and never falls as the referee would
    count it: with a knock to its head, or with its torso down on the ground.
    """
    skill, fleet, size = rollout.skill, rollout.fleet, rollout.size
    rollout.start(np.arange(size), starts)
    errors, forces, at_limit = [], fleet.forces * 0, fleet.torques * 0
    lying, lowest = lying_height(rollout.controller.spec.skill), np.full(size, np.inf)
    upright = rollout.footing.torso_height > lying  # it may begin seated in a cart
    for _ in trial_ticks(rollout):
        observation = rollout.observe()
        rollout.step(network(observation) if network else 0 * rollout.controller.action)
        error = rollout.speed_error
        errors.append([np.hypot(*error[:, :2].T), np.abs(error[:, 2])])
        forces = np.maximum(forces, fleet.forces)
        lowest = np.minimum(lowest, rollout.footing.torso_height)
        at_limit += TICK * (np.abs(fleet.torques) > AT_LIMIT)

    speed_error, turn_error = np.mean(errors, axis=0)
    success = skill.known_poses.fit(skill.end, rollout.truth.gravity, rollout.truth.joints)
    success &= np.linalg.norm(fleet.qvel[:, :3], axis=1) < AT_REST
    if skill.kind != "recovery":
        success &= (forces[:, 1] <= HEAD_FORCE) & ~(upright & (lowest < lying))
    if skill.kind == "terrain" or isinstance(rollout.command_sampler, CrossingSampler):
        success &= _in_place(rollout)
    elif skill.gait:
        success &= (speed_error < SPEED_TOLERANCE[0]) & (turn_error < SPEED_TOLERANCE[1])
    return Trials(success, speed_error, turn_error, forces[:, 0], at_limit.max(axis=1))


def trial_ticks(rollout: Rollout) -> Iterator[int]:
    """One for each tick of a trial. A gait is told to stop after a time, or past its ground."""
    gait = rollout.skill.gait
    if not gait:
        yield from range(rollout.controller.length + END_HOLD_TICKS)
        return
    if isinstance(sampler := rollout.command_sampler, CrossingSampler):
        seconds = PATIENCE * (PAST_END - sampler.past_end.min()) / gait.cruise
        for tick in range(round(seconds / TICK)):
            if not (going := sampler.past_end < PAST_END).any():
                break
            sampler.hold(np.outer(going, [gait.cruise, 0, 0]), 1)
            yield tick
    else:
        yield from range(GAIT_TICKS)
    rollout.command_sampler.hold(0.0, STOP_TICKS)
    yield from range(STOP_TICKS)


def _in_place(rollout: Rollout) -> Array:
    """Whether each robot has got to where the skill was to take it."""
    sampler, controller, fleet = rollout.command_sampler, rollout.controller, rollout.fleet
    if isinstance(sampler, CrossingSampler):
        past_end, left = sampler.past_end, sampler.offset[:, 1]
        return np.asarray((past_end > 0) & (past_end < CROSSING_SLACK) & (np.abs(left) < ASTRAY))
    spec = controller.spec
    ends = np.array(
        [spec.end_pose(obstacle)[:2] for obstacle in rollout.obstacles.tolist() or [None]]
    )
    if spec.sizing:  # it is asked to cross square to the edge
        ends = turn(ends, rollout.obstacles[:, 3])
    astray = np.linalg.norm(fleet.qpos[:, :2] - spec.reference.positions[0][:2] - ends, axis=1)
    askew = np.abs(controller.heading_error(rollout.truth.attitude))
    return np.asarray((astray < ASTRAY) & (askew < ASKEW))
