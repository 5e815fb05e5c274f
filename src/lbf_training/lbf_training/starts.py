"""Where episodes begin. Courses fail at the joins, so skills start where others really end."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, load_robot
from lbf_sim.fleet import Fleet
from lbf_sim.physics import FINE_STEP
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import STILL_RATE, TOPPLED, PolicySpec
from lbf_skills.policy_file import Policy
from lbf_skills.sensed import angle_between, turn
from lbf_training.config import Randomisation, RolloutConfig
from lbf_training.defaults import plain_config, trial_config
from lbf_training.evaluation import STOP_TICKS, run_trials
from lbf_training.rollout import Rollout, random_fleet
from lbf_training.states import States

JOINT_SCATTER = 0.03  # rad
SETTLE_TICKS = 15
TRAVEL_TICKS = 60  # that a gait runs before it stops
MOST_RUNS = 128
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


class SetUp(NamedTuple):
    rollout: Rollout
    starts: States  # one for each robot


class Handovers(NamedTuple):
    """What the skills before this one leave."""

    states: States | None  # None while there are no such skills


def handovers(
    catalogue: Catalogue,
    name: str,
    spec: PolicySpec,
    count: int,
    rng: np.random.Generator,
    under: Randomisation | None = None,
) -> Handovers:
    """`under` is what those skills meet; by default, the usual."""
    return Handovers(_on_the_floor(catalogue, name, spec, count, rng, under or Randomisation()))


def set_up(
    catalogue: Catalogue,
    name: str,
    spec: PolicySpec,
    size: int,
    rng: np.random.Generator,
    fine: bool,
    threads: int = 1,
    config: RolloutConfig | None = None,
    left: Handovers | None = None,
    step: float = FINE_STEP,
) -> SetUp:
    """Random robots beside the skill's obstacle, in states that the skills before it leave."""
    skill = catalogue[name]
    config = config or trial_config(skill)
    starts = (left or handovers(catalogue, name, spec, size, rng)).states
    fleet = random_fleet(skill, size, rng, fine, threads, config, step)
    rollout = Rollout(skill, spec, fleet, rng, config)
    return SetUp(rollout, starts or _settled(fleet, first_frame(spec, size, rng)))


def _settled(fleet: Fleet, states: States) -> States:
    """Put down and let go, so that the bump of that is not counted against the skill."""
    fleet.reset(np.arange(fleet.size), states.qpos)
    for _ in range(SETTLE_TICKS):
        fleet.step(states.targets)
    return States(fleet.qpos.copy(), fleet.qvel.copy(), states.targets)


def from_rest(
    catalogue: Catalogue,
    spec: PolicySpec,
    size: int,
    rng: np.random.Generator,
    config: RolloutConfig | None = None,
) -> SetUp:
    """As `set_up`, on the training physics, but in the skill's own first pose."""
    skill = catalogue[spec.skill]
    fleet = random_fleet(skill, size, rng, fine=False, config=config)
    return SetUp(Rollout(skill, spec, fleet, rng, config), first_frame(spec, size, rng))


def _leading_to(catalogue: Catalogue, name: str) -> list[str]:
    """The planner drives a gait up to an `entry`; only a chain gets there any other way."""
    skill = catalogue[name]
    return [
        other
        for other, earlier in catalogue.items()
        if other != name
        and earlier.end == skill.start
        and (skill.gait or not skill.entry or earlier.kind == "gait" or earlier.then == name)
    ]


def _on_the_floor(
    catalogue: Catalogue,
    name: str,
    spec: PolicySpec,
    count: int,
    rng: np.random.Generator,
    under: Randomisation,
) -> States | None:
    """`count` states that trained skills leave in this one's start pose, by ending or falling."""
    start = catalogue[name].start
    before = [(other, False) for other in _leading_to(catalogue, name)]
    if catalogue.poses.by_name[start].fallen:
        before += [(other, True) for other in catalogue if catalogue[other].kind == "gait"]
    before = [(other, knock) for other, knock in before if catalogue.policy_path(other).exists()]
    first = Rotation.from_quat(spec.reference.quaternions[0], scalar_first=True).as_matrix()
    ends = []
    for other, knock in before:
        runs = -(-min(count, MOST_RUNS) // len(before))
        runs = max(FALLS_PER_START * runs, FEWEST_FALLS) if knock else runs
        rollout, passed = _run(catalogue, other, runs, knock, rng, under)
        there = catalogue.poses.fit(start, rollout.truth.gravity, rollout.truth.joints)
        passed &= np.linalg.norm(rollout.truth.body_rate, axis=1) < STILL_RATE
        ends.append(rollout.states(like=first).pick(there & passed))
    if not sum(len(states.qpos) for states in ends):
        return None
    pool = States.join(ends)
    return pool.pick(np.resize(rng.permutation(len(pool.qpos)), count))


def _run(
    catalogue: Catalogue,
    name: str,
    count: int,
    knock: bool,
    rng: np.random.Generator,
    under: Randomisation,
) -> tuple[Rollout, Array]:
    """Play a skill until it ends, or knock it over. Returns also where that went as meant."""
    skill, policy = catalogue[name], Policy(catalogue.policy_path(name), load_robot())
    config = plain_config(skill).model_copy(update={"randomisation": under})
    rollout, starts = from_rest(catalogue, policy.spec, count, rng, config)
    if skill.kind != "gait":
        return rollout, run_trials(rollout, starts, policy).success
    rollout.start(np.arange(count), starts)
    for tick in range(TRAVEL_TICKS + (0 if knock else STOP_TICKS)):
        if tick == TRAVEL_TICKS:
            rollout.command_sampler.hold(0.0, STOP_TICKS)
        rollout.step(policy(rollout.observe()))
    if knock:
        _knock_over(rollout, policy, rng)
    return rollout, np.ones(count, bool)


def _knock_over(rollout: Rollout, policy: Policy, rng: np.random.Generator) -> None:
    """A toppled gait holds its last targets, which leaves more varied starts than bracing does."""
    fleet, controller = rollout.fleet, rollout.controller
    force = np.outer(rng.uniform(*KNOCK_NEWTONS, fleet.size), [1, 0, 0])
    force, down = turn(force, rng.uniform(0, 2 * np.pi, fleet.size)), np.zeros(fleet.size, bool)
    for tick in range(FALL_TICKS):
        down |= angle_between(rollout.truth.gravity, controller.expected_gravity) > TOPPLED
        held = controller.targets
        controller.act(policy(rollout.observe()))[down] = held[down]
        fleet.push[:] = force if tick < KNOCK_TICKS else 0.0
        fleet.step(controller.targets)
        rollout.look()
