"""robot.launch.py under `ros2 launch`, a process a node, against emulated devices in real time."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import pytest
import rclpy
import yaml
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import SetBool

from lbf_common.node import LATCHED, RELIABLE
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PolicyState
from runs import LBF, UNCHECKED, running

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ros2"), reason="ROS 2's `launch` is not installed"),
]
LAUNCH = ["ros2", "launch", "lbf_bringup", "robot.launch.py"]
# The emulator shares the cores with the nodes, and may be late as no real servo is.
LENIENT = {"/**/driver": {"ros__parameters": {"timeout": 1.0, "reply_timeout": 0.5}}}


class Owner:
    def __init__(self, stack, folder):
        self.namespace, self.folder, self.modes, self.state = (
            f"/test_{uuid4().hex}",
            folder,
            [],
            None,
        )
        self.start(stack, "emulator", [*LBF, "emulate", folder / "devices"])
        context = rclpy.Context()
        rclpy.init(context=context)
        stack.callback(context.try_shutdown)
        self.node = node = rclpy.create_node("owner", namespace=self.namespace, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(node)
        node.create_subscription(
            String, "driver/mode", lambda m: self.modes.append(m.data), LATCHED
        )
        node.create_subscription(
            PolicyState, "policy/state", lambda m: setattr(self, "state", m), RELIABLE
        )
        self.cmd_vel = node.create_publisher(Twist, "cmd_vel", RELIABLE)
        self.skills = ActionClient(node, ExecuteSkill, "execute_skill")
        self.until(lambda: "ready" in self.log("emulator"))
        (folder / "devices" / "robot.yaml").write_text(yaml.safe_dump(LENIENT))
        arguments = [
            f"namespace:={self.namespace}",
            f"emulated:={folder / 'devices'}",
            "cameras:=false",
        ]
        self.launch = self.start(stack, "launch", [*LAUNCH, *arguments])
        stack.callback(self.ctrl_c)
        self.until(lambda: self.state and self.modes and self.skills.server_is_ready())

    def start(self, stack, name, command):
        log = stack.enter_context((self.folder / name).open("w"))
        environment = os.environ | UNCHECKED | {"PYTHONUNBUFFERED": "1"}
        return stack.enter_context(running(command, stdout=log, stderr=log, env=environment))

    def log(self, name):
        return (self.folder / name).read_text()

    def truth(self):
        """Servos with torque, and the torso's x and z, from the emulator's next line."""
        lines = self.log("emulator").count("\n")
        self.until(lambda: self.log("emulator").count("\n") > lines)
        on, x, _, z = map(float, re.findall(r"-?[\d.]+", self.log("emulator").splitlines()[-1]))
        return on, x, z

    def until(self, done, each=lambda: None):
        deadline = time.monotonic() + 60
        while not done():
            assert time.monotonic() < deadline, self.log("launch")
            each()
            self.executor.spin_once(timeout_sec=0.02)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, service):
        client = self.node.create_client(SetBool, service)
        self.until(client.service_is_ready)
        return self.result(client.call_async(SetBool.Request(data=True)))

    def begin(self, skill):
        return self.result(self.skills.send_goal_async(ExecuteSkill.Goal(skill=skill)))

    def run(self, skill):
        return self.result(self.begin(skill).get_result_async()).result

    def kill(self, name):
        os.kill(
            int(
                re.search(rf"\[{name}-\d+\]: process started with pid \[(\d+)", self.log("launch"))[
                    1
                ]
            ),
            signal.SIGKILL,
        )

    def ctrl_c(self):
        self.launch.send_signal(signal.SIGINT)
        self.launch.wait(60)


@contextmanager
def owner_of_a_robot(folder):
    with ExitStack() as stack:
        yield Owner(stack, folder)


def test_limp_until_enabled_then_it_stands_walks_and_is_lowered_on_ctrl_c(tmp_path):
    with owner_of_a_robot(tmp_path) as owner:
        assert owner.truth()[0] == 0
        assert "limp" in owner.run("get_up_prone").message
        assert "enable" in owner.call("autonomy").message
        assert owner.call("enable").success
        owner.until(lambda: not owner.state.held)
        assert owner.run("get_up_prone").success and owner.run("get_up").success
        on, start, height = owner.truth()
        assert on == 30 and height > 0.28

        forward, began = Twist(), owner.state.torso.position.x
        forward.linear.x = 0.2
        owner.until(
            lambda: owner.state.torso.position.x > began + 0.4,
            lambda: owner.cmd_vel.publish(forward),
        )
        owner.launch.send_signal(signal.SIGINT)  # while it is still walking
        owner.until(lambda: owner.modes[-1] == "softening")
        _, end, height = owner.truth()
        assert end > start + 0.3 and height < 0.2
        owner.until(lambda: owner.modes[-1] == "limp")
        assert owner.modes == ["limp", "on", "stopping", "lowering", "softening", "limp"]
        assert owner.launch.wait(30) == 0


@pytest.mark.parametrize(("victim", "mode"), [("policy", "holding"), ("planner", "on")])
def test_a_node_killed_during_a_skill(tmp_path, victim, mode):
    with owner_of_a_robot(tmp_path) as owner:
        assert owner.call("enable").success
        owner.until(lambda: not owner.state.held)
        owner.begin("get_up_prone")
        owner.until(lambda: owner.state.progress > 0.3)
        owner.kill(victim)
        owner.until(lambda: len(owner.modes) > 2 or owner.state.status == PolicyState.SUCCEEDED)
        assert owner.modes[-1] == mode


def test_with_no_devices_it_ends_and_says_what_is_missing(tmp_path):
    arguments = [f"namespace:=test_{uuid4().hex}", f"ports:={tmp_path}/tty*", f"config:={tmp_path}"]
    ran = subprocess.run([*LAUNCH, *arguments], capture_output=True, text=True, timeout=60)
    assert ran.returncode == 1
    assert "no serial port matches" in ran.stdout or "lbf calibrate cameras" in ran.stdout
