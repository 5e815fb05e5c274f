"""Runs one skill at a time, and decides when the next may take over."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import unknown_name
from lbf_description.robot import RATE_HZ, Robot
from lbf_policy.forecast import Forecaster
from lbf_skills.bracing import LOST, LOST_IN_A_SKILL, Bracing, fall_direction
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import STILL_RATE, TOPPLED
from lbf_skills.policy_file import Policy, load_policy
from lbf_skills.sensed import Sensed, heading, wrap

STANDSTILL = np.zeros(3)
UPRIGHT = np.array([0.0, 0.0, -1.0])  # gravity, in the torso's frame
STILL_TICKS = 6
PATIENCE_TICKS = 3 * RATE_HZ  # for a gait to come to rest before a one-shot skill
MAX_HEADING_CHANGE = 0.15  # rad that a one-shot skill can be asked to turn by


@dataclass
class Goal:
    skill: str
    heading: float | None = None  # rad in odom
    obstacle: Sequence[float] | None = None  # a `Measurement`, made from where the skill starts
    waited: int = 0  # ticks
    started: bool = False
    success: bool | None = None  # None until it is over
    message: str = ""

    def finish(self, success: bool, message: str) -> None:
        if self.success is None:
            self.success, self.message = success, message


def load_policies(robot: Robot, catalogue: Catalogue) -> dict[str, Policy]:
    return {name: load_policy(catalogue, name, robot) for name in catalogue}


class Executor:
    """With no skill in control it holds the joints where it found them."""

    def __init__(
        self, robot: Robot, catalogue: Catalogue, policies: Mapping[str, Policy] | None = None
    ) -> None:
        """Several executors may share their `policies`, which are slow to load."""
        self._robot, self._catalogue, self._poses = robot, catalogue, catalogue.poses
        self._policies = policies or load_policies(robot, catalogue)
        self._controllers = {
            name: Forecaster(policy.spec, robot.lower, robot.upper)
            for name, policy in self._policies.items()
        }
        self.skill = ""
        self._sensed: Sensed | None = None
        self._pose: str | None = ""  # None until someone asks, which is seldom before the answer
        self.tilt_error = 0.0
        self.refusal = ""  # why no goal is taken, and no gait moves
        self._goal = Goal("", success=True)
        self._targets: Array | None = None
        self._expected_gravity: Array | None = None
        self._calm_ticks = 0
        self._body_rate = [0.0] * 3
        self.braces = True  # false only to measure what bracing is worth
        self.bracing: Bracing | None = None
        self._stood_idle = False  # it has been at rest on its feet since the last skill

    @property
    def pose(self) -> str:
        """Empty if none fits, and while it braces."""
        if self.bracing:
            return ""
        if self._pose is None:
            assert self._sensed
            self._pose = self._poses.recognise(self._sensed.gravity[0], self._sensed.joints[0])
        return self._pose

    @property
    def progress(self) -> float:
        controller = self._controllers.get(self.skill)
        return float(controller.frame[0] / (controller.length - 1)) if controller else 0.0

    @property
    def still(self) -> bool:
        return self._calm_ticks >= STILL_TICKS

    @property
    def stepping(self) -> bool:
        return self._gait_running and bool(self._controllers[self.skill].stepping[0] > 0)

    def forecast(self) -> Array:
        """The targets that would follow, a row a tick; none while the joints only hold."""
        if self.bracing:
            return self.bracing.forecast
        return self._controllers[self.skill].forecast() if self.skill else np.empty(0)

    def skip(self, ticks: int) -> None:
        """There were no readings for so many ticks, in which the driver followed the forecast."""
        if ticks > 0 and (motion := self.bracing or self._controllers.get(self.skill)):
            motion.skip(ticks)

    def request(self, goal: Goal) -> None:
        """Take on a goal, or fail it with the reason. It is settled in `tick`."""
        if self.refusal:
            goal.finish(False, self.refusal)
        elif self.bracing:
            goal.finish(False, "the robot is falling")
        elif goal.skill not in self._catalogue:
            goal.finish(False, unknown_name("skill", goal.skill, self._catalogue))
        elif goal.heading is not None and not np.isfinite(goal.heading):
            goal.finish(False, "the heading must be a finite number")
        elif self._goal.success is None:
            goal.finish(False, f"{self._goal.skill} has not finished")
        else:
            self._goal = goal

    def let_go(self) -> None:
        """The servos are not following: drop the skill, and start again from the readings."""
        self._goal.finish(False, self.refusal)
        self.skill, self._targets, self._expected_gravity, self.tilt_error = "", None, None, 0.0
        self.bracing, self._stood_idle = None, False

    def tick(self, sensed: Sensed, velocity: Array, gaze: Array | None) -> Array:
        """Joint targets for these readings. With no `gaze`, a gait looks where it is going."""
        self._perceive(sensed)
        if self._targets is None:
            self._targets = sensed.joints.copy()
        if self.braces:
            self._watch_for_a_fall(sensed, self._targets[0])
        if self.bracing and (targets := self.bracing.tick(sensed.gravity[0])) is not None:
            self._targets = targets[None]
            return targets
        self.bracing = None
        velocity = STANDSTILL if self.refusal else velocity
        idle = self._goal.success is not None and not self._gait_running
        if idle and velocity.any() and (gait := self._catalogue.starting_in(self.pose, "gait")):
            self._goal = Goal(gait)
        if self._goal.success is None and not self._goal.started:
            self._try_to_start(self._goal, sensed, self._targets)
        if self._goal.success is None:
            velocity = STANDSTILL
        if self.skill:
            self._targets = self._control(sensed, velocity, gaze)
        return np.asarray(self._targets[0])

    @property
    def _gait_running(self) -> bool:
        return bool(self.skill and self._catalogue[self.skill].gait)

    @property
    def _slope(self) -> float:
        """Radians that the ground itself may tilt the robot by. Upright, it stays plumb."""
        skill = self._catalogue.get(self.skill)
        on_all_fours = skill and skill.start != "standing"
        return (
            math.radians(skill.gait.ground.slope_deg)
            if skill and skill.gait and on_all_fours
            else 0.0
        )

    def _perceive(self, sensed: Sensed) -> None:
        self._sensed, self._pose = sensed, None
        if self.skill and self._catalogue[self.skill].kind == "recovery":
            self._expected_gravity = None  # it is down already, and is judged by how it ends
        elif self.skill:
            self._expected_gravity = self._controllers[self.skill].expected_gravity[0]
        if self._expected_gravity is not None:
            chord = math.dist(sensed.gravity[0].tolist(), self._expected_gravity.tolist())
            self.tilt_error = max(0.0, 2 * math.asin(min(1.0, chord / 2)) - self._slope)
        rates = zip(self._body_rate, sensed.body_rate[0].tolist(), strict=True)
        self._body_rate = [mean + 0.3 * (rate - mean) for mean, rate in rates]
        calm = not (self.stepping or self.bracing) and math.hypot(*self._body_rate) < STILL_RATE
        self._calm_ticks = self._calm_ticks + 1 if calm else 0

    def _watch_for_a_fall(self, sensed: Sensed, targets: Array) -> None:
        expected = self._expected_gravity if self.skill else UPRIGHT if self._stood_idle else None
        at_rest_on_its_feet = not self.skill and self.still and self.pose == "standing"
        self._stood_idle = at_rest_on_its_feet or (self._stood_idle and not self.skill)
        if expected is None:
            return
        one_shot = self.skill and not self._gait_running and self.progress < 1
        lost = LOST_IN_A_SKILL if one_shot else LOST
        direction = fall_direction(sensed.gravity[0], sensed.body_rate[0], expected, lost)
        if direction is not None:
            self._goal.finish(False, f"fell during {self.skill or 'a pause'}")
            self.bracing = Bracing(self._robot, targets, direction)
            self.skill, self._expected_gravity = "", expected
            self._stood_idle, self._calm_ticks = False, 0

    def _try_to_start(self, goal: Goal, sensed: Sensed, targets: Array) -> None:
        skill, controller = self._catalogue[goal.skill], self._controllers[goal.skill]
        goal.waited += 1
        if self.pose != skill.start:
            found = self.pose or "in no known pose"
            goal.finish(False, f"{goal.skill} starts from {skill.start}; the robot is {found}")
        elif skill.gait or self.still:
            if not (skill.gait and goal.skill == self.skill):
                controller.start(np.array([0]), targets, sensed.attitude, obstacle=goal.obstacle)
            if goal.heading is not None:
                change = wrap(goal.heading - heading(sensed.attitude))
                controller.heading += np.clip(change, -MAX_HEADING_CHANGE, MAX_HEADING_CHANGE)
            self.skill, goal.started, self.tilt_error = goal.skill, True, 0.0
            if skill.gait:
                goal.finish(True, f"{goal.skill} now follows cmd_vel")
        elif goal.waited > PATIENCE_TICKS:
            goal.finish(False, "the robot did not come to rest")

    def _control(self, sensed: Sensed, velocity: Array, gaze: Array | None) -> Array:
        skill, controller = self._catalogue[self.skill], self._controllers[self.skill]
        if gaze is None:
            gaze = np.array(skill.gait.gaze if skill.gait else (0.0, 0.0))
        action = self._policies[self.skill](controller.observe(sensed, velocity, gaze))
        if self.tilt_error > TOPPLED:
            return self._give_up(f"fell during {self.skill}")
        if not math.isfinite(sum(action[0].tolist())):
            return self._give_up(f"the network of {self.skill} gave a non-finite action")
        # After its last frame a one-shot skill keeps balancing there until the next takes over.
        if self._goal.started and not skill.gait and self.progress == 1:
            found = self.pose or "in no known pose"
            self._goal.finish(self.pose == skill.end, f"{self.skill} ended {found}")
        return controller.act(action)

    def _give_up(self, reason: str) -> Array:
        """Hold the last targets."""
        self._goal.finish(False, reason)
        targets, self.skill = self._controllers[self.skill].targets, ""
        return np.asarray(targets)
