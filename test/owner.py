"""A person with an emulated robot, which runs in real time with a process for each node."""

import os
import re
import signal
import time
from pathlib import Path
from uuid import uuid4

import rclpy
import yaml
from ament_index_python import get_package_prefix
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from runs import LBF, TIMEOUT, UNCHECKED, running
from std_msgs.msg import String
from std_srvs.srv import SetBool

from lbf_bringup.graph import process_environment
from lbf_camera.files import Cameras, write_cameras
from lbf_common.node import LATCHED, RELIABLE
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PolicyState
from lbf_sim.emulated.film import film_floor

LAUNCH = ["ros2", "launch", "lbf_bringup", "robot.launch.py"]
# The emulator shares the cores with the nodes, and may be late as no real servo is.
LENIENT = {"timeout": 2.0, "reply_timeout": 1.0}


def film(folder, swap=False, seconds=10):
    paths, lenses = film_floor(folder, seconds, neck_pitch=0.9)
    write_cameras(folder, Cameras(paths[::-1] if swap else paths, lenses))


class Owner:
    """Whatever it starts is ended with `stack`."""

    def __init__(self, stack, folder):
        self.stack, self.folder, self.devices = stack, folder, folder / "devices"
        self.namespace, self.modes, self.state = f"/test_{uuid4().hex}", [], None
        self.start("emulator", [*LBF, "emulate", self.devices])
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
        parameters = {"/**/driver": {"ros__parameters": {**LENIENT, "emulated": str(self.devices)}}}
        (self.devices / "robot.yaml").write_text(yaml.safe_dump(parameters))

    def start(self, name, command):
        log = self.stack.enter_context((self.folder / f"{name}.log").open("w"))
        environment = os.environ | UNCHECKED | process_environment()
        return self.stack.enter_context(running(command, stdout=log, stderr=log, env=environment))

    def start_node(self, entry):
        program = Path(get_package_prefix(entry.package), "lib", entry.package, entry.name)
        arguments = ["--params-file", self.devices / "robot.yaml", "-r", f"__ns:={self.namespace}"]
        return self.start(entry.name, [program, "--ros-args", *arguments])

    def launch(self, *arguments):
        own = [f"namespace:={self.namespace}", f"emulated:={self.devices}"]
        launch = self.start("launch", [*LAUNCH, *own, *arguments])
        self.stack.callback(launch.wait, 60)
        self.stack.callback(launch.send_signal, signal.SIGINT)
        self.until_ready()
        return launch

    def kill(self, name):
        started = re.search(
            rf"\[{name}-\d+\]: process started with pid \[(\d+)", self.log("launch")
        )
        os.kill(int(started[1]), signal.SIGKILL)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def truth(self):
        """Servos with torque, and the torso's x and z, from the emulator's next line."""
        lines = self.log("emulator").count("\n")
        self.until(lambda: self.log("emulator").count("\n") > lines)
        on, x, _, z = map(float, re.findall(r"-?[\d.]+", self.log("emulator").splitlines()[-1]))
        return on, x, z

    def until(self, done, each=lambda: None):
        deadline = time.monotonic() + TIMEOUT
        while not done():
            assert time.monotonic() < deadline, [f.read_text() for f in self.folder.glob("*.log")]
            each()
            self.executor.spin_once(timeout_sec=0.02)

    def until_ready(self):
        self.state = None
        self.until(lambda: self.state and self.modes and self.skills.server_is_ready())

    def result(self, future):
        self.until(future.done)
        return future.result()

    def call(self, service):
        client = self.node.create_client(SetBool, service)
        self.until(client.service_is_ready)
        return self.result(client.call_async(SetBool.Request(data=True)))

    def enable(self):
        self.until(lambda: self.call("enable").success)  # refused until the policy is heard
        self.until(lambda: not self.state.held)

    def begin(self, skill, blind=False):
        return self.result(self.skills.send_goal_async(ExecuteSkill.Goal(skill=skill, blind=blind)))

    def run(self, skill):
        return self.result(self.begin(skill).get_result_async()).result
