"""The gamepad node: from `joy` to cmd_vel, skills, autonomy and the emergency stop."""

import time
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from rclpy.clock import Clock, ClockType
from sensor_msgs.msg import Joy
from std_srvs.srv import SetBool, Trigger

from lbf_common.node import LATCHED, RELIABLE, WARN, Health, LbfNode, run_node
from lbf_common.settings import SKILLS
from lbf_interfaces.action import ExecuteSkill
from lbf_interfaces.msg import PlannerState, PolicyState
from lbf_operator.controls import Controls, Wishes
from lbf_skills.catalogue import load_catalogue

PERIOD = 0.05  # s


class GamepadNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("gamepad", **node_kwargs)
        folder = self.declare("skills", "", SKILLS, read_only=True)
        self._catalogue, self._controls = load_catalogue(folder), Controls()
        self._policy, self._plan = PolicyState(), PlannerState()
        self._held = self._gave_autonomy = False
        self._cmd_vel = self.create_publisher(Twist, "cmd_vel", RELIABLE)
        self._skills = ActionClient(self, ExecuteSkill, "execute_skill")
        self._switches = {
            name: self.create_client(SetBool, name) for name in ("enable", "autonomy")
        }
        self._estop = self.create_client(Trigger, "estop")
        self.create_subscription(Joy, "joy", self._on_joy, RELIABLE)
        self.create_subscription(PolicyState, "policy/state", self._on_policy, RELIABLE)
        self.create_subscription(PlannerState, "planner/state", self._on_plan, LATCHED)
        self.create_timer(PERIOD, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def health(self) -> Health:
        return Health(WARN, "nothing on joy") if self._controls.lost(time.monotonic()) else Health()

    def wind_down(self) -> bool:
        self._obey(Wishes())
        return True

    def _on_policy(self, state: PolicyState) -> None:
        self._policy = state

    def _on_plan(self, plan: PlannerState) -> None:
        self._plan = plan

    def _on_joy(self, joy: Joy) -> None:
        self._obey(self._controls.hear(joy.axes, joy.buttons, time.monotonic()))

    def _watch(self) -> None:
        if self._controls.lost(time.monotonic()):
            self._obey(Wishes())

    def _obey(self, wishes: Wishes) -> None:
        if "estop" in wishes.pressed:
            self._estop.call_async(Trigger.Request())
        if self._gave_autonomy and not wishes.held:
            self._gave_autonomy = False
            self._switch("autonomy", False)
        if wishes.held or self._held:  # otherwise it leaves cmd_vel to others
            self._drive(wishes)
        self._held = wishes.held
        for name in {"enable", "autonomy"}.intersection(wishes.pressed):
            self._gave_autonomy |= name == "autonomy"
            self._switch(name, True)
        if "confirm" in wishes.pressed and self._plan.in_place:
            self._run(self._plan.proposal)
        if "change_pose" in wishes.pressed and not self._plan.autonomous:
            pose, find = self._policy.pose, self._catalogue.starting_in
            self._run(find(pose, "transition") or find(pose, "recovery"))

    def _drive(self, wishes: Wishes) -> None:
        twist, catalogue = Twist(), self._catalogue
        name = self._policy.skill if self._policy.skill in catalogue else None
        if not (name and catalogue[name].gait):
            name = catalogue.starting_in(self._policy.pose, "gait")
        if name and (gait := catalogue[name].gait):
            low, high = gait.speeds.bounds
            velocity = np.abs(wishes.sticks) * np.where(wishes.sticks > 0, high, low)
            twist.linear.x, twist.linear.y, twist.angular.z = velocity.tolist()
        self._cmd_vel.publish(twist)

    def _switch(self, name: str, on: bool) -> None:
        answer = self._switches[name].call_async(SetBool.Request(data=on))
        answer.add_done_callback(
            lambda done: self.get_logger().info(f"{name}: {done.result().message}")
        )

    def _run(self, skill: str | None) -> None:
        if skill:
            self._skills.send_goal_async(ExecuteSkill.Goal(skill=skill))


def main() -> int:
    return run_node(GamepadNode)
