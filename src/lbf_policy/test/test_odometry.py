"""Odometry for a robot that is carried along as if its feet slipped, which only cameras can see."""

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header

from lbf_common.timeline import Timeline
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import TICK, load_robot
from lbf_interfaces.msg import CameraMotion, PlannerState
from lbf_policy.odometry import MAX_STEP, Odometry, Sighting
from lbf_policy.sightings import Sightings

ROBOT = load_robot()
CAMERA = camera_in_torso(*ROBOT.home[:2])[1]
SPEED = 0.14  # m/s


def carried(ground, metres, lean_deg=0.0, turn=0.0, error=0.0005):
    """Along x, over `ground(x)`. Returns the odometry, and its error at each tick."""
    odometry, rows = Odometry(ROBOT), []
    attitude = Rotation.from_euler("y", lean_deg, degrees=True).as_matrix()
    along = np.minimum(np.arange(0, metres + 0.3, SPEED * TICK), metres)
    path = np.array([[x, 0, ground(x)] for x in along])
    for tick, place in enumerate(path):
        before = odometry.position.copy()
        odometry.update(ROBOT.home, attitude)
        assert not tick or np.linalg.norm(odometry.position - before) <= MAX_STEP + 1e-9
        if tick >= 10 and tick % 5 == 0:
            moved = (path[tick - 5] - path[tick - 10]) @ CAMERA
            rotation = Rotation.from_euler("y", turn).as_matrix()
            odometry.correct(Sighting((0.2, 0.1), rotation, moved, error**2 * np.eye(3)))
        rows.append(odometry.position - place - [0, 0, odometry.height])
    return odometry, np.array(rows)


def test_the_cameras_supply_what_the_legs_miss_in_small_steps():
    _, errors = carried(lambda x: 0, 1.0)
    assert np.abs(errors[-1]).max() < 0.01


@pytest.mark.parametrize("change", [{"turn": 0.3}, {"error": 0.2}])
def test_a_motion_that_the_imu_denies_or_that_is_unsure_counts_for_little(change):
    odometry, _ = carried(lambda x: 0, 0.5, **change)
    assert abs(odometry.position[0]) < 0.01


@pytest.mark.parametrize("lean_deg", [-3, 0, 3])
@pytest.mark.parametrize(
    "ground",
    [
        lambda x: 0,
        lambda x: np.clip(x - 1, 0, 0.03),
        lambda x: np.interp(x, [1.6, 2.4], [0, 0.084]),
        lambda x: np.interp(x, [1, 1.2, 1.8, 2], [0, 0.12, 0.12, 0]),
    ],
    ids=["floor", "low step", "ramp of 6 degrees", "platform"],
)
def test_height_follows_the_ground_and_not_a_leaning_imu(ground, lean_deg):
    _, errors = carried(ground, 3.0, lean_deg)
    assert abs(errors[-1, 2]) < 0.012


def test_doubt_grows_with_the_path():
    short, long = (carried(lambda x: 0, metres)[0].pose_variances()[0] for metres in (0.3, 2))
    assert 0 < short < long < 0.05**2


def test_in_lockstep_a_motion_is_taken_at_one_tick_whenever_it_arrives():
    def motion(second):
        return CameraMotion(header=Header(stamp=Time(sec=second)), found=True)

    def plan(tick, frame):
        return PlannerState(header=Header(stamp=Time(sec=tick)), frame=Time(sec=frame))

    sightings, timeline = Sightings(lockstep=True), Timeline()
    sightings.hear_planner(plan(3, 1))
    assert not sightings.behind  # this source may send none
    sightings.hear(motion(1))
    sightings.hear(motion(2))
    sightings.hear_planner(plan(3, 2))  # the answer to a frame, which races the next tick
    assert len(list(sightings.take(timeline))) == 1
    sightings.hear_planner(plan(4, 3))
    assert sightings.behind
    sightings.hear(motion(3))
    assert not sightings.behind
    assert len(list(sightings.take(timeline))) == 2
