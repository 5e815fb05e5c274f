"""Who the policy listens to: the driver, the planner or a person. Times are on a `Timeline`."""

import math
from dataclasses import dataclass, field

import numpy as np

from lbf_common.arrays import Array
from lbf_policy.executor import STANDSTILL, Executor
from lbf_skills.catalogue import Catalogue

BLIND = "or, to run it unchecked, send the goal with `blind: true`"


@dataclass(frozen=True)
class Wish:
    time: float = -math.inf  # ns
    velocity: Array = field(default_factory=lambda: STANDSTILL)
    gaze: Array | None = None


@dataclass(frozen=True)
class Advice:
    """What the planner last said."""

    wish: Wish = field(default_factory=Wish)
    autonomous: bool = False
    proposal: str = ""
    reason: str = ""
    fitting: tuple[str, ...] = ()
    obstacle: tuple[float, ...] = ()


class Arbiter:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._advice, self._cmd_vel = Advice(), Wish()
        self.gaze: Array | None = None  # a person's

    def hear_planner(self, advice: Advice) -> None:
        if self._advice.autonomous and not advice.autonomous:
            self._cmd_vel = Wish()
        self._advice = advice

    def hear_person(self, time: int, velocity: Array) -> None:
        self._cmd_vel = Wish(time, velocity)

    def wishes(self, oldest: float) -> tuple[Array, Array | None]:
        """Velocity and gaze: the planner's while it drives, or else a person's."""
        wish = self._advice.wish
        if not (self._advice.autonomous and wish.time >= oldest):
            velocity = self._cmd_vel.velocity if self._cmd_vel.time >= oldest else STANDSTILL
            wish = Wish(velocity=velocity, gaze=self.gaze)
        return wish.velocity if np.isfinite(wish.velocity).all() else STANDSTILL, wish.gaze

    def obstacle(self, name: str) -> tuple[float, ...] | None:
        """As the planner has measured it for this skill, if it has."""
        return (self._advice.obstacle or None) if name in self._advice.fitting else None

    def objection(self, name: str, executor: Executor, oldest: float) -> str:
        """Why the ground does not allow this skill; empty if it does.

        One that is made for an obstacle needs to have seen it. Getting down or up is refused only
        where something is seen to be in the way, so that it works with no cameras.
        """
        skill, advice = self._catalogue.get(name), self._advice
        if not skill or skill.start != executor.pose or executor.refusal:
            return ""  # the executor has a plainer reason
        fresh = advice.wish.time >= oldest
        if (
            skill.kind == "transition"
            and fresh
            and not (advice.autonomous or name in advice.fitting)
        ):
            return f"there is no room for {name} here; move the robot, {BLIND}"
        if skill.kind != "terrain" or not skill.entry:
            return ""
        if not fresh:
            problem = "the planner is not there to check it"
        elif advice.autonomous:
            problem = "autonomy is on"
        elif name not in advice.fitting:
            unseen = advice.proposal != name
            problem = "the cameras do not show its obstacle" if unseen else advice.reason
        elif executor.stepping:
            problem = "the robot is still moving"
        else:
            return ""
        return f"{name} needs ground that fits it, but {problem}; mend that, {BLIND}"
