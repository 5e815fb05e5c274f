"""The ways down, on the bridge's physics."""

import numpy as np
import pytest

from lbf_description.robot import VARIANTS, load_robot
from lbf_driver.driver import FADE_TICKS
from lbf_driver.lowering import Lowering, Posture
from lbf_sim.plant import Plant
from lbf_sim.terrain import Box
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import load_policy

TABLE_TOP = Box((0, 0, 0.25), (0.5, 0.5, 0.01))  # 24 cm of clearance


@pytest.mark.parametrize("seed", range(2))
def test_from_the_low_crawl_it_sinks_onto_its_chest_before_it_goes_soft(seed):
    robot = load_robot(VARIANTS[seed % 2])
    plant = Plant(robot, [TABLE_TOP], np.random.default_rng(seed))
    low = load_policy(load_catalogue(), "low_crawl", robot).spec.reference
    goal = np.array(low.joints[0])
    plant.place(0, 0, 0, np.r_[low.positions[0], low.quaternions[0], goal])
    for _ in range(15):
        plant.step(goal)
    sensed, heights, head = plant.sense(), [plant.qpos[2]], 0.0
    way = list(Lowering(robot).targets(goal, sensed.joints[0], sensed.gravity[0], [], Posture()))
    for targets in way:
        plant.step(targets)
        assert plant.touches is None
        head = max(head, plant.head_force)
    heights.append(plant.qpos[2])
    for tick in range(FADE_TICKS + 50):
        plant.power(np.full(30, max(0, 1 - tick / FADE_TICKS) ** 3), np.ones(30))
        plant.step(way[-1])
        head = max(head, plant.head_force)
    lowered, sagged = -np.diff([*heights, plant.qpos[2]])
    assert lowered > 0.015 and sagged < lowered and head < 5
