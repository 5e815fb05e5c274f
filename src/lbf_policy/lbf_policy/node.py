"""The policy node: one answer to each joint state."""

import math
import time
from array import array
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

from lbf_common.arrays import Array
from lbf_common.modes import FOLLOWING, STOPPING_SECONDS, Mode
from lbf_common.node import (
    ERROR,
    LATCHED,
    NANOSECONDS,
    RELIABLE,
    Health,
    LbfNode,
    run_node,
    to_nanoseconds,
    to_stamp,
)
from lbf_common.settings import SKILLS
from lbf_common.timeline import Timeline
from lbf_description.robot import JOINTS, RATE_HZ, VARIANTS, load_robot
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import CameraMotion, JointForecast, PlannerState, PolicyState
from lbf_policy.arbiter import Advice, Arbiter, Wish
from lbf_policy.executor import Executor, Goal
from lbf_policy.forecast import HORIZON
from lbf_policy.odometry import TWIST_VARIANCES, Odometry
from lbf_policy.readings import Readings
from lbf_policy.room import RoomAhead
from lbf_policy.sightings import Sightings
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import NECK
from lbf_skills.sensed import Sensed
from lbf_skills.sizing import Measurement

TICK = NANOSECONDS // RATE_HZ
JITTER = 0.8  # ticks by which a reading may be late before one counts as missing
FEEDBACK_TICKS = 10
GOALS_KEPT = 100
DRIVER_GONE = 2.0  # s with no readings
WIND_DOWN = STOPPING_SECONDS + 1.0  # s, at most: just beyond what the driver waits


@dataclass
class _Request:
    """An action goal, from its arrival to its result."""

    stamp: int  # ns, as the sender gave it; 0 is at once
    start: int  # ns on the timeline
    goal: Goal
    blind: bool = False
    handle: ServerGoalHandle | None = None
    over: Future = field(default_factory=Future)
    handed_on: bool = False


class PolicyNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("policy", **node_kwargs)
        variant = self.declare("robot", "2xc", "The variant.", choices=VARIANTS, read_only=True)
        folder = self.declare("skills", "", SKILLS, read_only=True)
        self._lockstep = self.declare(
            "lockstep", False, "Wait for the planner's answer to each tick.", read_only=True
        )
        self.declare("command_timeout", 0.3, "Seconds until a velocity expires.", (0.05, 1.0))
        robot = load_robot(variant)
        self._catalogue = catalogue = load_catalogue(folder)
        self.skills, self._arbiter = Executor(robot, catalogue), Arbiter(catalogue)
        self._odometry, self._sensors, self._room = Odometry(robot), Readings(), RoomAhead()
        self._sightings = Sightings(self._lockstep)

        self._timeline = Timeline()  # of the ticks answered
        self._ticks = 0
        self._fault = "no joint states yet"
        self._readings: tuple[JointState, Imu] | None = None  # waiting for the planner
        self._answers: tuple[Any, ...] = ()
        self._commands = JointState(name=JOINTS)
        self._plan, self._plan_is_new = PlannerState(), False
        self._mode = ""  # the driver's; empty if there is none
        self._heard_at, self._leaving_at = 0.0, math.inf  # wall seconds
        self._requests: list[_Request] = []
        self._latest = _Request(0, 0, Goal("", success=True))  # handed on to the executor
        self._stamps = deque[int](maxlen=GOALS_KEPT)  # of the latest goals that had one

        self._outputs = (
            self.create_publisher(JointState, "joint_commands", RELIABLE),
            self.create_publisher(PolicyState, "policy/state", RELIABLE),
            self.create_publisher(OdometryMessage, "odom", RELIABLE),
        )
        self._forecasts = self.create_publisher(JointForecast, "joint_forecast", RELIABLE)
        self.subscribe_paired({"joint_states": JointState, "imu/data": Imu}, self._on_readings)
        self.create_subscription(PlannerState, "planner/state", self._on_plan, LATCHED)
        self.create_subscription(CameraMotion, "depth/motion", self._on_motion, RELIABLE)
        self.create_subscription(String, "driver/mode", self._on_mode, LATCHED)
        self.create_subscription(Twist, "cmd_vel", self._on_cmd_vel, RELIABLE)
        self.create_subscription(JointState, "gaze", self._on_gaze, RELIABLE)
        # Cancelling is refused, as by default: half way through, a skill has no safe place to stop.
        self._server = ActionServer(self, ExecuteSkill, "execute_skill", self._execute)

    def health(self) -> Health:
        values = {"skill": self.skills.skill, "pose": self.skills.pose, "ticks": self._ticks}
        values["oldest reading, s"] = self._sensors.ages.max() / RATE_HZ
        return Health(ERROR, self._fault, values) if self._fault else Health(values=values)

    def wind_down(self) -> bool:
        """A real robot is kept on its feet until the driver takes over."""
        self._leaving_at = min(self._leaving_at, time.monotonic() + WIND_DOWN)
        at_rest = self.skills.still and self._latest.goal.success is not None
        over = time.monotonic() > min(self._leaving_at, self._heard_at + DRIVER_GONE)
        return self._mode not in FOLLOWING or over or (self._mode == Mode.ON and at_rest)

    def _on_mode(self, mode: String) -> None:
        self._mode = mode.data

    def _on_readings(self, joints: JointState, imu: Imu) -> None:
        self._heard_at = time.monotonic()
        if self._answers and to_nanoseconds(joints.header.stamp) == self._timeline.stamp:
            self._publish()  # the sender did not hear the answer
        else:
            self._readings = joints, imu
            self._tick_if_ready()

    def _on_plan(self, plan: PlannerState) -> None:
        self._plan, said = plan, self._timeline.time_of(to_nanoseconds(plan.header.stamp))
        self._plan_is_new = True
        # One that was kept for late joiners may be from before the clock stepped back.
        wish = Wish(said, _velocity(plan.velocity), np.array(plan.gaze))
        wish = wish if said <= self._timeline.now else Wish()
        ground = tuple(plan.fitting), tuple(plan.obstacle)
        self._arbiter.hear_planner(
            Advice(wish, plan.autonomous, plan.proposal, plan.reason, *ground)
        )
        self._sightings.hear_planner(plan)
        self._tick_if_ready()

    def _on_motion(self, motion: CameraMotion) -> None:
        self._sightings.hear(motion)
        self._tick_if_ready()

    def _on_cmd_vel(self, twist: Twist) -> None:
        self._arbiter.hear_person(self._timeline.now, _velocity(twist))

    def _on_gaze(self, gaze: JointState) -> None:
        angles = dict(zip(gaze.name, gaze.position, strict=False))
        neck = np.array([angles.get(name, np.nan) for name in JOINTS[NECK]])
        if np.isfinite(neck).all():
            self._arbiter.gaze = neck

    async def _execute(self, handle: ServerGoalHandle) -> ExecuteSkill.Result:
        wish = handle.request
        goal = Goal(wish.skill, wish.heading if wish.use_heading else None)
        if len(wish.obstacle) not in (0, len(Measurement._fields)):
            handle.abort()
            return ExecuteSkill.Result(message=f"obstacle: give {', '.join(Measurement._fields)}")
        goal.obstacle = list(wish.obstacle) or self._arbiter.obstacle(wish.skill)
        stamp = to_nanoseconds(wish.start)
        request = _Request(stamp, stamp and self._timeline.time_of(stamp), goal, wish.blind, handle)
        self._requests.append(request)
        self._stamps.extend(filter(None, [stamp]))
        self._tick_if_ready()
        await request.over
        if goal.success:
            handle.succeed()
        else:
            handle.abort()
        return ExecuteSkill.Result(success=bool(goal.success), message=goal.message)

    def _tick_if_ready(self) -> None:
        if self._readings is None or (self._lockstep and self._planner_is_behind()):
            return
        (joints, imu), self._readings = self._readings, None
        try:
            # A driver judges for itself how long a servo may be silent.
            sensed = self._sensors.take(joints, imu, math.inf if self._mode else HORIZON + 1)
        except ValueError as error:
            self._fault = str(error)  # no answer is safer than one to a made-up reading
            return
        self._fault, self._ticks, executor = "", self._ticks + 1, self.skills
        missed = int(self._timeline.advance(to_nanoseconds(imu.header.stamp)) / TICK - JITTER)
        mode = self._mode if self._leaving_at == math.inf else Mode.STOPPING.value
        executor.refusal = "" if mode in ("", Mode.ON) else f"the driver's mode is {mode}"
        if self._mode not in ("", *FOLLOWING):
            executor.let_go()
        executor.skip(missed)
        self._odometry.skip(missed, executor.stepping)
        oldest = self._timeline.now - self.setting("command_timeout") * NANOSECONDS
        # In a gap nobody could speak, so what they last said stands for one more tick.
        oldest -= min(missed, HORIZON) * TICK
        self._hand_on_goals(oldest)
        targets = executor.tick(sensed, *self._arbiter.wishes(oldest))
        self._commands.position = array("d", targets.tobytes())
        self._commands.header.stamp = imu.header.stamp
        self._outputs[0].publish(self._commands)  # first: only the servos are waiting
        if self._mode in FOLLOWING:
            rows = array("f", executor.forecast().astype(np.float32).tobytes())
            self._forecasts.publish(JointForecast(header=self._commands.header, positions=rows))
        self._odometry.update(sensed.joints[0], sensed.attitude[0])
        self._answers = self._commands, *self._reports(imu, sensed)
        self._publish(first=1)
        for sighting in self._sightings.take(self._timeline):
            self._odometry.correct(sighting)
        self._report_on_goals()

    def _planner_is_behind(self) -> bool:
        """It has yet to answer the last tick, or the goal or frame that it names is on its way."""
        answered = to_nanoseconds(self._plan.header.stamp) == self._timeline.stamp
        goal = to_nanoseconds(self._plan.goal)
        complete = goal in (0, *self._stamps) and not self._sightings.behind
        return bool(self._ticks) and not (answered and complete)

    def _hand_on_goals(self, oldest: float) -> None:
        for request in self._requests:
            if request.handed_on or request.start > self._timeline.now + TICK // 2:
                continue
            goal, request.handed_on = request.goal, True
            objection = self._arbiter.objection(goal.skill, self.skills, oldest)
            if objection and not request.blind:
                goal.finish(False, objection)
            else:
                self.skills.request(goal)
            # A person's goal that is refused must not hide the outcome of the planner's.
            if request.stamp or goal.success is None:
                self._latest = replace(request, stamp=request.stamp or self._timeline.stamp or 0)

    def _reports(self, imu: Imu, sensed: Sensed) -> tuple[Any, ...]:
        executor, goal = self.skills, self._latest.goal
        skill, seen = self._catalogue.get(executor.skill), self._plan.free * self._plan_is_new
        self._plan_is_new = False
        state = PolicyState(
            room_ahead=self._room.update(self._odometry.position, sensed.attitude[0], skill, seen),
            skill=executor.skill,
            progress=executor.progress,
            goal=to_stamp(self._latest.stamp),
            pose=executor.pose,
            still=executor.still,
            stepping=executor.stepping,
            tilt_error=executor.tilt_error,
            held=bool(executor.refusal),
            height=self._odometry.height,
            rise=self._odometry.rise,
            neck=sensed.joints[0, NECK],
        )
        if goal.skill:
            outcomes = {None: state.RUNNING, True: state.SUCCEEDED, False: state.FAILED}
            state.status = outcomes[goal.success]
        state.header.stamp, state.header.frame_id = imu.header.stamp, "odom"
        position = state.torso.position
        position.x, position.y, position.z = self._odometry.position.tolist()
        state.torso.orientation = imu.orientation

        odom = OdometryMessage(header=state.header, child_frame_id="base_link")
        odom.pose.pose, odom.twist.twist.angular = state.torso, imu.angular_velocity
        odom.pose.covariance[::7] = self._odometry.pose_variances()
        odom.twist.covariance[::7] = TWIST_VARIANCES
        linear = odom.twist.twist.linear
        linear.x, linear.y, linear.z = (self._odometry.velocity @ sensed.attitude[0]).tolist()
        return state, odom

    def _publish(self, first: int = 0) -> None:
        for publisher, message in zip(self._outputs[first:], self._answers[first:], strict=True):
            publisher.publish(message)

    def _report_on_goals(self) -> None:
        for request in self._requests:
            if request.goal.success is not None:
                request.over.set_result(None)
            elif request.handle and request.goal.started and self._ticks % FEEDBACK_TICKS == 0:
                feedback = ExecuteSkill.Feedback(progress=self.skills.progress)
                request.handle.publish_feedback(feedback)
        self._requests = [request for request in self._requests if request.goal.success is None]


def _velocity(twist: Twist) -> Array:
    return np.array([twist.linear.x, twist.linear.y, twist.angular.z])


def main() -> int:
    return run_node(PolicyNode)
