"""The action `execute_skill`: each goal, from its arrival to its result."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node
from rclpy.task import Future

from lbf_common.node import to_nanoseconds
from lbf_common.timeline import PERIOD, Timeline
from lbf_interfaces.action import ExecuteSkill
from lbf_policy.arbiter import Arbiter
from lbf_policy.executor import Executor, Goal
from lbf_skills.sizing import Measurement

FEEDBACK_TICKS = 10
GOALS_KEPT = 100


@dataclass
class Request:
    stamp: int  # ns, as the sender gave it; 0 is at once
    start: int  # ns on the timeline
    goal: Goal
    blind: bool = False
    handle: ServerGoalHandle | None = None
    over: Future = field(default_factory=Future)
    handed_on: bool = False


class SkillServer:
    """Cancelling is refused: half way through, a skill has no safe place to stop."""

    def __init__(
        self,
        node: Node,
        skills: Executor,
        arbiter: Arbiter,
        timeline: Timeline,
        on_goal: Callable[[], None],
    ) -> None:
        self._skills, self._arbiter, self._timeline = skills, arbiter, timeline
        self._on_goal = on_goal
        self._requests: list[Request] = []
        self.latest = Request(0, 0, Goal("", success=True))  # handed on to the executor
        self.stamps = deque[int](maxlen=GOALS_KEPT)  # of the latest goals that had one
        self._server = ActionServer(node, ExecuteSkill, "execute_skill", self._execute)

    def hand_on(self, oldest: float) -> None:
        """Those that are due. What the planner said before `oldest` no longer counts."""
        for request in self._requests:
            if request.handed_on or request.start > self._timeline.now + PERIOD // 2:
                continue
            goal, request.handed_on = request.goal, True
            objection = self._arbiter.objection(goal.skill, self._skills, oldest)
            if objection and not request.blind:
                goal.finish(False, objection)
            else:
                self._skills.request(goal)
            # A person's goal that is refused must not hide the outcome of the planner's.
            if request.stamp or goal.success is None:
                self.latest = replace(request, stamp=request.stamp or self._timeline.stamp or 0)

    def report(self, tick: int) -> None:
        for request in self._requests:
            if request.goal.success is not None:
                request.over.set_result(None)
            elif request.handle and request.goal.started and tick % FEEDBACK_TICKS == 0:
                feedback = ExecuteSkill.Feedback(progress=self._skills.progress)
                request.handle.publish_feedback(feedback)
        self._requests = [request for request in self._requests if request.goal.success is None]

    async def _execute(self, handle: ServerGoalHandle) -> ExecuteSkill.Result:
        wish = handle.request
        goal = Goal(wish.skill, wish.heading if wish.use_heading else None)
        if len(wish.obstacle) not in (0, len(Measurement._fields)):
            handle.abort()
            return ExecuteSkill.Result(message=f"obstacle: give {', '.join(Measurement._fields)}")
        goal.obstacle = list(wish.obstacle) or self._arbiter.obstacle(wish.skill)
        stamp = to_nanoseconds(wish.start)
        request = Request(stamp, stamp and self._timeline.time_of(stamp), goal, wish.blind, handle)
        self._requests.append(request)
        self.stamps.extend(filter(None, [stamp]))
        self._on_goal()
        await request.over
        if goal.success:
            handle.succeed()
        else:
            handle.abort()
        return ExecuteSkill.Result(success=bool(goal.success), message=goal.message)
