"""Someone who gives the robot goals, and hears what it says."""

import math
import time
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient
from runs import TIMEOUT
from std_srvs.srv import SetBool

from lbf_common.node import LATCHED, RELIABLE
from lbf_interfaces.msg import PlannerState

needs_nav2 = pytest.mark.skipif(not find_spec("nav2_msgs"), reason="nav2_msgs is not installed")


def pose(x, y=0.0, heading=0.0, frame="odom"):
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.y = frame, float(x), float(y)
    goal.pose.orientation.z, goal.pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return goal


class User:
    """`spin` lets a little time pass, and delivers messages."""

    def __init__(self, node, spin):
        self.node, self.spin, self.plan, self.health = node, spin, PlannerState(), {}
        self.goals = node.create_publisher(PoseStamped, "goal_pose", RELIABLE)
        node.create_subscription(PlannerState, "planner/state", self._on_plan, LATCHED)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_health, RELIABLE)
        self._autonomy = node.create_client(SetBool, "autonomy")
        self._action = None

    def _on_plan(self, plan):
        self.plan = plan

    def _on_health(self, report):
        namespace, _, name = report.status[0].name.rpartition("/")
        if namespace == self.node.get_namespace():
            self.health[name] = report.status[0].message

    def until(self, done):
        deadline = time.monotonic() + TIMEOUT
        while not done():
            assert time.monotonic() < deadline, (self.plan, self.health)
            self.spin()

    def result(self, future):
        self.until(future.done)
        return future.result()

    def autonomy(self, on):
        self.until(self._autonomy.service_is_ready)
        return self.result(self._autonomy.call_async(SetBool.Request(data=on)))

    def send(self, goal):
        self.until(self.goals.get_subscription_count)
        self.goals.publish(goal)

    def navigate(self, goal):
        """Returns the goal's `handle`, its `feedback` so far and its future `outcome`."""
        from nav2_msgs.action import NavigateToPose

        self._action = self._action or ActionClient(self.node, NavigateToPose, "navigate_to_pose")
        self.until(self._action.server_is_ready)
        feedback, request = [], NavigateToPose.Goal(pose=goal)
        sent = self._action.send_goal_async(request, lambda m: feedback.append(m.feedback))
        handle = self.result(sent)
        return SimpleNamespace(handle=handle, feedback=feedback, outcome=handle.get_result_async())

    def assert_ends(self, trip, status, reason=""):
        outcome = self.result(trip.outcome)
        assert outcome.status == status
        if hasattr(outcome.result, "error_msg"):  # Humble's result is empty
            assert reason in outcome.result.error_msg
            assert bool(outcome.result.error_code) == bool(reason)
