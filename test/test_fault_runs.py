"""Faults in whole runs: the real driver and every node, on physics."""

from contextlib import contextmanager

import pytest
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient

from lbf_cli.main import main
from lbf_common.node import RELIABLE
from lbf_eval.fault_trials import lasting_trial
from lbf_eval.simulation import open_simulation, simulate
from lbf_interfaces.action import ExecuteSkill

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unchecked")]
CHEAP = {"quiet": True, "depth_rate": 4.0}


def test_every_passing_fault_is_ridden_through_walking_and_on_the_wall():
    walking = "policy_late@1.4+0.1,imu_frozen@1.9+0.14,servo_silent:neck_yaw_drive@2.3+0.06"
    others = "clock_back@2.6+2,dead_man@3+0.5,camera_frozen@0.5+0.5"
    climbing = "policy_late@8+0.3,imu_frozen@10+0.3,servo_silent@12+0.3,dead_man@13+5"
    faults = f"{walking},{others},{climbing}"
    report = simulate({"course": "wall", "fault": faults, **CHEAP}, through_driver=True)
    assert report["finished"] and not report["falls"]
    [climb] = [skill for skill in report["skills"] if skill["name"] == "climb_wall"]
    assert climb["start"] < 8 and climb["end"] > 13


@pytest.mark.parametrize(
    "job",
    [
        {"situation": "before_wall", "kind": "ctrl_c"},
        {"situation": "wall", "kind": "ctrl_c"},
        {"situation": "standing", "kind": "servo_silent", "servo": 7},
        {"situation": "walking", "kind": "policy_late", "seed": 7001},  # it keeps its feet
        {"situation": "walking", "kind": "policy_late"},  # it topples, and the driver braces
        {"situation": "crawling", "kind": "imu_frozen"},
    ],
    ids=lambda job: job["situation"],
)
def test_a_lasting_fault_ends_low_with_the_head_unhurt(job):
    result = lasting_trial({"seed": 1, **job})
    assert result["mode"] == "limp" and result["torso_height"] < 0.13
    assert result["head_newtons"] <= 15


def test_frozen_cameras_halt_it_before_the_drop():
    report = simulate({"course": "drop", "fault": "camera_frozen@0.3+99", **CHEAP}, True)
    assert "halted" in report["ending"] and not report["falls"]


class Person:
    def __init__(self, graph):
        self.graph, self.bridge = graph, graph.nodes["bridge"]
        self.world = self.bridge.world
        self.cmd_vel = self.bridge.create_publisher(Twist, "cmd_vel", RELIABLE)
        self.skills = ActionClient(self.bridge, ExecuteSkill, "execute_skill")

    def until(self, done):
        while not done():
            tick = self.world.tick
            assert tick < 1000 and not self.bridge.report
            self.graph._executor.spin_once(timeout_sec=0)  # a tick alone is too short for actions
            self.graph.spin_until(lambda: self.world.tick > tick or self.bridge.report)  # noqa: B023

    def wait_for(self, time):
        self.until(lambda: self.world.time >= time)

    def ask(self, skill, **options):
        """Why it was refused; empty if it began."""
        sent = self.skills.send_goal_async(ExecuteSkill.Goal(skill=skill, **options))
        self.until(sent.done)
        result = sent.result().get_result_async()
        self.until(lambda: result.done() or self.bridge.skill == skill)
        return result.result().result.message if result.done() else ""


@contextmanager
def person(fault, **settings):
    with open_simulation({"fault": fault, **CHEAP, **settings}, through_driver=True) as graph:
        yield Person(graph)


def test_cmd_vel_expires_though_the_clock_steps_back():
    with person("dead_man@0+99,clock_back@1+60", cameras="off") as you:
        forward = Twist()
        forward.linear.x = 0.2
        for tenth in range(2, 10):
            you.wait_for(tenth / 10)
            you.cmd_vel.publish(forward)
        you.wait_for(2.2)
        stopped_at = you.world.qpos[0]
        you.wait_for(3.0)
        assert stopped_at > 0.08 and you.world.qpos[0] == pytest.approx(stopped_at, abs=0.01)


@pytest.mark.parametrize("cameras", ["on", "off"])
def test_a_climb_on_bare_floor_is_refused_unless_it_is_asked_for_blind(cameras, tmp_path):
    (course := tmp_path / "far.yaml").write_text("obstacles: [{type: wall, gap: 3}]")
    with person("dead_man@0+99", cameras=cameras, course=str(course)) as you:
        you.wait_for(0.8)
        assert "do not show its obstacle" in you.ask("climb_platform")
        assert you.ask("climb_platform", blind=True) == ""


def test_at_a_wall_a_person_may_climb_it_but_not_get_down_nor_take_it_for_a_platform():
    with person("dead_man@99+1", course="wall") as you:
        wall, skills = you.world.referee.crossings[0], you.graph.nodes["policy"].skills
        you.until(lambda: -wall.along < 0.09 and not skills.stepping)
        (planner := you.graph.nodes["planner"])._autonomy.switch(False)
        you.until(lambda: planner._state.in_place)
        assert planner._state.proposal == "climb_wall"
        assert planner._state.obstacle[0] == pytest.approx(wall.obstacle.height, abs=0.02)
        assert "no room for get_down" in you.ask("get_down")
        assert "do not show its obstacle" in you.ask("climb_platform")
        assert you.ask("climb_wall") == ""


def test_a_fault_needs_the_driver(capsys):
    assert main(["sim", "--fault", "policy_late@5+0.2"]) == 2
    assert "--through-driver" in capsys.readouterr().err
