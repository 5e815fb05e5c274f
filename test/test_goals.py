"""The planner node's goals, with a stand-in for a robot that moves exactly as it is told."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from goal_user import User, needs_nav2, pose
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.action import ActionServer
from rclpy.parameter import Parameter

from lbf_bringup.graph import PLANNER
from lbf_common.node import LATCHED, RELIABLE, to_stamp
from lbf_common.timeline import PERIOD
from lbf_description.robot import RATE_HZ, TICK
from lbf_eval.runner import open_graph
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import MapUpdate, PolicyState, SkillScores
from lbf_mapper.height_map import CELL, Columns, cell_of
from lbf_mapper.mapper import Update
from lbf_mapper.messages import to_message
from lbf_planner.display import to_pose
from lbf_planner.goals import remaining
from lbf_planner.inputs import Pose2D
from lbf_planner.route import Route

WALL_CLOCK = 1_800_000_000_123_456_789  # ns, as a real robot's stamps are
SIGHT, FRAME_TICKS = 35, 15  # cells to each side
SUCCEEDED, CANCELED, ABORTED = (
    GoalStatus.STATUS_SUCCEEDED,
    GoalStatus.STATUS_CANCELED,
    GoalStatus.STATUS_ABORTED,
)


class Robot(User):
    def __init__(self, graph):
        super().__init__(node := graph.nodes["planner"], self.tick)
        self.graph, self.place, self.ticks = graph, Pose2D(0.0, 0.0, 0.0), 0
        self.held = self.fenced = False
        self._skills = ActionServer(node, ExecuteSkill, "execute_skill", lambda goal: None)
        kinds = {"policy/state": PolicyState, "skill_scores": SkillScores, "map_update": MapUpdate}
        self._out = [node.create_publisher(kind, name, RELIABLE) for name, kind in kinds.items()]
        self.until(lambda: self.plan.state)

    def tick(self):
        self.ticks += 1
        linear, angular = self.plan.velocity.linear, self.plan.velocity.angular
        self.place = self.place.moved(linear.x * TICK, linear.y * TICK, angular.z * TICK)
        state = PolicyState(skill="walk", pose="standing", still=True, held=self.held)
        state.header.stamp = to_stamp(WALL_CLOCK + self.ticks * PERIOD)
        state.header.frame_id, state.torso = "odom", to_pose(self.place, 0.3)
        self._out[0].publish(state)
        if self.ticks % FRAME_TICKS == 2:
            self._out[1].publish(SkillScores(header=state.header))
            self._out[2].publish(to_message(Update(self._ground(), 0.0), state.header))
        while self.graph._deliver_messages():
            pass
        if self.ticks % 2:
            self.graph._executor.spin_once(timeout_sec=0)

    def _ground(self):
        """Level, but for a fence half a metre high round the origin."""
        cells = np.mgrid[-SIGHT:SIGHT, -SIGHT:SIGHT].reshape(2, -1).T + cell_of(self.place.xy)
        fence = self.fenced & (np.abs(np.hypot(*cells.T) * CELL - 0.5) < 0.06)
        ones = np.ones(len(cells))
        return Columns(*cells.T, 0.5 * fence, np.inf * ones, ones, 0.4 * ones)

    def wait(self, seconds):
        """Metres that it moves meanwhile."""
        before = self.place
        for _ in range(round(seconds * RATE_HZ)):
            self.tick()
        return self.place.distance(before)

    def set_off(self, goal):
        self.send(goal)
        self.until(lambda: self.plan.has_goal)
        assert self.autonomy(True).success
        self.until(lambda: self.plan.velocity.linear.x > 0.1)

    def assert_stays(self, reason):
        self.autonomy(True)
        assert self.wait(1.5) == 0 and not self.plan.has_goal
        assert self.plan.state == ("halted" if reason else "arrived") and reason in self.plan.halted


@pytest.fixture
def robot():
    with open_graph({"planner": {"autonomy": False}}, [PLANNER]) as graph:
        yield Robot(graph)


def test_a_goal_waits_for_autonomy_outlasts_a_pause_and_is_over_on_arrival(robot):
    plans, maps = [], []
    robot.node.create_subscription(Path, "plan", plans.append, RELIABLE)
    robot.node.create_subscription(OccupancyGrid, "map", maps.append, LATCHED)
    robot.send(pose(0.5, 0.2, heading=1.0))
    assert robot.wait(1.1) == 0 and robot.plan.has_goal and 0 in maps[-1].data
    assert "0.50, 0.20" in robot.autonomy(True).message
    robot.until(lambda: robot.place.x > 0.15)
    end = plans[-1].poses[-1].pose.position
    assert (end.x, end.y) == pytest.approx((0.5, 0.2), abs=0.05)
    robot.autonomy(False)
    robot.tick()
    assert robot.wait(0.5) == 0
    robot.autonomy(True)
    robot.until(lambda: robot.plan.state == "arrived")
    assert robot.place == pytest.approx((0.5, 0.2, 1.0), abs=0.13)

    robot.autonomy(False)
    robot.wait(0.1)
    robot.place = Pose2D(0.0, 0.0, 0.0)  # driven away by hand
    robot.wait(0.1)
    robot.assert_stays("")


def test_a_goal_is_dropped_when_the_driver_stops_the_robot_and_after_a_long_pause(robot):
    robot.set_off(pose(2.0))
    robot.held = True  # `enable` with false, `estop` or a lasting fault
    robot.wait(0.1)
    assert not robot.plan.autonomous and not robot.autonomy(True).success
    robot.held = False
    assert robot.wait(0.2) == 0
    robot.assert_stays("the driver stopped")

    robot.node.set_parameters([Parameter("goal_timeout", value=1.0)])
    robot.set_off(pose(2.0))
    robot.autonomy(False)
    robot.wait(1.1)
    robot.assert_stays("1 s with autonomy off")


def test_a_planner_that_starts_again_does_not_hear_a_latched_goal():
    with open_graph({"planner": {"autonomy": False}}, [PLANNER]) as graph:
        first = graph.nodes["planner"]
        first.create_publisher(PoseStamped, "goal_pose", LATCHED).publish(pose(1.0))
        graph.spin_until(lambda: first.health().values["goal"] != "none")
        graph.nodes["second"] = second = PLANNER.load()(context=first.context)
        try:
            Robot(graph).wait(0.3)
            assert second.health().values["goal"] == "none"
        finally:
            second.destroy_node()


def test_a_bad_goal_is_named_and_changes_nothing(robot):
    robot.place = Pose2D(1.0, 1.0, math.pi / 2)
    robot.tick()
    robot.send(pose(0.5, frame="/base_link"))
    unturned = pose(1.0)
    unturned.pose.orientation.w = 0.0
    for goal, cause in [
        (pose(1.0, frame="map"), "odom or base_link, not 'map'"),
        (pose(1.0, frame=""), "odom or base_link, not ''"),
        (pose(math.nan), "finite"),
        (pose(1e9), "within 1000 m"),
        (pose(1.0, heading=math.nan), "quaternion"),
        (unturned, "quaternion"),
    ]:
        robot.send(goal)
        robot.tick()
        robot.node.publish_health()
        robot.tick()
        assert cause in robot.health["planner"]
        assert robot.node.health().values["goal"] == "1.00, 1.50 in odom"


def test_a_goal_on_a_topic_that_repeats_halts_and_goes_on_when_the_way_is_clear(robot):
    robot.fenced = True
    robot.wait(0.4)
    robot.autonomy(True)
    for _ in range(6):
        robot.send(pose(1.5))
        robot.wait(1.0)
    assert "no way to the goal" in robot.plan.halted
    robot.fenced = False
    assert robot.wait(2.0) > 0.1


@needs_nav2
def test_the_action_reports_what_remains_and_succeeds(robot):
    trip = robot.navigate(pose(0.8))
    assert robot.wait(0.5) == 0 and trip.feedback[-1].distance_remaining == pytest.approx(0.8)
    robot.autonomy(True)
    robot.assert_ends(trip, SUCCEEDED)
    assert robot.place.x == pytest.approx(0.8, abs=0.1)
    for feedback in trip.feedback[:-2]:
        metres, eta = feedback.distance_remaining, feedback.estimated_time_remaining
        assert metres == pytest.approx(0.8 - feedback.current_pose.pose.position.x, abs=0.06)
        assert 0.1 < metres / (eta.sec + eta.nanosec / 1e9) < 0.4
    assert trip.feedback[-1].navigation_time.sec >= 3


@needs_nav2
def test_the_action_ends_by_another_goal_a_cancel_the_driver_or_a_shutdown(robot):
    first, second = robot.navigate(pose(2.0)), robot.navigate(pose(3.0))
    robot.assert_ends(first, ABORTED, "a new goal")
    robot.assert_ends(robot.navigate(pose(1.0, frame="map")), ABORTED, "not 'map'")
    assert not second.outcome.done()
    robot.set_off(pose(3.0))
    robot.assert_ends(second, ABORTED, "a new goal")

    trip = robot.navigate(pose(2.0))
    assert robot.result(trip.handle.cancel_goal_async()).goals_canceling
    robot.assert_ends(trip, CANCELED)
    robot.assert_stays("")

    trip, robot.held = robot.navigate(pose(2.0)), True
    robot.assert_ends(trip, ABORTED, "the driver stopped")
    trip = robot.navigate(pose(2.0))
    robot.until(robot.node.wind_down)
    robot.assert_ends(trip, ABORTED, "shutting down")


@needs_nav2
def test_the_action_aborts_after_a_halt_and_the_robot_then_stays(robot):
    robot.fenced = True
    robot.wait(0.4)
    trip = robot.navigate(pose(1.5))
    robot.autonomy(True)
    robot.until(lambda: robot.plan.halted)
    robot.wait(2.5)
    assert not trip.outcome.done()
    robot.assert_ends(trip, ABORTED, "no way to the goal")
    robot.fenced = False
    robot.assert_stays("no way to the goal")


@pytest.mark.parametrize(
    ("x", "metres", "seconds"), [(0, 5, 28), (0.5, 4.5, 27), (1.5, 3.5, 16), (4, 1, 2), (5, 0, 0)]
)
def test_what_remains_counts_a_crossing_and_what_lies_beyond_the_map(x, metres, seconds):
    legs = [np.array([[0.0, 0.0], [1.0, 0.0]]), np.array([[2.0, 0.0], [3.0, 0.0], [3.0, 0.0]])]
    route = Route(legs, [SimpleNamespace(crossing=SimpleNamespace(seconds=20.0))], 0.0)
    left = remaining(route, Pose2D(x, 0.1, 0.0), Pose2D(5.0, 0.0, 0.0), speed=0.5)
    assert left == pytest.approx((metres, seconds))
