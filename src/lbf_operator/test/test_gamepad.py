"""Which skill X and A ask for, and which gait's speeds the sticks have."""

import pytest
import rclpy
from sensor_msgs.msg import Joy

from lbf_interfaces.msg import PlannerState, PolicyState
from lbf_operator.gamepad import GamepadNode
from lbf_skills.catalogue import load_catalogue

A, X, DEAD_MAN = 0, 2, 9


@pytest.fixture(scope="module")
def node():
    context = rclpy.Context()
    rclpy.init(context=context)
    yield GamepadNode(context=context)
    context.try_shutdown()


@pytest.fixture
def press(node, monkeypatch):
    skills, twists = [], []
    monkeypatch.setattr(node._skills, "send_goal_async", lambda goal: skills.append(goal.skill))
    monkeypatch.setattr(node._cmd_vel, "publish", twists.append)

    def press(button, pose, skill="", **plan):
        node._on_policy(PolicyState(pose=pose, skill=skill))
        node._on_plan(PlannerState(**plan))
        for down in ({DEAD_MAN}, {DEAD_MAN, button}):
            node._on_joy(Joy(axes=[0.0, 1.0, 0.0], buttons=[int(i in down) for i in range(15)]))
        return skills, twists[-1].linear.x

    return press


@pytest.mark.parametrize(
    ("pose", "skill", "change", "gait"),
    [
        ("standing", "get_up", "get_down", "walk"),
        ("crawling", "get_down", "get_up", "crawl"),
        ("crawling", "climb_stairs", "get_up", "climb_stairs"),
        ("low_crawling", "get_low", "rise_to_crawl", "low_crawl"),
    ],
)
def test_x_leads_up_from_all_fours_and_the_sticks_drive_its_gait(press, pose, skill, change, gait):
    fastest = load_catalogue()[gait].gait.speeds.bounds[1][0]
    assert press(X, pose, skill) == ([change], fastest)


@pytest.mark.parametrize("pose", ["prone", "supine", "left_side", "right_side"])
def test_a_few_presses_of_x_stand_a_fallen_robot_up(press, pose):
    catalogue = load_catalogue()
    for _ in range(4):
        if pose != "standing":
            pose = catalogue[press(X, pose)[0][-1]].end
    assert pose == "standing"


@pytest.mark.parametrize("proposal", ["get_low", "climb_stairs"])
def test_a_runs_the_proposal_once_the_robot_is_in_place(press, proposal):
    assert press(A, "crawling", "crawl", proposal=proposal)[0] == []
    assert press(A, "crawling", "crawl", proposal=proposal, in_place=True)[0] == [proposal]
