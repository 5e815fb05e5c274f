"""Trials on ToddlerBot's own model, whose gears and linkages no policy was trained on."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.fleet import FineFleet
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import PolicySpec
from lbf_skills.policy_file import load_policy
from lbf_training.config import RolloutConfig
from lbf_training.defaults import plain_config
from lbf_training.evaluation import run_trials
from lbf_training.rollout import Rollout, random_members
from lbf_training.starts import SetUp
from lbf_training.states import States

LEAD_INS = 2  # robots that get into the start pose for the others


def set_up_makers(
    catalogue: Catalogue,
    spec: PolicySpec,
    size: int,
    rng: np.random.Generator,
    config: RolloutConfig,
    model: Path,
) -> SetUp:
    """As `set_up`, on a 2xc's file. Our states do not fit it, so it gets into the pose itself."""
    skill, robot = catalogue[spec.skill], load_robot()
    members = [m._replace(robot=robot) for m in random_members(skill, size, rng, True, config)]
    level = FineFleet([member._replace(boxes=()) for member in members[:LEAD_INS]], model)
    home = States(level.models[0].key("home").qpos[None], 0 * level.qvel[:1], robot.home[None])
    states = home.pick(np.zeros(level.size, int))
    first = Rotation.from_quat(spec.reference.quaternions[0], scalar_first=True).as_matrix()
    for name in _way_to(catalogue, skill.start):
        policy = load_policy(catalogue, name, robot)
        rollout = Rollout(catalogue[name], policy.spec, level, rng, plain_config(catalogue[name]))
        run_trials(rollout, states, policy)
        states = rollout.states(like=first)
    rollout = Rollout(skill, spec, FineFleet(members, model), rng, config)
    return SetUp(rollout, states.pick(np.arange(size) % level.size))


def _way_to(catalogue: Catalogue, pose: str) -> list[str]:
    """Transitions from standing."""
    ways: dict[str, list[str]] = {"standing": []}
    for _ in catalogue:
        for name, skill in catalogue.items():
            if skill.kind == "transition" and skill.start in ways:
                ways.setdefault(skill.end, [*ways[skill.start], name])
    if pose not in ways:
        raise InputError(f"--robot-model: no transition leads from standing to {pose}")
    return ways[pose]
