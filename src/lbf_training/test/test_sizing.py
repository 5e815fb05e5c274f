"""Skills that are told about their obstacle."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_common.files import validate
from lbf_description.robot import GROUPS, load_robot
from lbf_motion.feedforward import feed_forward
from lbf_motion.ik import Solver
from lbf_motion.interpolation import interpolate
from lbf_motion.open_loop import play
from lbf_motion.staging import measure, ranges, stage
from lbf_sim.terrain import Ground
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.control import Controller, PolicySpec
from lbf_skills.policy_file import Policy
from lbf_skills.sensed import turn
from lbf_skills.sizing import Measurement
from lbf_skills.skill import Skill
from lbf_training.defaults import task_config
from lbf_training.learner import Learner
from lbf_training.starts import Handovers
from lbf_training.task import Task

ENTRY = {"edge": "near", "distance": [0.06, 0.1], "height": [0.1, 0.18], "length": [0.1, 0.14]}
TIES = {
    "height": {"hands.z": 1, "torso.z": 0.3, "torso.pitch_deg": -200},
    "length": {"hands.x": 0.5},
    "distance": {"hands.x": 1, "torso.x": 0.5},
}
LEAN = {
    "version": 1,
    "kind": "terrain",
    "start": "standing",
    "end": "standing",
    "entry": ENTRY | {"angle_deg": 8},
    "terrain": {"type": "platform", "height": 0.14, "length": 0.12},
    "keyframes": [
        {"time": 0, "pose": "standing"},
        {"time": 0.5, "joints": {"shoulder_pitch": -1, "wrist_pitch": 0.4}, "ties": TIES},
        {
            "time": 1.0,
            "torso": {"x": 0.02, "z": 0.25, "pitch_deg": 55},
            "feet": {},
            "hands": {"x": 0.14, "y": 0.1, "z": 0.14, "pitch_deg": 0},
        },
    ],
}


@pytest.fixture(scope="module")
def task():
    catalogue = load_catalogue()
    catalogue["lean"], catalogue.files["lean"] = validate(LEAN, Skill, "lean"), "lean"
    config = task_config(catalogue, "lean", {"observations.actor.obstacle": True})
    return Task(catalogue, "lean", config, interpolate(catalogue["lean"]))


def at_the_end(task, obstacle):
    robot = load_robot()
    controller = Controller(task.spec, robot.lower, robot.upper)
    controller.start(np.array([0]), robot.home, np.eye(3)[None], len(task.motion) - 1, obstacle)
    return controller


def test_the_reference_puts_the_hands_on_the_middle_of_any_box_in_range(task):
    solver, rng = Solver(), np.random.default_rng(0)
    for _ in range(10):
        height, length, distance, _ = box = rng.uniform(
            *np.transpose(ranges(task.catalogue["lean"]))
        )
        controller = at_the_end(task, box)
        x, _, z = controller.expected_gravity[0]
        attitude = Rotation.from_euler("y", np.arctan2(x, -z)).as_quat(scalar_first=True)
        limbs = solver.limbs(np.r_[0, 0, 0, attitude, controller.expected_joints[0]])
        reach = limbs["right_hand"].translation() - limbs["right_foot"].translation()
        reach[0] += task.motion.soles[0, 1, 0]
        assert reach[[0, 2]] == pytest.approx([distance + length / 2, height], abs=0.006)
        assert task.spec.end_pose(box)[0] == pytest.approx(0.02 + (distance - 0.08) / 2, abs=0.004)


def test_what_is_unknown_is_as_drawn_and_what_is_out_of_range_is_held_to_it(task):
    assert at_the_end(task, None).obstacle.tolist() == [[0] * 4]
    told = at_the_end(task, Measurement(height=9.0, length=-np.inf, distance=0.09)).obstacle
    assert told[0] == pytest.approx([0.04, -0.02, 0.01, 0])


def test_training_tells_each_robot_of_its_own_obstacle_with_perceptions_errors(task):
    env = task.environment(16, np.random.default_rng(0), left=Handovers(None))
    told = []
    for _ in range(30):
        env.reset(np.arange(env.size))
        told.append(env.observe()[0][:, -4] * 0.03 + 0.14)
    tops = np.array([2 * member.boxes[0].half_size[2] for member in env.fleet.members])
    inside = np.abs(tops - 0.14) < 0.025  # errors are cut off at the range's ends
    assert np.std((told - tops)[:, inside]) == pytest.approx(0.006, abs=0.001)
    env.controller.frame[:] = len(task.motion) - 1
    wanted = env.fleet.soles - env.tracking.errors().soles
    assert wanted[:, 2, 2] == pytest.approx(tops, abs=0.006)


def test_feedforward_makes_the_arms_keep_closer_to_the_motion(task):
    def arm_error(motion):
        qpos = play(motion, stage(task.catalogue["lean"]), 0.0).qpos
        return np.abs(qpos - motion.qpos)[:, 7:][:, GROUPS["arm"]].mean()

    fed = feed_forward(task.motion, task.catalogue["lean"])
    assert arm_error(fed) < 0.8 * arm_error(task.motion)


def test_each_shipped_policy_was_sized_for_all_that_its_entry_allows():
    catalogue = load_catalogue()
    for name in (name for name, skill in catalogue.items() if skill.tied):
        sized = np.array(Policy(catalogue.policy_path(name), load_robot()).spec.sizing.ranges)
        allowed = np.array(ranges(catalogue[name]))
        assert (allowed == allowed.clip(sized[:, :1], sized[:, 1:])).all(), name


def test_a_warm_start_takes_no_notice_of_an_added_term_at_first(task):
    teacher = Policy(SHIPPED / "get_up_prone.onnx", load_robot())  # with the default terms alone
    env = task.environment(2, np.random.default_rng(0), left=Handovers(None))
    learner = Learner(env, task.config.ppo)
    learner.warm_start(SHIPPED / "get_up_prone.onnx")
    observation = env.observe()[0]
    assert learner.act(observation) == pytest.approx(teacher(observation[:, :-4]), abs=1e-3)


@pytest.mark.parametrize("name", ["climb_wall", "climb_platform", "descend_platform", "get_down"])
def test_a_staged_obstacle_measures_within_the_entry_and_fills_it(name):
    skill, rng = load_catalogue()[name], np.random.default_rng(0)
    skill = skill.model_copy(
        update={"entry": skill.entry.model_copy(update={"length": (0.5, 0.7)})}
    )
    sizes = np.array([measure(skill, stage(skill, rng)) for _ in range(100)])
    low, high = np.transpose(ranges(skill))
    shares = (sizes - low) / (high - low)
    assert shares.min(axis=0) == pytest.approx([0.05] * 4, abs=0.05)
    assert shares.max(axis=0) == pytest.approx([0.95] * 4, abs=0.05)


@pytest.mark.parametrize(("name", "way"), [("climb_platform", 1), ("descend_platform", -1)])
def test_turned_by_the_angle_the_edge_is_at_the_distance(name, way):
    skill, rng = load_catalogue()[name], np.random.default_rng(1)
    for _ in range(10):
        height, _, distance, angle = measure(skill, boxes := stage(skill, rng))
        along = [
            [way * (distance + past), aside] for aside in (-0.2, 0.2) for past in (-1e-3, 1e-3)
        ]
        levels = Ground([boxes]).below(turn(np.array([along]), angle), np.ones(1))
        assert levels[0] == pytest.approx([0, way * height] * 2)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"entry": ENTRY | {"length": None}}, "give `entry.length` a range"),
        ({"entry": ENTRY | {"length": [0.1, 50]}}, "give `entry.length` a range of at most"),
        ({"terrain": None}, "`ties` are for a one-shot skill with a `terrain`"),
        ({"keyframes": [{"time": 0}, {"time": 1, "ties": {"height": {"hand.z": 1}}}]}, "hands"),
        ({"keyframes": [{"time": 0}, {"time": 1, "ties": {"height": {"joints.nee": 1}}}]}, "knee"),
    ],
)
def test_a_tie_that_cannot_work_is_named(change, problem):
    with pytest.raises(InputError, match=problem):
        validate(LEAN | change, Skill, "lean")


def test_a_policy_whose_sizes_do_not_add_up_is_refused(task):
    stored = task.spec.model_dump(mode="json")
    assert validate(stored, PolicySpec, "file") == task.spec
    stored["sizing"]["changes"].pop()
    with pytest.raises(InputError, match=r"changes: expected \(12, 3, 37\)"):
        validate(stored, PolicySpec, "file")
