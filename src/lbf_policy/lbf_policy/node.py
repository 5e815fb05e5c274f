"""The policy node: one answer to each joint state."""

import math
import time
from array import array
from collections import deque
from statistics import median
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry as OdometryMessage
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import String

from lbf_common.modes import FOLLOWING, STOPPING_SECONDS, Mode
from lbf_common.node import (
    ERROR,
    LATCHED,
    NANOSECONDS,
    RELIABLE,
    WARN,
    Health,
    LbfNode,
    run_node,
    to_nanoseconds,
)
from lbf_common.settings import SKILLS
from lbf_common.timeline import Timeline
from lbf_description.robot import JOINTS, RATE_HZ, VARIANTS, load_robot
from lbf_interfaces.msg import CameraMotion, JointForecast, PlannerState, PolicyState
from lbf_policy import messages
from lbf_policy.arbiter import Arbiter
from lbf_policy.executor import Executor
from lbf_policy.forecast import HORIZON
from lbf_policy.odometry import Odometry
from lbf_policy.readings import Readings
from lbf_policy.room import RoomAhead
from lbf_policy.sightings import Sightings
from lbf_policy.skill_server import SkillServer
from lbf_skills.catalogue import load_catalogue
from lbf_skills.control import NECK
from lbf_skills.sensed import Sensed

TICK = NANOSECONDS // RATE_HZ
JITTER = 0.8  # ticks by which a reading may be late before one counts as missing
RATE_TOLERANCE = 0.1  # of the time from one reading to the next
DRIVER_GONE = 2.0  # s with no readings
WIND_DOWN = STOPPING_SECONDS + 1.0  # s, at most: just beyond what the driver waits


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
        self._ticks, self._intervals = 0, deque([TICK], RATE_HZ)  # ns between the latest
        self._fault = "no joint states yet, or no imu/data with the same stamps"
        self._readings: tuple[JointState, Imu] | None = None  # waiting for the planner
        self._answers: tuple[Any, ...] = ()
        self._commands = JointState(name=JOINTS)
        self._plan = PlannerState()
        self._mode = ""  # the driver's; empty if there is none
        self._heard_at, self._leaving_at = 0.0, math.inf  # wall seconds

        self._outputs = (
            self.create_publisher(JointState, "joint_commands", RELIABLE),
            self.create_publisher(PolicyState, "policy/state", RELIABLE),
            self.create_publisher(OdometryMessage, "odom", RELIABLE),
        )
        self._forecasts = self.create_publisher(JointForecast, "joint_forecast", RELIABLE)
        self.subscribe_paired({"joint_states": JointState, "imu/data": Imu}, self._on_readings)
        # `Sightings` must hear the answer to a tick, though the answer to a frame follows at once.
        plans = QoSProfile(depth=RELIABLE.depth, durability=LATCHED.durability)
        self.create_subscription(PlannerState, "planner/state", self._on_plan, plans)
        self.create_subscription(CameraMotion, "depth/motion", self._on_motion, RELIABLE)
        self.create_subscription(String, "driver/mode", self._on_mode, LATCHED)
        self.create_subscription(Twist, "cmd_vel", self._on_cmd_vel, RELIABLE)
        self.create_subscription(JointState, "gaze", self._on_gaze, RELIABLE)
        self._server = SkillServer(
            self, self.skills, self._arbiter, self._timeline, self._tick_if_ready
        )

    def health(self) -> Health:
        values = {"skill": self.skills.skill, "pose": self.skills.pose, "ticks": self._ticks}
        values["oldest reading, s"] = self._sensors.ages.max() / RATE_HZ
        if self._fault:
            return Health(ERROR, self._fault, values)
        if abs((interval := median(self._intervals)) / TICK - 1) > RATE_TOLERANCE:
            apart = f"joint_states are stamped {interval / 1e6:.1f} ms apart"
            return Health(WARN, f"{apart}; the skills need {TICK / 1e6:g} ms", values)
        return Health(values=values)

    def wind_down(self) -> bool:
        """A real robot is kept on its feet until the driver takes over."""
        self._leaving_at = min(self._leaving_at, time.monotonic() + WIND_DOWN)
        at_rest = self.skills.still and self._server.latest.goal.success is not None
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
        if plan.header.stamp != self._plan.header.stamp:  # it measures at the tick after a frame
            self._room.hear(to_nanoseconds(plan.frame), plan.free)
        self._plan = plan
        self._arbiter.hear_planner(messages.advice_of(plan, self._timeline))
        self._sightings.hear_planner(plan)
        self._tick_if_ready()

    def _on_motion(self, motion: CameraMotion) -> None:
        self._sightings.hear(motion)
        self._tick_if_ready()

    def _on_cmd_vel(self, twist: Twist) -> None:
        self._arbiter.hear_person(self._timeline.now, messages.velocity_of(twist))

    def _on_gaze(self, gaze: JointState) -> None:
        angles = dict(zip(gaze.name, gaze.position, strict=False))
        neck = np.array([angles.get(name, np.nan) for name in JOINTS[NECK]])
        if np.isfinite(neck).all():
            self._arbiter.gaze = neck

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
        self._intervals.append(self._timeline.advance(to_nanoseconds(imu.header.stamp)))
        missed = int(self._intervals[-1] / TICK - JITTER)
        mode = self._mode if self._leaving_at == math.inf else Mode.STOPPING.value
        executor.refusal = "" if mode in ("", Mode.ON) else f"the driver's mode is {mode}"
        if self._mode not in ("", *FOLLOWING):
            executor.let_go()
        executor.skip(missed)
        self._odometry.skip(missed, executor.stepping)
        oldest = self._timeline.now - self.setting("command_timeout") * NANOSECONDS
        # In a gap nobody could speak, so what they last said stands for one more tick.
        oldest -= min(missed, HORIZON) * TICK
        self._server.hand_on(oldest)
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
        self._server.report(self._ticks)

    def _planner_is_behind(self) -> bool:
        """It has yet to answer the last tick, or the goal or frame that it names is on its way."""
        answered = to_nanoseconds(self._plan.header.stamp) == self._timeline.stamp
        goal = to_nanoseconds(self._plan.goal)
        complete = goal in (0, *self._server.stamps) and not self._sightings.behind
        return bool(self._ticks) and not (answered and complete)

    def _reports(self, imu: Imu, sensed: Sensed) -> tuple[Any, ...]:
        odometry, skill = self._odometry, self._catalogue.get(self.skills.skill)
        state = messages.policy_state(self.skills, self._server.latest, odometry, imu, sensed)
        state.room_ahead = self._room.update(odometry.position, sensed.attitude[0], skill)
        return state, messages.odom(state, odometry, imu, sensed)

    def _publish(self, first: int = 0) -> None:
        for publisher, message in zip(self._outputs[first:], self._answers[first:], strict=True):
            publisher.publish(message)


def main() -> int:
    return run_node(PolicyNode)
