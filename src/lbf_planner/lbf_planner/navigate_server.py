"""Nav2's action `navigate_to_pose`. It needs nav2_msgs."""

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.task import Future

from lbf_planner.goals import Client, Goals, Remaining

FAILED = 9000  # `error_code`; Nav2 names it UNKNOWN after Jazzy
LINGER = 0.3  # s for which the node stays up, for a result to reach its client


class _Request:
    def __init__(self, handle: ServerGoalHandle) -> None:
        self.handle, self.failure = handle, Future()

    def ended(self, failure: str) -> None:
        self.failure.set_result(failure)


class NavigateServer:
    """A bad goal is accepted and then aborted, since a rejection cannot carry a reason."""

    def __init__(
        self, node: Node, goals: Goals, take_goal: Callable[[PoseStamped, Client], None]
    ) -> None:
        self._goals, self._take_goal = goals, take_goal
        self._requests: dict[bytes, _Request] = {}  # that have no result yet
        self._ended_at = -math.inf
        self._server = ActionServer(
            node,
            NavigateToPose,
            "navigate_to_pose",
            self._await_result,
            handle_accepted_callback=self._on_goal,
            cancel_callback=self._on_cancel,
        )

    @property
    def idle(self) -> bool:
        return not self._requests and time.monotonic() > self._ended_at + LINGER

    def report(self, pose: PoseStamped, remaining: Remaining) -> None:
        if isinstance(request := self._goals.client, _Request):
            feedback = NavigateToPose.Feedback(
                current_pose=pose,
                navigation_time=Duration(seconds=self._goals.seconds).to_msg(),
                estimated_time_remaining=Duration(seconds=remaining.seconds).to_msg(),
                number_of_recoveries=self._goals.falls,
                distance_remaining=remaining.metres,
            )
            request.handle.publish_feedback(feedback)

    def _on_goal(self, handle: ServerGoalHandle) -> None:
        """Goals are taken here, in the order in which they came; rclpy's tasks keep no order."""
        self._requests[bytes(handle.goal_id.uuid)] = request = _Request(handle)
        self._take_goal(handle.request.pose, request)
        handle.execute()

    def _on_cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if self._requests[bytes(handle.goal_id.uuid)] is not self._goals.client:
            return CancelResponse.REJECT  # it has just ended
        self._goals.end()
        return CancelResponse.ACCEPT

    async def _await_result(self, handle: ServerGoalHandle) -> NavigateToPose.Result:
        key, result = bytes(handle.goal_id.uuid), NavigateToPose.Result()
        failure = await self._requests[key].failure
        del self._requests[key]
        self._ended_at = time.monotonic()
        if handle.is_cancel_requested:
            handle.canceled()
        elif not failure:
            handle.succeed()
        else:
            handle.abort()
            if hasattr(result, "error_msg"):  # Humble's result is empty
                result.error_code, result.error_msg = FAILED, failure
        return result
