"""The planner's requests on `execute_skill`. Outcomes come on policy/state, tied to a tick."""

from builtin_interfaces.msg import Time
from rclpy.action import ActionClient
from rclpy.node import Node

from lbf_common.node import to_nanoseconds, to_stamp
from lbf_common.timeline import PERIOD
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PolicyState
from lbf_planner.inputs import Decision
from lbf_planner.messages import OUTCOMES, Outcome

# Of its reports, within which the policy node must acknowledge a request. Not seconds: the report
# that follows a slow tick of the planner's is late, and yet was sent before the request came.
PATIENCE_TICKS = 50


class SkillClient:
    def __init__(self, node: Node) -> None:
        self._client = ActionClient(node, ExecuteSkill, "execute_skill")
        self.sent = Time()  # `start` of the latest request
        self.overruled = False  # at this tick, the policy took up someone else's
        self._taken = Time()  # `start` of the latest that the policy took
        self._waited: int | None = None  # ticks, while the policy has yet to take it

    @property
    def ready(self) -> bool:
        """Until then, a request could be lost."""
        return bool(self._client.server_is_ready())

    def send(self, decision: Decision, tick: Time) -> None:
        self.sent, self._waited = to_stamp(to_nanoseconds(tick) + PERIOD), 0
        # The planner has checked the ground itself.
        goal = ExecuteSkill.Goal(skill=decision.start, start=self.sent, blind=True)
        goal.obstacle = [float(value) for value in decision.obstacle]
        if decision.heading is not None:
            goal.use_heading, goal.heading = True, float(decision.heading)
        self._client.send_goal_async(goal)

    def outcome(self, report: PolicyState) -> Outcome:
        """Of the latest request. Call once a tick."""
        if self._waited is not None and report.goal != self._taken:
            self._waited, self._taken = None, self.sent
        self.overruled, self._taken = report.goal != self._taken, report.goal
        if self._waited is None:
            return OUTCOMES[report.status]
        self._waited += 1
        return "running" if self._waited < PATIENCE_TICKS else "failed"
