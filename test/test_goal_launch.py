"""Goals under `ros2 launch`: in our simulation, and in one that goes by docs/own-simulator.md."""

import json
import math
import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, closing
from functools import partial
from uuid import uuid4

import pytest
import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from goal_user import User, needs_nav2, pose
from rclpy.executors import SingleThreadedExecutor
from runs import TIMEOUT, UNCHECKED, running
from sensor_msgs.msg import Imu, JointState

from lbf_bringup.graph import AUTONOMY
from lbf_common.node import RELIABLE, to_nanoseconds, to_stamp
from lbf_depth.messages import DEPTH_TOPICS, DepthMessages
from lbf_eval.runner import open_graph
from lbf_sim.messages import TICK_NS, Readings, header
from lbf_sim.settings import Settings
from lbf_sim.world import World

pytestmark = pytest.mark.slow
needs_launch = pytest.mark.skipif(
    not shutil.which("ros2"), reason="ROS 2's `launch` is not installed"
)
# The referee's own goal is out of the way, so that it does not end the run.
FLOOR = {"start": {"at": [0, 0], "yaw_deg": 0}, "goal": {"at": [-9, 0]}, "obstacles": []}
QUICK = {"cameras": "truth", "depth_rate": 3.1}
EARLY = 7_000_000  # ns by which the cameras are out of step with the ticks


def floor(folder):
    (course := folder / "floor.yaml").write_text(json.dumps(FLOOR))
    return str(course)


def launch(stack, file, **arguments):
    """A user in the namespace of a launch, which must end cleanly at Ctrl-C."""
    namespace, context = f"/test_{uuid4().hex}", rclpy.Context()
    words = [f"{name}:={value}" for name, value in {**arguments, "namespace": namespace}.items()]
    command = ["ros2", "launch", "lbf_bringup", file, *words]
    process = stack.enter_context(running(command, env=os.environ | UNCHECKED))

    def end():
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 0

    def spin():
        assert process.poll() is None, "the launch has ended"
        executor.spin_once(timeout_sec=0.1)

    stack.callback(end)
    rclpy.init(context=context)
    stack.callback(context.try_shutdown)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node := rclpy.create_node("user", namespace=namespace, context=context))
    return User(node, spin)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with ExitStack() as stack:
        course = floor(tmp_path_factory.mktemp("launch"))
        user = launch(stack, "sim.launch.py", course=course, autonomy="false", **QUICK)
        user.node.create_subscription(PoseStamped, "sim/pose", partial(heard, user), RELIABLE)
        user.place = None
        user.until(lambda: user.place and user.plan.state == "paused" and seconds(user) > 0.5)
        yield user


def heard(user, truth):
    user.place = truth.pose.position.x, truth.pose.position.y


def seconds(user):
    return to_nanoseconds(user.plan.header.stamp) / 1e9


def moved_in(user, duration):
    before, end = user.place, seconds(user) + duration
    user.until(lambda: seconds(user) > end)
    return math.dist(before, user.place)


@needs_launch
def test_a_goal_by_topic_waits_for_autonomy_and_a_new_one_turns_it_round(user):
    goal = "{header: {frame_id: base_link}, pose: {position: {x: 3.0}}}"
    topic = [f"{user.node.get_namespace()}/goal_pose", "geometry_msgs/msg/PoseStamped"]
    subprocess.run(["ros2", "topic", "pub", "--once", *topic, goal], check=True, timeout=TIMEOUT)
    assert moved_in(user, 1.0) < 0.02
    assert float(user.autonomy(True).message.split()[2].rstrip(",")) > 2.5
    start = user.place
    user.until(lambda: math.dist(user.place, start) > 0.2)
    user.send(pose(0.6, 0.4, heading=0.8))
    user.until(lambda: user.plan.state == "arrived")
    assert math.dist(user.place, (0.6, 0.4)) < 0.2


@needs_launch
@needs_nav2
def test_a_goal_by_action_is_replaced_cancelled_and_reached(user):
    first, start = user.navigate(pose(3.0, frame="base_link")), user.place
    user.autonomy(True)
    user.until(lambda: math.dist(user.place, start) > 0.15)
    second = user.navigate(pose(2.0, frame="base_link"))
    user.assert_ends(first, GoalStatus.STATUS_ABORTED, "a new goal")
    user.until(lambda: second.feedback)
    assert 1.5 < second.feedback[0].distance_remaining < 2.3
    second.handle.cancel_goal_async()
    user.assert_ends(second, GoalStatus.STATUS_CANCELED)
    moved_in(user, 1.5)
    start = user.place
    assert moved_in(user, 0.5) < 0.02
    user.assert_ends(user.navigate(pose(0.4, frame="base_link")), GoalStatus.STATUS_SUCCEEDED)
    assert math.dist(user.place, start) == pytest.approx(0.4, abs=0.15)


class OwnSimulator:
    """In lockstep, with a wall clock's stamps, and cameras that keep a time of their own."""

    def __init__(self, user, world):
        self.user, self.world, self.command = user, world, JointState()
        self._epoch, self._readings, self._depth = time.time_ns(), Readings(), DepthMessages()
        kinds = {"joint_states": JointState, "imu/data": Imu, **DEPTH_TOPICS}
        create = user.node.create_publisher
        self._out = {topic: create(kind, topic, RELIABLE) for topic, kind in kinds.items()}
        keep = partial(setattr, self, "command")
        user.node.create_subscription(JointState, "joint_commands", keep, RELIABLE)

    def tick(self):
        world, user, readings = self.world, self.user, self._readings
        readings.fill(world)
        stamp = to_stamp(self._epoch + world.tick * TICK_NS)
        readings.joints.header.stamp = readings.imu.header.stamp = stamp
        self._send(
            {"joint_states": readings.joints, "imu/data": readings.imu},
            lambda: stamp == self.command.header.stamp == user.plan.header.stamp,
        )
        if world.frame:
            capture = header(0, "camera_left_optical")
            capture.stamp = to_stamp(self._epoch + world.frame.tick * TICK_NS - EARLY)
            depth = self._depth(capture, *world.frame.images)
            self._send(depth, lambda: user.plan.frame == capture.stamp)
        world.command(self.command.name, self.command.position)
        world.step()

    def _send(self, messages, answered):
        deadline = time.monotonic() + TIMEOUT
        while not answered():
            assert time.monotonic() < deadline, self.user.health
            for topic, message in messages.items():
                self._out[topic].publish(message)
            again = time.monotonic() + 1.0
            self.user.until(lambda: answered() or time.monotonic() > again)  # noqa: B023


def in_this_process(stack):
    graph = stack.enter_context(open_graph({"planner": {"autonomy": False}}, AUTONOMY))
    spin = lambda: graph._deliver_messages() or graph._executor.spin_once(timeout_sec=0.1)  # noqa: E731
    return User(graph.nodes["depth"], spin)


def launched(stack):
    return launch(stack, "autonomy.launch.py", lockstep="true")


@pytest.mark.parametrize("start", [in_this_process, pytest.param(launched, marks=needs_launch)])
def test_a_simulator_with_its_own_stamps_and_rates_gets_its_robot_to_a_goal(start, tmp_path):
    with ExitStack() as stack:
        user = start(stack)
        world = stack.enter_context(closing(World(Settings(course=floor(tmp_path), **QUICK))))
        simulator = OwnSimulator(user, world)
        simulator.tick()
        user.send(pose(0.7, -0.2))
        assert not user.plan.autonomous
        while not user.plan.has_goal:
            simulator.tick()
            assert world.time < 5
        assert user.autonomy(True).success
        while user.plan.state != "arrived":
            simulator.tick()
            assert world.time < 20, user.plan
        assert math.dist(world.qpos[:2], (0.7, -0.2)) < 0.2
