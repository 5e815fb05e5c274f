"""The planner node: one answer to each policy state, and one to each depth image."""

import math
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from lbf_common.errors import InputError
from lbf_common.node import LATCHED, RELIABLE, WARN, Health, LbfNode, run_node, to_nanoseconds
from lbf_common.settings import SKILLS
from lbf_common.timeline import Timeline
from lbf_description.robot import JOINTS
from lbf_interfaces.msg import MapUpdate, PlannerState, PolicyState, SkillScores
from lbf_planner import messages
from lbf_planner.autonomy import Autonomy
from lbf_planner.display import Display
from lbf_planner.goals import Client, Goals, Patience
from lbf_planner.inputs import RobotState, Settings
from lbf_planner.parameters import Parameters
from lbf_planner.planner import State
from lbf_planner.shadow import Proposal
from lbf_planner.skill_client import SkillClient
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import NECK

if TYPE_CHECKING:
    from lbf_planner.navigate_server import NavigateServer

REPEAT_TICKS, FEEDBACK_TICKS = 5, 10  # between messages on cmd_vel and gaze; and the action's
AHEAD = 500_000_000  # ns by which a capture may be later than the last tick
UNPAIRED = 100  # scores that may come while the mapper works on one frame
NOTICE = 10.0  # s of wall time for which a refused goal is a warning
# s that a route may keep the interpreter from a tick. A tick has to ask for it many times, so
# Python's own 5 ms would add up to most of the route's time.
SWITCH_INTERVAL = 0.0001


class PlannerNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("planner", **node_kwargs)
        self._settings, patience = Settings(), Patience()
        self._live = Parameters(self, self._settings, patience)
        folder = self.declare("skills", "", SKILLS, read_only=True)
        text = "Finish each route within its tick, since the plant waits."
        lockstep = self.declare("lockstep", False, text, read_only=True)
        worker = None if lockstep else ThreadPoolExecutor(1, "routes")
        self._autonomy = Autonomy(load_catalogue(folder), self._settings, worker)
        autonomy = self.declare("autonomy", False, "Start in autonomous mode.", read_only=True)
        self._only_propose = self.declare("shadow", False, "Refuse autonomy.", read_only=True)
        self._autonomy.switch(autonomy and not self._only_propose)
        self._goals = Goals(self._autonomy, patience)
        self._timeline, self._ticks, self._state = Timeline(), 0, PlannerState()
        self._robot: RobotState | None = None
        self._held: bool | None = None  # by the driver, at the last tick
        self._frames = 0  # that had come when `free` was measured
        self._refusal, self._refused_at = "", -math.inf  # of the latest goal; wall seconds

        self._states = self.create_publisher(PlannerState, "planner/state", LATCHED)
        self._cmd_vel = self.create_publisher(Twist, "cmd_vel", RELIABLE)
        self._gaze = self.create_publisher(JointState, "gaze", RELIABLE)
        self._display, self._skills = Display(self, self._autonomy), SkillClient(self)
        self.create_subscription(PolicyState, "policy/state", self._on_tick, RELIABLE)
        frames = {"skill_scores": SkillScores, "map_update": MapUpdate}
        self.subscribe_paired(frames, self._on_frame, keep=UNPAIRED)
        # Volatile, so that a planner which starts again does not hear a goal that was latched.
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, RELIABLE)
        self.create_service(SetBool, "autonomy", self._on_autonomy)
        self._navigation: NavigateServer | None = None
        if find_spec("nav2_msgs"):
            from lbf_planner import navigate_server

            self._navigation = navigate_server.NavigateServer(self, self._goals, self._on_goal)

    def health(self) -> Health:
        state = self._state
        values = {"state": state.state, "skill": state.skill, "reason": state.reason}
        values |= {"goal": self._goals.summary, "refused goal": self._refusal}
        problems = [
            self._refusal * (time.monotonic() - self._refused_at < NOTICE),
            state.halted if self._ticks else "nothing from the policy node yet",
        ]
        problem = "; ".join(filter(None, problems))
        return Health(WARN, problem, values) if problem else Health(values=values)

    def wind_down(self) -> bool:
        self._goals.end("the planner is shutting down")
        return not self._navigation or self._navigation.idle

    def _on_autonomy(self, request: SetBool.Request, response: SetBool.Response) -> Any:
        if request.data and (self._only_propose or self._held):
            reason = "this is shadow mode" if self._only_propose else "call `enable` first"
            response.success, response.message = False, reason
            return response
        self._autonomy.switch(request.data)
        if not request.data:
            self._cmd_vel.publish(Twist())
        mode = f"autonomous; goal: {self._goals.summary}" if request.data else "manual"
        response.success, response.message = True, mode
        return response

    def _on_goal(self, goal: PoseStamped, client: Client | None = None) -> None:
        try:
            if self._only_propose:
                raise InputError("this is shadow mode")
            place = messages.goal_in_odom(goal, self._robot.place if self._robot else None)
        except InputError as error:
            self._refusal, self._refused_at = f"refused a goal: {error}", time.monotonic()
            self.get_logger().error(self._refusal)
            if client:
                client.ended(str(error))
        else:
            self._refusal = ""
            self._goals.begin(place, client)

    def _on_frame(self, scores: SkillScores, update: MapUpdate) -> None:
        surroundings, timeline = self._autonomy.surroundings, self._timeline
        if scores.header.stamp != self._state.frame:
            captured = timeline.time_of(to_nanoseconds(scores.header.stamp))
            # After the clock has stepped, a camera's stamp may mean nothing: it is not fresh.
            if captured <= timeline.now + AHEAD:
                surroundings.see(messages.frame(timeline.seconds(captured), scores, update))
            smoothed = surroundings.selector.smoothed
            self._state.skills, self._state.scores = list(smoothed), list(smoothed.values())
        self._state.frame = scores.header.stamp
        self._states.publish(self._state)

    def _on_tick(self, report: PolicyState) -> None:
        if not self._ticks and not self._skills.ready:
            return
        if self._ticks and report.header.stamp == self._state.header.stamp:
            self._states.publish(self._state)  # the sender did not hear the answer
            return
        self._ticks += 1
        self._live.refresh()
        self._timeline.advance(to_nanoseconds(report.header.stamp))
        now = self._timeline.seconds(self._timeline.now)
        self._robot = robot = messages.robot_state(report, now, self._skills.outcome(report))
        self._decide(report, robot)
        self._states.publish(self._state)
        self._display.tick(robot, report.header)
        if self._navigation and self._goals.client and self._ticks % FEEDBACK_TICKS == 0:
            pose = PoseStamped(header=report.header, pose=report.torso)
            self._navigation.report(pose, self._goals.remaining(robot))

    def _decide(self, report: PolicyState, robot: RobotState) -> None:
        state, autonomy, goals = self._state, self._autonomy, self._goals
        if report.held and self._held is False:  # so that it does not set off when enabled again
            goals.end("the goal was dropped when the driver stopped the robot")
            autonomy.forget()
            self._cmd_vel.publish(Twist())
        state.header, state.autonomous, self._held = report.header, autonomy.on, report.held
        driving = autonomy.on and not report.held
        proposal = Proposal() if driving else autonomy.watch(robot, self._skills.overruled)
        state.proposal, state.in_place = proposal.skill, proposal.in_place
        state.fitting, state.obstacle = list(proposal.fitting), list(proposal.obstacle)
        if self._frames != autonomy.surroundings.frames:
            self._frames, state.free = autonomy.surroundings.frames, autonomy.free(robot)
        if driving:
            self._drive(robot)
        else:
            state.skill, state.reason, state.halted = report.skill, proposal.advice or "manual", ""
            state.state, state.velocity = State.PAUSED.value, Twist()
        goals.tick(robot.time, driving, state.halted)
        state.has_goal = bool(autonomy.goal)

    def _drive(self, robot: RobotState) -> None:
        state, decision, planner = self._state, self._autonomy.drive(robot), self._autonomy.planner
        assert planner
        state.skill, state.reason, state.halted = planner.skill, planner.reason, decision.halted
        state.state, state.gaze = planner.state.value, [float(angle) for angle in planner.gaze]
        if planner.state is State.ARRIVED and self._goals.failure:  # it stands, but not at a goal
            state.state, state.halted = State.HALTED.value, self._goals.failure
        linear, angular = state.velocity.linear, state.velocity.angular
        linear.x, linear.y, angular.z = decision.velocity.tolist()
        if decision.start:
            self._skills.send(decision, state.header.stamp)
            state.goal = self._skills.sent
        if self._ticks % REPEAT_TICKS == 0:
            self._cmd_vel.publish(state.velocity)
            self._gaze.publish(
                JointState(header=state.header, name=JOINTS[NECK], position=list(state.gaze))
            )


def main() -> int:
    sys.setswitchinterval(SWITCH_INTERVAL)
    return run_node(PlannerNode)
