"""Where episodes begin. Courses fail at the joins, so skills start where others really end."""

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_description.robot import JOINTS, load_robot
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import TOPPLED, PolicySpec
from lbf_skills.policy_file import Policy
from lbf_skills.poses import load_poses
from lbf_skills.sensed import angle_between, turn
from lbf_training.rollout import Rollout, States, random_fleet

JOINT_SCATTER = 0.03  # rad
TRAVEL_TICKS, STOP_TICKS = 60, 55  # how long a gait runs, and then has to come to rest
KNOCK_NEWTONS, KNOCK_TICKS, FALL_TICKS = (20.0, 45.0), 10, 90
FALLS_PER_START, FEWEST_FALLS = 3, 60  # since only some falls end in the pose that is wanted


def first_frame(spec: PolicySpec, count: int, rng: np.random.Generator) -> States:
    """At rest in the skill's own first pose, give or take."""
    reference = spec.reference
    row = np.r_[reference.positions[0], reference.quaternions[0], reference.joints[0]]
    qpos = np.tile(row, (count, 1))
    qpos[:, 2] += 0.003  # so that no scattered limb begins inside the floor
    qpos[:, 7:] += rng.uniform(-1, 1, (count, len(JOINTS))) * JOINT_SCATTER
    return States(qpos, np.zeros((count, 36)), qpos[:, 7:].copy())


def handovers(
    catalogue: Catalogue, name: str, spec: PolicySpec, count: int, rng: np.random.Generator
) -> States:
    """`count` states that trained skills leave in this one's start pose, by ending or by falling.

    While there are no such skills, its own first frame stands in.
    """
    poses, start = load_poses(), catalogue[name].start
    trained = [other for other in catalogue if catalogue.policy_path(other).exists()]
    before = [
        (other, False) for other in trained if other != name and catalogue[other].end == start
    ]
    if poses.by_name[start].fallen:
        before += [(other, True) for other in trained if catalogue[other].gait]
    first = Rotation.from_quat(spec.reference.quaternions[0], scalar_first=True).as_matrix()
    ends = []
    for other, knock in before:
        runs = -(-count // len(before))
        runs = max(FALLS_PER_START * runs, FEWEST_FALLS) if knock else runs
        rollout = _run(catalogue, other, runs, knock, rng)
        there = poses.fit(start, rollout.truth.gravity, rollout.truth.joints)
        ends.append(rollout.states(like=first).pick(there))
    if not sum(len(states.qpos) for states in ends):
        return first_frame(spec, count, rng)
    pool = States.join(ends)
    return pool.pick(np.resize(rng.permutation(len(pool.qpos)), count))


def _run(
    catalogue: Catalogue, name: str, count: int, knock: bool, rng: np.random.Generator
) -> Rollout:
    """Play a skill to its end. A gait ends by stopping, or by being knocked over."""
    skill, policy = catalogue[name], Policy(catalogue.policy_path(name), load_robot())
    rollout = Rollout(policy.spec, random_fleet(skill, count, rng, fine=False), rng)
    rollout.start(np.arange(count), first_frame(policy.spec, count, rng))
    for _ in range(TRAVEL_TICKS if skill.gait else rollout.controller.length):
        rollout.step(policy(rollout.observe()))
    if knock:
        _knock_over(rollout, policy, rng)
    elif skill.gait:
        rollout.driver.hold(0.0, STOP_TICKS)
        for _ in range(STOP_TICKS):
            rollout.step(policy(rollout.observe()))
    return rollout


def _knock_over(rollout: Rollout, policy: Policy, rng: np.random.Generator) -> None:
    """As on the robot, a toppled gait holds its last targets."""
    fleet, controller = rollout.fleet, rollout.controller
    force = np.outer(rng.uniform(*KNOCK_NEWTONS, fleet.size), [1, 0, 0])
    force, down = turn(force, rng.uniform(0, 2 * np.pi, fleet.size)), np.zeros(fleet.size, bool)
    for tick in range(FALL_TICKS):
        down |= angle_between(rollout.truth.gravity, controller.expected_gravity) > TOPPLED
        held = controller.targets
        controller.act(policy(rollout.observe()))[down] = held[down]
        fleet.push[:] = force * (tick < KNOCK_TICKS)
        fleet.step(controller.targets)
        rollout.truth = fleet.truth()
