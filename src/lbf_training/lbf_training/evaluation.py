"""Trials of one skill on the bridge's physics, with all randomisation on."""

from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_sim.referee import HEAD_FORCE
from lbf_skills.catalogue import Skill
from lbf_skills.control import PolicySpec
from lbf_skills.poses import load_poses
from lbf_training.environment import END_HOLD_TICKS
from lbf_training.rollout import Network, Rollout, States, random_fleet
from lbf_training.starts import STOP_TICKS

GAIT_TICKS = 300  # of random commands, before it is told to stop
SPEED_TOLERANCE = (0.05, 0.25)  # m/s and rad/s of mean error against the commands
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


def run_trials(
    skill: Skill, spec: PolicySpec, network: Network | None, starts: States, seed: int
) -> Trials:
    """A trial from each of `starts`. With no network, the motion is simply replayed.

    A success ends at rest in the skill's end pose, and never knocks its head. A gait must also
    have followed its commands.
    """
    rng, size = np.random.default_rng(seed), len(starts.qpos)
    rollout = Rollout(spec, random_fleet(skill, size, rng, fine=True), rng)
    rollout.start(np.arange(size), starts)
    fleet = rollout.fleet
    ticks = GAIT_TICKS + STOP_TICKS if skill.gait else rollout.controller.length + END_HOLD_TICKS
    errors, forces, at_limit = np.zeros((size, 2)), fleet.forces * 0, fleet.torques * 0
    for tick in range(ticks):
        if skill.gait and tick == GAIT_TICKS:
            rollout.driver.hold(0.0, STOP_TICKS)
        observation = rollout.observe()
        rollout.step(network(observation) if network else 0 * rollout.controller.action)
        error = rollout.speed_error
        errors += np.column_stack([np.hypot(*error[:, :2].T), np.abs(error[:, 2])]) / ticks
        forces = np.maximum(forces, fleet.forces)
        at_limit += TICK * (np.abs(fleet.torques) > AT_LIMIT)

    success = load_poses().fit(skill.end, rollout.truth.gravity, rollout.truth.joints)
    success &= np.linalg.norm(fleet.qvel[:, :3], axis=1) < AT_REST
    if skill.kind != "recovery":
        success &= forces[:, 1] <= HEAD_FORCE
    if skill.gait:
        success &= (errors < SPEED_TOLERANCE).all(axis=1)
    return Trials(success, errors[:, 0], errors[:, 1], forces[:, 0], at_limit.max(axis=1))
