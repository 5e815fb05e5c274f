"""Bracing, and the choice among recovery skills."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_description.robot import VARIANTS, load_robot, mirror_joints
from lbf_skills.bracing import LOST, Bracing, fall_direction
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import MAX_JOINT_STEP
from lbf_skills.poses import attitude_of
from lbf_skills.recovery import CELL, Recoveries
from lbf_skills.sensed import turn

DOWN = np.array([0.0, 0.0, -1.0])
FLOOR = np.mgrid[-0.8:0.8:CELL, -0.8:0.8:CELL].reshape(2, -1).T
X, Y = FLOOR.T  # a supine robot's feet are towards +x, and any other's head


@pytest.mark.parametrize("direction", np.linspace(-3, 3, 7))
def test_a_fall_is_found_in_its_direction_but_not_on_the_way_back_up(direction):
    axis = turn(np.array([0, 1.0, 0]), direction)
    gravity = Rotation.from_rotvec(0.35 * axis).inv().apply(DOWN)
    assert fall_direction(gravity, 1.5 * axis, DOWN, LOST) == pytest.approx(direction, abs=1e-9)
    assert fall_direction(gravity, -1.5 * axis, DOWN, LOST) is None
    assert fall_direction(gravity, 1.5 * axis, np.array([1.0, 0, 0]), LOST) is None  # on all fours


def test_a_jolt_that_has_hardly_tilted_the_robot_is_no_fall():
    axis = np.array([0, 1.0, 0])
    gravity = Rotation.from_rotvec(0.15 * axis).inv().apply(DOWN)
    assert fall_direction(gravity, 3 * axis, DOWN, LOST) is None


def braced(robot, targets, direction, gravity):
    bracing, rows = Bracing(robot, targets, direction), [targets]
    while (row := bracing.tick(np.array(gravity))) is not None:
        rows.append(row)
    return np.array(rows)


@pytest.mark.parametrize("seed", range(10))
def test_bracing_is_bounded_in_range_and_step_and_is_the_same_to_either_side(seed):
    rng, robot = np.random.default_rng(seed), load_robot(VARIANTS[seed % 2])
    targets, direction = rng.uniform(robot.lower, robot.upper), rng.uniform(0, np.pi)
    gravity = [(-1) ** (seed // 2), 0, 0]
    rows = braced(robot, targets, direction, gravity)
    assert (rows >= robot.lower - 1e-9).all() and (rows <= robot.upper + 1e-9).all()
    assert np.abs(np.diff(rows, axis=0)).max() <= MAX_JOINT_STEP + 1e-9
    mirrored = braced(robot, mirror_joints(targets), -direction, gravity)
    assert mirrored == pytest.approx(mirror_joints(rows))


def test_a_robot_that_stays_propped_up_folds_its_legs_a_few_times_and_then_keeps_still():
    robot = load_robot()
    lying, propped = (braced(robot, robot.home, 0, g) for g in ([1, 0, 0], [0.5, 0, -0.87]))
    assert 2 * len(lying) < len(propped) < 500


@pytest.fixture(scope="module")
def choose():
    catalogue = load_catalogue()
    recoveries = Recoveries(catalogue, load_robot())

    def choose(pose, where, headroom=0.0, tried=(), yaw=0.0):
        about, places = catalogue.poses.by_name[pose], FLOOR[where]
        attitude = attitude_of(np.degrees(yaw), about.pitch_deg, about.roll_deg).as_matrix()
        cells = np.c_[turn(places, yaw), np.full(len(places), headroom)]
        return recoveries.choose(pose, attitude, cells, tried)

    return choose


@pytest.mark.parametrize("yaw", [0.0, 2.2])
@pytest.mark.parametrize(
    ("pose", "where", "headroom", "skill"),
    [
        ("prone", X > 9, 0, "get_up_prone"),
        ("prone", X < 9, 0.35, "get_up_prone"),
        ("prone", X < 9, 0.24, "prone_to_low_crawl"),
        ("supine", X > 9, 0, "get_up_supine"),
        ("supine", Y < -0.25, 0, "get_up_supine_leftwards"),
        ("supine", Y > 0.25, 0, "get_up_supine"),
        ("supine", X < 0.1, 0.24, "shuffle_feet_first"),
        ("supine", X > -0.1, 0.24, "shuffle_head_first"),
        ("left_side", Y < -0.17, 0, "roll_from_left"),
        ("left_side", Y > 0.14, 0, "roll_from_left_to_prone"),
        ("right_side", Y < -0.14, 0, "roll_from_right_to_prone"),
        ("seated", X > 9, 0, None),
    ],
)
def test_the_skill_is_chosen_that_has_room(choose, pose, where, headroom, skill, yaw):
    assert choose(pose, where, headroom, yaw=yaw) == skill


def test_what_has_failed_is_not_repeated_until_the_robot_has_moved(choose):
    tried = []
    for _ in range(4):
        tried.append(choose("supine", X > 9, tried=tried))
    assert [name.partition("_")[0] for name in tried] == ["get", "get", "shuffle", "get"]
    assert tried[0] == tried[3] != tried[1]
