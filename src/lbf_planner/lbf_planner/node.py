"""The planner node: one answer to each policy state, and one to each depth image."""

from typing import Any

from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from visualization_msgs.msg import MarkerArray

from lbf_common.errors import InputError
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
from lbf_interfaces.msg import MapUpdate, PlannerState, PolicyState, SkillScores
from lbf_planner import display, messages
from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Decision, RobotState, Settings
from lbf_planner.planner import State
from lbf_planner.shadow import Proposal
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import NECK

TICK = NANOSECONDS // RATE_HZ
REPEAT_TICKS = 5  # between messages on cmd_vel and gaze
SHOW_TICKS, MAP_TICKS = 25, 50  # between those on plan and markers; and on map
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
    "goal_tolerance": ("Metres from a goal that will do, if it cannot stand there.", (0.05, 2.0)),
    "use_scores": ("Let the classifier choose among the skills that fit.", None),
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
        self._robot: RobotState | None = None

        self._states = self.create_publisher(PlannerState, "planner/state", LATCHED)
        self._cmd_vel = self.create_publisher(Twist, "cmd_vel", RELIABLE)
        self._gaze = self.create_publisher(JointState, "gaze", RELIABLE)
        self._plan = self.create_publisher(Path, "plan", RELIABLE)
        self._map = self.create_publisher(OccupancyGrid, "map", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", RELIABLE)
        self._client = ActionClient(self, ExecuteSkill, "execute_skill")
        self.create_subscription(PolicyState, "policy/state", self._on_tick, RELIABLE)
        self.subscribe_paired(
            {"skill_scores": SkillScores, "map_update": MapUpdate}, self._on_frame
        )
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self.create_service(SetBool, "autonomy", self._on_autonomy)

    def health(self) -> Health:
        state = self._state
        values = {"state": state.state, "skill": state.skill, "reason": state.reason}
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
        fresh = not self._ticks or report.header.stamp != self._state.header.stamp
        if fresh:
            self._ticks += 1
            self._decide(report)
        self._states.publish(self._state)
        if fresh and self._robot and self._ticks % SHOW_TICKS == 0:
            self._show(self._robot)

    def _on_frame(self, scores: SkillScores, update: MapUpdate) -> None:
        surroundings = self._autonomy.surroundings
        if scores.header.stamp != self._state.frame:
            captured = self._timeline.time_of(to_nanoseconds(scores.header.stamp))
            # After the clock has stepped, a camera's stamp may mean nothing: it is not fresh.
            if captured <= self._timeline.now + AHEAD:
                surroundings.see(messages.frame(captured / NANOSECONDS, scores, update))
            smoothed = surroundings.selector.smoothed
            self._state.skills, self._state.scores = list(smoothed), list(smoothed.values())
        self._state.frame = scores.header.stamp
        self._states.publish(self._state)

    def _on_goal(self, goal: PoseStamped) -> None:
        place = self._robot.place if self._robot else None
        try:
            self._autonomy.aim(messages.goal_in_odom(goal, place))
        except InputError as error:
            self.get_logger().error(f"goal_pose: {error}")

    def _decide(self, report: PolicyState) -> None:
        if report.held and self._held is False:  # so that it does not set off when enabled again
            self._autonomy.forget()
            self._cmd_vel.publish(Twist())
        state, autonomy, self._held = self._state, self._autonomy, report.held
        for name in PARAMETERS:
            setattr(self._settings, name, self.setting(name))
        self._robot = robot = self._robot_state(report)
        state.header, state.autonomous = report.header, autonomy.on
        others_goal = self._awaited is None and report.goal != self._known_goal
        driving, self._known_goal = autonomy.on and not report.held, report.goal
        proposal = Proposal() if driving else autonomy.watch(robot, others_goal)
        state.proposal, state.in_place = proposal.skill, proposal.in_place
        state.fitting, state.obstacle = list(proposal.fitting), list(proposal.obstacle)
        state.free, state.has_goal = autonomy.free(robot), bool(autonomy.goal)
        if not driving:
            state.skill, state.reason, state.halted = report.skill, proposal.advice or "manual", ""
            state.state, state.velocity = State.PAUSED.value, Twist()
            return
        decision, planner = autonomy.drive(robot), autonomy.planner
        assert planner
        state.skill, state.reason, state.halted = planner.skill, planner.reason, decision.halted
        state.state, state.gaze = planner.state.value, [float(angle) for angle in planner.gaze]
        linear, angular = state.velocity.linear, state.velocity.angular
        linear.x, linear.y, angular.z = decision.velocity.tolist()
        if decision.start:
            self._send_goal(decision)
        if self._ticks % REPEAT_TICKS == 0:
            self._cmd_vel.publish(state.velocity)
            self._gaze.publish(
                JointState(header=state.header, name=JOINTS[NECK], position=list(state.gaze))
            )

    def _send_goal(self, decision: Decision) -> None:
        self._state.goal = to_stamp(to_nanoseconds(self._state.header.stamp) + TICK)
        self._awaited = self._timeline.now
        # It has checked the ground itself.
        goal = ExecuteSkill.Goal(skill=decision.start, start=self._state.goal, blind=True)
        goal.obstacle = [float(value) for value in decision.obstacle]
        if decision.heading is not None:
            goal.use_heading, goal.heading = True, float(decision.heading)
        self._client.send_goal_async(goal)  # its outcome comes on policy/state, tied to a tick

    def _robot_state(self, report: PolicyState) -> RobotState:
        self._timeline.advance(to_nanoseconds(report.header.stamp))
        now, outcome = self._timeline.now, messages.OUTCOMES[report.status]
        if self._awaited is not None and report.goal != self._known_goal:
            self._awaited, self._known_goal = None, self._state.goal
        if self._awaited is not None:
            outcome = "running" if now - self._awaited < GOAL_TIMEOUT else "failed"
        return messages.robot_state(report, now / NANOSECONDS, outcome)

    def _show(self, robot: RobotState) -> None:
        autonomy, header = self._autonomy, self._state.header
        journey = autonomy.planner.journey if autonomy.planner and autonomy.on else None
        route, ground = journey.navigator.route if journey else None, autonomy.surroundings.ground
        if self._plan.get_subscription_count():
            self._plan.publish(display.path(route, ground, header))
        if self._markers.get_subscription_count():
            self._markers.publish(display.markers(journey, autonomy.goal, ground, header))
        # A late joiner gets the last map, so now and then one goes out though nobody listens.
        period = MAP_TICKS if self._map.get_subscription_count() else 5 * MAP_TICKS
        if self._ticks % period == 0:
            survey = autonomy.surroundings.whole(robot.place, robot.time)
            self._map.publish(display.occupancy_grid(survey, header))


def main() -> int:
    return run_node(PlannerNode)
