"""The planner node: one answer to each policy state, and one to each depth image."""

import math
from typing import Any, Literal

from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from lbf_common.node import (
    LATCHED,
    NANOSECONDS,
    RELIABLE,
    WARN,
    Health,
    LbfNode,
    run_node,
    to_nanoseconds,
    to_stamp,
)
from lbf_common.settings import SKILLS
from lbf_common.timeline import Timeline
from lbf_description.robot import JOINTS, RATE_HZ
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import Obstacle, PlannerState, PolicyState, SkillScores
from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Body, Decision, Edge, Frame, Place, Settings
from lbf_planner.shadow import Proposal
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import NECK
from lbf_skills.sensed import heading

TICK = NANOSECONDS // RATE_HZ
REPEAT_TICKS = 5  # between messages on cmd_vel and gaze
GOAL_TIMEOUT = NANOSECONDS  # for the policy node to acknowledge a goal
AHEAD = NANOSECONDS // 2  # by which a capture may be later than the last tick
PARAMETERS = {
    "confidence": ("Smoothed score above which a skill is chosen.", (0.5, 1.0)),
    "fall_tilt": ("Radians from the skill's attitude that count as a fall.", (0.3, 0.85)),
    "fall_patience": ("Seconds of such a tilt that need no confirming by depth.", (0.0, 2.0)),
    "prone_depth": ("Face down, depth all nearer than this (m) confirms a fall.", (0.05, 0.5)),
    "supine_depth": ("Face up, depth all farther than this (m) confirms a fall.", (0.3, 2.0)),
    "depth_timeout": ("Seconds since the last capture after which the robot stops.", (0.1, 3.0)),
    "retries": ("Falls or failures at one obstacle after which it still tries again.", (0, 5)),
    "speed_scale": ("Share of each gait's cruising speed.", (0.3, 1.0)),
}
Outcome = Literal["idle", "running", "succeeded", "failed"]
OUTCOMES: dict[int, Outcome] = {
    PolicyState.IDLE: "idle",
    PolicyState.RUNNING: "running",
    PolicyState.SUCCEEDED: "succeeded",
    PolicyState.FAILED: "failed",
}


class PlannerNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("planner", **node_kwargs)
        self._settings = Settings()
        for name, (description, limits) in PARAMETERS.items():
            self.declare(name, getattr(self._settings, name), description, limits)
        folder = self.declare("skills", "", SKILLS, read_only=True)
        self._autonomy = Autonomy(load_catalogue(folder), self._settings)
        autonomy = self.declare("autonomy", False, "Start in autonomous mode.", read_only=True)
        self._only_propose = self.declare("shadow", False, "Refuse autonomy.", read_only=True)
        self._autonomy.switch(autonomy and not self._only_propose)
        self._timeline = Timeline()
        self._awaited: int | None = None  # when it sent a goal that the policy has yet to take
        self._held: bool | None = None  # by the driver, at the last tick
        self._state = PlannerState()
        self._known_goal = self._state.goal  # the stamp of the latest that the policy took
        self._ticks = 0

        self._states = self.create_publisher(PlannerState, "planner/state", LATCHED)
        self._cmd_vel = self.create_publisher(Twist, "cmd_vel", RELIABLE)
        self._gaze = self.create_publisher(JointState, "gaze", RELIABLE)
        self._client = ActionClient(self, ExecuteSkill, "execute_skill")
        self.create_subscription(PolicyState, "policy/state", self._on_tick, RELIABLE)
        self.subscribe_paired({"skill_scores": SkillScores, "obstacle": Obstacle}, self._on_frame)
        self.create_service(SetBool, "autonomy", self._on_autonomy)

    def health(self) -> Health:
        state = self._state
        values = {"autonomous": state.autonomous, "skill": state.skill, "reason": state.reason}
        problem = state.halted if self._ticks else "nothing from the policy node yet"
        return Health(WARN, problem, values) if problem else Health(values=values)

    def _on_autonomy(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        if request.data and (self._only_propose or self._held):
            reason = "this is shadow mode" if self._only_propose else "call `enable` first"
            response.success, response.message = False, reason
            return response
        self._autonomy.switch(request.data)
        if not request.data:
            self._cmd_vel.publish(Twist())
        response.success, response.message = True, "autonomous" if request.data else "manual"
        return response

    def _on_tick(self, report: PolicyState) -> None:
        if not self._ticks and not self._client.server_is_ready():
            return  # a goal sent now could be lost
        if not self._ticks or report.header.stamp != self._state.header.stamp:
            self._ticks += 1
            self._decide(report)
        self._states.publish(self._state)

    def _on_frame(self, scores: SkillScores, obstacle: Obstacle) -> None:
        if scores.header.stamp != self._state.frame:
            captured = self._timeline.time_of(to_nanoseconds(scores.header.stamp))
            # After the clock has stepped, a camera's stamp may mean nothing: it is not fresh.
            if captured <= self._timeline.now + AHEAD:
                self._autonomy.see(_frame(captured, scores, obstacle))
            smoothed = self._autonomy.selector.smoothed
            self._state.skills, self._state.scores = list(smoothed), list(smoothed.values())
        self._state.frame = scores.header.stamp
        self._states.publish(self._state)

    def _decide(self, report: PolicyState) -> None:
        if report.held and self._held is False:  # so that it does not set off when enabled again
            self._autonomy.forget()
            self._cmd_vel.publish(Twist())
        state, autonomy, self._held = self._state, self._autonomy, report.held
        for name in PARAMETERS:
            setattr(self._settings, name, self.setting(name))
        state.header, state.autonomous, body = report.header, autonomy.on, self._body(report)
        others_goal = self._awaited is None and report.goal != self._known_goal
        proposal = Proposal() if autonomy.on else autonomy.watch(body, others_goal)
        self._known_goal, planner = report.goal, autonomy.planner
        state.proposal, state.in_place = proposal.skill, proposal.in_place
        state.cramped, state.free = proposal.cramped, autonomy.free(body)
        if not (planner and autonomy.on) or report.held:
            state.skill, state.reason, state.halted = report.skill, proposal.advice or "manual", ""
            state.velocity = Twist()
            return
        decision = planner.tick(body)
        state.skill, state.reason, state.halted = planner.skill, planner.reason, decision.halted
        state.gaze = planner.gaze
        linear, angular = state.velocity.linear, state.velocity.angular
        linear.x, linear.y, angular.z = decision.velocity.tolist()
        if decision.start:
            self._send_goal(decision)
        if self._ticks % REPEAT_TICKS == 0:
            self._cmd_vel.publish(state.velocity)
            self._gaze.publish(
                JointState(header=state.header, name=JOINTS[NECK], position=planner.gaze)
            )

    def _send_goal(self, decision: Decision) -> None:
        self._state.goal = to_stamp(to_nanoseconds(self._state.header.stamp) + TICK)
        self._awaited = self._timeline.now
        # It has checked the ground itself.
        goal = ExecuteSkill.Goal(skill=decision.start, start=self._state.goal, blind=True)
        if decision.heading is not None:
            goal.use_heading, goal.heading = True, float(decision.heading)
        self._client.send_goal_async(goal)  # its outcome comes on policy/state, tied to a tick

    def _body(self, report: PolicyState) -> Body:
        self._timeline.advance(to_nanoseconds(report.header.stamp))
        now, outcome = self._timeline.now, OUTCOMES[report.status]
        if self._awaited is not None and report.goal != self._known_goal:
            self._awaited, self._known_goal = None, self._state.goal
        if self._awaited is not None:
            outcome = "running" if now - self._awaited < GOAL_TIMEOUT else "failed"
        turn, position = report.torso.orientation, report.torso.position
        attitude = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
        return Body(
            time=now / NANOSECONDS,
            place=Place(position.x, position.y, float(heading(attitude))),
            skill=report.skill,
            goal=outcome,
            pose=report.pose,
            still=report.still,
            tilt_error=report.tilt_error,
            pitch=math.atan2(attitude[2, 0], math.hypot(*attitude[:2, 0])),
            rise=report.rise,
        )


def _frame(captured: int, scores: SkillScores, obstacle: Obstacle) -> Frame:
    edges = [
        Edge(
            "far" if e.side == e.FAR else "near",
            Place(e.x, e.y, e.heading),
            e.width,
            e.height,
            e.overhead,
        )
        for e in obstacle.edges
    ]
    usable = all(map(math.isfinite, scores.scores))
    return Frame(
        time=captured / NANOSECONDS,
        scores=dict(zip(scores.skills, scores.scores, strict=False)) if usable else {},
        nearest=scores.nearest,
        farthest=scores.farthest,
        edges=tuple(edges),
        free=obstacle.free,
    )


def main() -> int:
    return run_node(PlannerNode)
