"""The robot's nodes as processes, against emulated devices in real time."""

import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener
from uuid import uuid4

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from goal_user import User, pose
from owner import LAUNCH, Owner, film
from runs import TIMEOUT
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from lbf_bringup.graph import DRIVER, POLICY
from lbf_common.node import LATCHED, RELIABLE
from lbf_skills.control import MAX_JOINT_STEP

pytestmark = pytest.mark.slow
needs_launch = pytest.mark.skipif(
    not shutil.which("ros2"), reason="ROS 2's `launch` is not installed"
)


@pytest.fixture
def owner(tmp_path):
    with ExitStack() as stack:
        yield Owner(stack, tmp_path)


@pytest.mark.parametrize("order", [(DRIVER, POLICY), (POLICY, DRIVER)], ids=["driver", "policy"])
def test_either_node_may_start_first_and_a_restarted_policy_makes_no_step(owner, order):
    processes, commands = {}, []
    for entry in order:
        processes[entry] = owner.start_node(entry)
        time.sleep(2)
    owner.until_ready()
    owner.enable()
    owner.begin("get_up_prone")
    owner.until(lambda: owner.state.progress > 0.3)
    processes[POLICY].kill()
    owner.until(lambda: "softening" in owner.modes)

    readings = []
    owner.start_node(POLICY)
    owner.until_ready()
    for topic, kept in (("joint_states", readings), ("joint_commands", commands)):
        owner.node.create_subscription(JointState, topic, kept.append, RELIABLE)
    owner.until(lambda: owner.modes[-1] == "limp" and readings and commands)
    owner.until(lambda: owner.state.held)
    owner.enable()
    owner.truth()
    assert np.abs(np.subtract(commands[-1].position, readings[-1].position)).max() < MAX_JOINT_STEP
    assert (owner.modes[-1], owner.state.skill) == ("on", "")


@needs_launch
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP], ids=["ctrl_c", "hang_up"])
def test_limp_until_enabled_then_it_stands_walks_and_is_lowered(owner, stop):
    launch = owner.launch("cameras:=false")
    assert owner.truth()[0] == 0
    assert "limp" in owner.run("get_up_prone").message
    assert "enable" in owner.call("autonomy").message
    owner.enable()
    assert owner.run("get_up_prone").success and owner.run("get_up").success
    on, start, height = owner.truth()
    assert on == 30 and height > 0.28

    forward, began = Twist(), owner.state.torso.position.x
    forward.linear.x = 0.2
    owner.until(
        lambda: owner.state.torso.position.x > began + 0.4, lambda: owner.cmd_vel.publish(forward)
    )
    launch.send_signal(stop)  # while it is still walking
    owner.until(lambda: owner.modes[-1] not in ("on", "stopping"))
    assert "lowering" in owner.modes, "it fell, as it may if the machine is busy with other work"
    assert owner.truth()[1] > start + 0.3  # before it sits back
    owner.until(lambda: owner.modes[-1] == "softening")
    assert owner.truth()[2] < 0.13
    owner.until(lambda: owner.modes[-1] == "limp")
    assert owner.modes == ["limp", "on", "stopping", "lowering", "softening", "limp"]
    assert launch.wait(30) == 0


def test_a_hang_up_that_reaches_the_nodes_themselves_lets_the_robot_down(owner):
    processes = [owner.start_node(entry) for entry in (DRIVER, POLICY)]
    owner.until_ready()
    owner.enable()
    for process in processes:
        process.send_signal(signal.SIGHUP)
    assert [process.wait(60) for process in processes] == [0, 0]
    assert owner.truth()[0] == 0


@needs_launch
@pytest.mark.parametrize("victim", ["camera", "depth", "classifier", "mapper", "planner"])
def test_a_skill_outlasts_a_node_off_the_control_path_and_the_robot_then_stays(owner, victim):
    film(owner.devices, seconds=60)
    owner.launch()
    owner.enable()
    # The film does not follow the robot, so the map that it gives cannot be trusted to allow this.
    assert owner.run("get_up_prone").success
    owner.begin("get_up", blind=True)
    owner.until(lambda: owner.state.skill == "get_up")
    assert owner.call("autonomy").success
    owner.kill(victim)
    owner.until(lambda: owner.state.status == owner.state.SUCCEEDED)
    before, after = owner.truth(), owner.truth()
    assert after == pytest.approx(before, abs=0.021) and after[2] > 0.28
    assert owner.modes == ["limp", "on"]


@needs_launch
def test_neither_a_goal_nor_an_argument_sets_the_robot_off_and_estop_drops_the_goal(owner):
    owner.launch("cameras:=false", "autonomy:=true")
    user = User(owner.node, lambda: owner.executor.spin_once(timeout_sec=0.02))
    owner.until(lambda: user.plan.has_goal, lambda: user.send(pose(1.0)))
    owner.enable()
    assert owner.truth()[0] == 30
    assert user.plan.has_goal and not user.plan.autonomous and not owner.state.skill
    estop = owner.node.create_client(Trigger, "estop")
    owner.until(estop.service_is_ready)
    assert owner.result(estop.call_async(Trigger.Request())).success
    owner.until(lambda: not user.plan.has_goal)
    assert not user.autonomy(True).success


@needs_launch
def test_the_servos_hold_when_the_driver_is_killed(owner):
    launch = owner.launch("cameras:=false")
    owner.enable()
    owner.begin("get_up_prone")
    owner.until(lambda: owner.state.progress > 0.7)
    owner.kill("driver")
    assert launch.wait(30) == 1
    on, _, height = owner.truth()
    assert on == 30 and height > 0.1


@needs_launch
def test_view_serves_the_page_and_tf_is_published_where_it_can_be(owner):
    owner.launch("cameras:=false", "view:=true")
    owner.until(lambda: "Watch at" in owner.log("launch"))
    url = re.search(r"Watch at (http://127\.0\.0\.1:\d+)", owner.log("launch"))[1]
    assert b"<html" in build_opener(ProxyHandler({})).open(url).read()

    kind, parents = pytest.importorskip("tf2_msgs.msg").TFMessage, {}

    def hear(message):
        parents.update({link.child_frame_id: link.header.frame_id for link in message.transforms})

    owner.node.create_subscription(kind, "/tf", hear, RELIABLE)
    owner.node.create_subscription(kind, "/tf_static", hear, LATCHED)
    owner.until(lambda: {"base_link", "head", "camera_left_optical"} <= parents.keys())
    assert (parents["base_link"], parents["camera_left_optical"]) == ("odom", "head")


@needs_launch
def test_with_no_devices_it_ends_and_says_what_is_missing(tmp_path):
    arguments = [f"namespace:=test_{uuid4().hex}", f"ports:={tmp_path}/tty*", f"config:={tmp_path}"]
    ran = subprocess.run([*LAUNCH, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
    assert ran.returncode == 1
    # The first node to refuse ends the others.
    assert "no serial port matches" in ran.stdout or "lbf calibrate cameras" in ran.stdout
