"""`ros2 launch`, and the tools that a ROS user then reaches for."""

import shutil
import signal
import subprocess
from contextlib import contextmanager
from uuid import uuid4

import pytest
from runs import TIMEOUT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ros2"), reason="ROS 2's `launch` is not installed"),
]
LAUNCH = ["ros2", "launch", "lbf_bringup", "sim.launch.py"]
UNAIDED = ["--no-daemon", "--spin-time", "3"]  # a daemon would outlive the test
# `timeout` passes a signal on twice, after which launch can outlive its nodes.
LIMITED = ["timeout", "--signal=INT", "--kill-after=15", str(2 * TIMEOUT)]


def ros2(*arguments):
    return subprocess.check_output(["ros2", *arguments], text=True, timeout=TIMEOUT)


@contextmanager
def until_ctrl_c(command):
    """Yields a function that reads the output up to a line with the given text."""
    with subprocess.Popen(
        [*LIMITED, "env", "PYTHONUNBUFFERED=1", *command],
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield lambda text: next(line for line in process.stdout if text in line)
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@pytest.fixture(scope="module")
def robot():
    """The namespace of a robot that stands, in manual mode."""
    namespace = f"/test_{uuid4().hex}"
    arguments = [f"namespace:={namespace}", "cameras:=off", "realtime:=true"]
    with until_ctrl_c([*LAUNCH, *arguments]) as read_to:
        read_to("process started")
        ros2("service", "call", f"{namespace}/autonomy", "std_srvs/srv/SetBool", "data: false")
        yield namespace


def test_topic_hz(robot):
    with until_ctrl_c(["ros2", "topic", "hz", f"{robot}/joint_commands"]) as read_to:
        assert 1 < float(read_to("average rate").split()[-1]) < 60


def test_param(robot):
    parameter = [*UNAIDED, f"{robot}/planner", "confidence"]
    assert "Max value: 1.0" in ros2("param", "describe", *parameter)
    ros2("param", "set", *parameter, "0.75")
    assert "0.75" in ros2("param", "get", *parameter)


def test_action_send_goal(robot):
    action = [f"{robot}/execute_skill", "lbf_interfaces/action/ExecuteSkill"]
    assert "SUCCEEDED" in ros2("action", "send_goal", *action, "skill: walk")
    assert "starts from crawling" in ros2("action", "send_goal", *action, "skill: get_up")


def test_a_node_that_dies_ends_the_launch():
    arguments = [f"namespace:=test_{uuid4().hex}", "course:=chiar"]
    ran = subprocess.run([*LAUNCH, *arguments], capture_output=True, text=True, timeout=TIMEOUT)
    assert ran.returncode == 1
    assert "did you mean 'chair'" in ran.stdout
