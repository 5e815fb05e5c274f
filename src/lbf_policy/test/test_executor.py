import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_description.robot import load_robot
from lbf_policy.executor import Executor, Goal
from lbf_policy.odometry import Odometry
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import MAX_JOINT_STEP
from lbf_skills.sensed import Sensed, heading, turn

pytest.importorskip("mujoco")
from lbf_sim.plant import Plant
from lbf_sim.terrain import CHAIR_LEG, Dimensions, Obstacle

ROBOT = load_robot()


class Rig:
    """The executor on the bridge's physics, with a tick of delay."""

    def __init__(self, seed=0, boxes=()):
        self.plant = Plant(ROBOT, boxes, np.random.default_rng(seed))
        self.executor, self.odometry = Executor(ROBOT, load_catalogue()), Odometry(ROBOT)
        self.targets, self.largest_step = None, 0.0

    def run(self, seconds, velocity=(0, 0, 0), push=None):
        """Returns the mean velocity: forward, sideways, turn."""
        moved = np.zeros(3)
        for _ in range(round(seconds * 50)):
            sensed, before, facing = (
                self.plant.sense(),
                self.plant.qpos,
                heading(self.plant.attitude),
            )
            self.odometry.update(sensed.joints[0], sensed.attitude[0])
            previous, self.targets = (
                self.targets,
                self.executor.tick(sensed, np.array(velocity), None),
            )
            previous = self.targets if previous is None else previous
            self.largest_step = max(self.largest_step, np.abs(self.targets - previous).max())
            self.plant.step(previous, push)
            moved[:2] += turn((self.plant.qpos - before)[:2], -facing)
            moved[2] += np.sin(heading(self.plant.attitude) - facing)
        return moved / seconds

    def do(self, skill, velocity=(0, 0, 0)):
        self.executor.request(goal := Goal(skill))
        while goal.success is None:
            self.run(0.02, velocity)
        return goal


@pytest.mark.parametrize(
    ("before", "commands"),
    [
        ([], [(0.24, 0, 0), (0, 0, 0.8), (-0.08, 0, 0), (0, 0.06, 0)]),
        (["get_down"], [(0.18, 0, 0), (0.12, 0, -0.4), (-0.08, 0, 0)]),
    ],
    ids=["walk", "crawl"],
)
def test_a_gait_follows_cmd_vel_and_then_stands_still(before, commands):
    rig = Rig()
    for skill in before:
        assert rig.do(skill).success
    for command in commands:
        rig.run(1.0, command)
        assert (np.abs(rig.run(2.5, command) - command) < (0.04, 0.035, 0.2)).all(), command
    rig.run(1.2)
    assert rig.executor.still
    assert np.abs(rig.run(12.0)).max() < 0.01  # long enough to tell creep from sway in the backlash


def test_a_goal_brings_the_gait_to_rest_and_blends_into_the_next_skill():
    rig = Rig(seed=1)
    rig.run(2.0, (0.24, 0, 0))
    assert rig.do("get_down", velocity=(0.24, 0, 0)).success
    assert rig.do("get_up").success
    assert rig.executor.pose == "standing"
    assert rig.largest_step <= MAX_JOINT_STEP + 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_a_walk_goes_on_through_300_ms_of_its_own_forecast(seed):
    rig = Rig(seed)
    rig.run(1.6 + 0.06 * seed, (0.24, 0, 0))
    for targets in rig.executor.forecast()[:15]:
        rig.plant.step(rig.targets)
        rig.targets = targets
    rig.executor.skip(15)
    assert rig.run(1.5, (0.24, 0, 0))[0] > 0.18
    assert rig.executor.skill == "walk" and rig.largest_step <= MAX_JOINT_STEP + 1e-9


def test_odometry_keeps_up_with_a_walk():
    rig = Rig(seed=2)
    rig.run(6.0, (0.2, 0, 0.1))
    truth = rig.plant.qpos[:3]
    assert np.linalg.norm(rig.odometry.position - truth) < 0.15 * np.linalg.norm(truth[:2])


def test_goals_that_cannot_be_met_are_refused_with_the_reason():
    rig = Rig()
    assert "starts from crawling; the robot is standing" in rig.do("get_up").message
    assert "did you mean 'walk'" in rig.do("wlak").message
    rig.executor.request(first := Goal("get_down"))
    rig.run(0.5)
    assert "get_down has not finished" in rig.do("walk").message
    rig.run(2.5)
    assert first.success


@pytest.mark.parametrize("velocity", [(0.2, 0, 0), (0, 0, 0)], ids=["walking", "with no skill"])
def test_a_fall_is_braced_for_and_then_the_joints_stop_moving(velocity):
    rig = Rig()
    rig.run(0.6, velocity)
    rig.run(0.3, velocity, push=np.array([20.0, 0, 0]))
    assert rig.executor.bracing and (rig.executor.pose, rig.executor.still) == ("", False)
    assert rig.do("get_up_prone").message == "the robot is falling"
    forecast = rig.executor.forecast()
    rig.executor.skip(1)
    rig.targets = forecast[0]
    rig.run(0.02)
    assert (rig.targets == forecast[1]).all()
    rig.run(2.4, velocity)
    assert rig.executor.pose == "prone" and rig.largest_step <= MAX_JOINT_STEP + 1e-9
    held = rig.targets.copy()
    rig.run(0.5, (0.2, 0, 0))
    assert rig.executor.skill == ""
    assert rig.executor.tilt_error > 1
    assert (rig.targets == held).all()


@pytest.mark.parametrize(("rate", "limp", "braces"), [(2, 0, True), (0.5, 0, False), (2, 1, False)])
def test_it_does_not_brace_when_tilted_slowly_by_hand_nor_with_its_torque_off(rate, limp, braces):
    executor, home, braced = Executor(ROBOT, load_catalogue()), ROBOT.home[None], False
    for tick in range(-10, round(50 * 1.2 / rate)):
        turning = np.array([[0, rate * (tick > 0), 0]])
        attitude = Rotation.from_rotvec(turning * tick / 50).as_matrix()
        if limp:
            executor.let_go()
        targets = executor.tick(Sensed(home, 0 * home, attitude, turning), np.zeros(3), None)
        braced |= (targets != home).any()
    assert braced == braces


def test_the_low_crawl_passes_under_24_cm_and_between_legs_36_cm_apart():
    table = Obstacle("chair", 0.4, 0, 0, 0.24, dimensions=Dimensions(0.3, 0.36 + 2 * CHAIR_LEG))
    rig = Rig(boxes=table.boxes())
    assert rig.do("get_down").success and rig.do("get_low").success
    for _ in range(500):
        x, left = rig.plant.qpos[:2]
        if x > 0.95:
            break
        rig.run(0.02, (0.12, -left, -2 * heading(rig.plant.attitude) - 4 * left))
        assert rig.plant.touches is None
    assert x > 0.95 and rig.executor.skill == "low_crawl"
    assert rig.do("rise_to_crawl").success
