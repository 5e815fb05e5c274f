"""Commands that make up for the servos' sag and lag, by iterative learning control.

The motion is replayed on obstacles of many sizes, and what the joints fall short by is added to the
commands. Unlike repair's search, this cannot mend balance, but it is quick and favours no size.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from lbf_common.arrays import Array
from lbf_description.robot import VARIANTS, load_robot
from lbf_motion.resizing import sizing
from lbf_motion.staging import measure, stage
from lbf_sim.fleet import FastFleet, Member
from lbf_sim.physics import Variation
from lbf_skills.motion import Motion
from lbf_skills.skill import Skill

ROBOTS = 32
ROUNDS, GAIN = 2, 0.7  # more would only press harder on whatever blocks a limb
LAG_TICKS, SMOOTHING_TICKS = 3, 3
STIFFENING = 1.6  # of the fast model's servos, with which it best follows the bridge's physics
ASTRAY = 0.07  # m from its path, after which a robot no longer counts


def feed_forward(motion: Motion, skill: Skill, seed: int = 0) -> Motion:
    """New commands for the same states."""
    rng, variation = np.random.default_rng(seed), Variation(gain=STIFFENING, backlash=0.012)
    robots = [load_robot(VARIANTS[i % len(VARIANTS)]) for i in range(ROBOTS)]
    fleet = FastFleet([Member(robot, stage(skill, rng), variation) for robot in robots])
    changes: Array = np.zeros((len(motion), ROBOTS, motion.qpos.shape[1]))
    if skill.tied:
        sizes = sizing(skill)
        weights = sizes.weights(np.array([measure(skill, m.boxes) for m in fleet.members]))
        changes = weights @ sizes.each_tick(sizes.changes, len(motion))
    wanted, commands = motion.qpos[:, None] + changes, motion.commands
    later = np.minimum(np.arange(len(motion)) + LAG_TICKS, len(motion) - 1)
    for _ in range(ROUNDS):
        fleet.reset(np.arange(ROBOTS), motion.qpos[0])
        errors, on_path = np.zeros_like(commands), np.ones(ROBOTS, bool)
        for tick in range(1, len(motion)):
            fleet.step(commands[max(tick - 2, 0)] + changes[tick, :, 7:])  # a tick on its way
            error = wanted[tick] - fleet.qpos
            on_path &= np.abs(error[:, :3]).max(axis=1) < ASTRAY
            if not on_path.any():
                break
            errors[tick] = np.median(error[on_path, 7:], axis=0)
        commands = commands + GAIN * gaussian_filter1d(errors, SMOOTHING_TICKS, axis=0)[later]
    return replace(motion, commands=commands)
