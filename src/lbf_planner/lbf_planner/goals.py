"""How long a goal stands, and how it ends. A goal that is over never moves the robot again."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Pose2D, RobotState
from lbf_planner.planner import State
from lbf_planner.route import Route


@dataclass
class Patience:
    goal_timeout: float = 120.0  # s that a goal waits for autonomy
    abort_after: float = 3.0  # s of a halt, after which a client is told that its goal has failed


class Remaining(NamedTuple):
    metres: float
    seconds: float


class Client(Protocol):
    """Someone who waits for a goal's outcome."""

    def ended(self, failure: str) -> None:
        """`failure` is empty if the robot has arrived, or if the client itself cancelled."""


class Goals:
    """One at a time. With no client, it outlasts a halt, and goes on if the way is cleared."""

    def __init__(self, autonomy: Autonomy, patience: Patience) -> None:
        self._autonomy, self._patience = autonomy, patience
        self.client: Client | None = None
        self.failure = ""  # why the last goal was dropped, until there is another
        self.seconds = 0.0  # since the goal came
        self.falls = 0  # likewise
        self._time: float | None = None
        self._paused = self._halted = 0.0  # s, without a break
        self._state = State.PAUSED

    @property
    def summary(self) -> str:
        if goal := self._autonomy.goal:
            return f"{goal.x:.2f}, {goal.y:.2f} in odom"
        return self.failure or "none"

    def begin(self, goal: Pose2D, client: Client | None = None) -> None:
        planner, self._paused = self._autonomy.planner, 0.0
        repeated = goal == self._autonomy.goal and not (client or self.client)
        if repeated and not (planner and planner.given_up):
            return  # or a topic that repeats would keep the planner from ever settling
        if self.client:
            self.client.ended("a new goal has replaced it")
        self.client, self.failure = client, ""
        self.seconds, self.falls, self._halted = 0.0, 0, 0.0
        self._autonomy.aim(goal)

    def end(self, failure: str = "") -> None:
        """The robot finishes a crossing that it has begun, and then stands."""
        if not self._autonomy.goal:
            return
        if self.client:
            self.client.ended(failure)
        self.client, self.failure = None, failure
        self._autonomy.aim(None)

    def tick(self, time: float, driving: bool, halted: str) -> None:
        """Call after the planner's own tick, with its reason for halting."""
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        planner, patience = self._autonomy.planner, self._patience
        state = planner.state if planner and driving else State.PAUSED
        self.falls += state is State.RECOVER and self._state not in (State.RECOVER, State.PAUSED)
        self._state, self.seconds = state, self.seconds + elapsed
        self._paused = 0.0 if driving else self._paused + elapsed
        self._halted = self._halted + elapsed if halted else 0.0
        if planner and state is State.ARRIVED and planner.journey.arrived:
            self.end()
        elif self._paused > patience.goal_timeout:
            self.end(f"the goal was dropped after {patience.goal_timeout:g} s with autonomy off")
        elif self.client and self._halted > patience.abort_after:
            self.end(halted)

    def remaining(self, robot: RobotState) -> Remaining:
        planner, goal = self._autonomy.planner, self._autonomy.goal
        route = planner.journey.navigator.route if planner and self._autonomy.on else None
        return remaining(route, robot.place, goal or robot.place, self._autonomy.speed)


def remaining(route: Route | None, place: Pose2D, goal: Pose2D, speed: float) -> Remaining:
    """From the nearest point of the route, whose last leg may end short of the goal."""
    if not route:
        return Remaining(place.distance(goal), place.distance(goal) / speed)
    points = np.vstack([route.path, goal.xy])
    steps, offsets = np.diff(points, axis=0), place.xy - points[:-1]
    metres = np.hypot(*steps.T)
    seconds = metres / speed
    seconds[np.cumsum([len(leg) for leg in route.legs])[:-1] - 1] = [
        link.crossing.seconds for link in route.links
    ]
    done = ((offsets * steps).sum(axis=1) / np.maximum(metres**2, math.ulp(1))).clip(0, 1)
    nearest = np.hypot(*(offsets - done[:, None] * steps).T).argmin()
    left = (np.arange(len(steps)) + 1 - nearest - done[nearest]).clip(0, 1)
    return Remaining(float(left @ metres), float(left @ seconds))
