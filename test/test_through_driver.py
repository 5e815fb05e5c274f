"""The real driver, gamepad and recorder in a simulated run."""

import json
import time
from contextlib import contextmanager

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from runs import lbf
from sensor_msgs.msg import JointState, Joy
from std_srvs.srv import SetBool

from lbf_bringup.graph import DRIVER, GAMEPAD, SIMULATION
from lbf_common.modes import Mode
from lbf_common.node import RELIABLE
from lbf_eval.runner import open_graph
from lbf_eval.simulation import PATIENT
from lbf_skills.sensed import heading

pytestmark = pytest.mark.slow
A, B, Y, DEAD_MAN = 0, 1, 3, 9


class Run:
    def __init__(self, graph):
        self.graph, self.nodes = graph, graph.nodes
        self.world, self.driver = graph.nodes["bridge"].world, graph.nodes["driver"].driver
        self.joy = graph.nodes["bridge"].create_publisher(Joy, "joy", RELIABLE)

    @property
    def plan(self):
        return self.nodes["planner"]._state

    def until(self, done, seconds=20.0, down=None, forward=0.0):
        """With the gamepad's buttons `down`; or with no gamepad."""
        end, deadline = self.world.time + seconds, time.monotonic() + 120
        while not done() and self.world.time < end and time.monotonic() < deadline:
            if down is not None:
                self.joy.publish(
                    Joy(axes=self.steer(forward), buttons=[int(i in down) for i in range(15)])
                )
            tick = self.world.tick
            self.graph._executor.spin_once(timeout_sec=0)  # a tick alone is too short for services
            self.graph.spin_until(lambda: self.world.tick > tick or time.monotonic() > deadline)  # noqa: B023
        return done()

    def steer(self, forward):
        """Along the centre line, as a person would."""
        left, turned = self.world.qpos[1], heading(self.world.plant.attitude)
        return [float(-15 * left), forward, float(-3 * turned)] if forward else [0.0] * 3

    def wait(self, seconds, **gamepad):
        """Metres that the robot moves meanwhile."""
        before = self.world.qpos[:2]
        self.until(lambda: False, seconds, **gamepad)
        return np.linalg.norm(self.world.qpos[:2] - before)


@contextmanager
def running(folder, course="chair", cameras="on", **planner):
    devices = {"emulated": str(folder / "devices")}
    bridge = {"listen": 0.0, "quiet": True, "course": course, "cameras": cameras, **devices}
    bridge["depth_rate"] = 5.0
    overrides = {"bridge": bridge, "driver": devices | PATIENT, "planner": planner}
    with open_graph(overrides, [*SIMULATION, DRIVER, GAMEPAD]) as graph:
        yield Run(graph)


def test_a_course_finishes_and_its_bag_holds_the_run(tmp_path):
    flags = ["--through-driver", "--record", "bags", "--json", "report.json", "--depth-rate", 4]
    assert lbf("sim", "--course", "wall", *flags, cwd=tmp_path).returncode == 0
    report = json.loads((tmp_path / "report.json").read_text())
    with AnyReader(list((tmp_path / "bags").iterdir())) as bag:
        by_name = {c.topic[1:]: c for c in bag.connections}
        states = [
            bag.deserialize(raw, c.msgtype) for c, _, raw in bag.messages([by_name["policy/state"]])
        ]
        assert by_name["camera/left/image_raw"].msgcount >= 3.9 * report["sim_seconds"]
    assert len(states) >= 50 * report["sim_seconds"] - 5
    assert {state.skill for state in states} == {"", "walk", "climb_wall"}


def test_heat_stops_a_walking_robot_and_lowers_it_without_a_fall(tmp_path):
    with running(tmp_path) as run:
        run.wait(1.2)
        run.world.devices.servos[7]["celsius"] = 70
        assert run.until(lambda: run.driver.mode is Mode.LOWERING)
        assert run.world.referee.falls == 0
        assert run.until(lambda: run.driver.mode is Mode.SOFTENING)
        assert run.world.qpos[2] < 0.2
        assert not run.plan.autonomous


def test_a_second_source_of_commands_is_a_fault(tmp_path):
    with running(tmp_path, cameras="off") as run:
        run.wait(0.2)
        run.nodes["bridge"].create_publisher(JointState, "joint_commands", RELIABLE)
        assert run.until(lambda: run.driver.mode is Mode.LOWERING, 1.0)
        assert "two nodes publish" in run.driver.fault


def test_the_gamepad_drives_only_while_it_is_held(tmp_path):
    with running(tmp_path, cameras="off", autonomy=False) as run:
        run.wait(0.5)
        assert run.wait(1.0, down=[], forward=1.0) < 0.02
        assert run.wait(1.5, down=[DEAD_MAN], forward=1.0) > 0.2
        run.wait(1.0, down=[], forward=1.0)
        assert run.wait(0.5, down=[], forward=1.0) < 0.02

        assert run.until(lambda: run.plan.autonomous, down=[DEAD_MAN, Y])
        assert run.until(lambda: not run.plan.autonomous, 4.0)  # the gamepad has gone silent
        assert run.until(lambda: run.driver.latched, down=[B])


def test_in_shadow_mode_the_planner_proposes_and_a_person_confirms(tmp_path):
    (course := tmp_path / "ahead.yaml").write_text(
        "obstacles: [{type: stairs, offset: 0, yaw_deg: 0}]"
    )
    with running(tmp_path, str(course), shadow=True) as run:
        asked = (
            run.nodes["bridge"]
            .create_client(SetBool, "autonomy")
            .call_async(SetBool.Request(data=True))
        )
        assert run.until(asked.done) and "shadow" in asked.result().message
        assert run.until(lambda: "go on" in run.plan.reason, 8.0, down=[DEAD_MAN], forward=0.6)
        assert run.plan.proposal == "get_down"
        run.wait(0.2, down=[DEAD_MAN, A])
        assert run.plan.skill == "walk"  # too far to confirm
        assert run.until(lambda: run.plan.in_place, 8.0, down=[DEAD_MAN], forward=0.3)
        assert run.until(lambda: run.plan.skill == "get_down", 3.0, down=[DEAD_MAN, A])
        assert run.until(lambda: run.plan.proposal == "climb_stairs", 4.0)
