"""While a person drives: what the planner would do, and whether it could start from here."""

import math
from typing import NamedTuple

from lbf_planner.inputs import Body, Frame, Settings
from lbf_planner.selection import Selector
from lbf_planner.steering import Approach
from lbf_planner.tracking import Surroundings
from lbf_planner.travel import entry_edge, misfit
from lbf_skills.catalogue import Catalogue


class Proposal(NamedTuple):
    skill: str = ""
    advice: str = ""  # what stands in its way

    @property
    def in_place(self) -> bool:
        return bool(self.skill and not self.advice)


class Shadow:
    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue, self._settings = catalogue, settings
        self.selector, self._surroundings = Selector(settings), Surroundings()
        self._choice, self._seen = "", -math.inf
        self._prepared: tuple[str | None, str] = (None, "")  # a transition, and what it was for
        self._busy = True  # with a one-shot skill, or not told of the robot yet

    def see(self, frame: Frame) -> None:
        if frame.scores and not self._busy:
            self._surroundings.see(frame)
            self._choice, self._seen = self.selector.select(frame.scores, self._choice), frame.time

    def tick(self, body: Body) -> Proposal:
        self._surroundings.move(body.time, body.place)
        self._busy = body.goal == "running"
        name, catalogue = self._choice, self._catalogue
        if follower := not self._busy and self._follower(body):
            return Proposal(follower)
        if self._busy or body.time - self._seen > self._settings.depth_timeout:
            self._choice = ""
            return Proposal()
        if name not in catalogue or name == body.skill:
            return Proposal()
        step, entry = catalogue.first_step(name, body.pose), catalogue[name].entry
        self._prepared = (step if step != name else None, name)
        if not (step and entry):
            return Proposal(step or "")
        if not (edge := entry_edge(entry, self._surroundings.edges(body.place))):
            return Proposal(step, "its edge has not been seen")
        if problem := misfit(entry, edge):
            return Proposal(step, f"{name} {problem}")
        distance, askew = Approach(entry).measure(edge, body.place)
        low, high = entry.distance
        if not low <= distance <= high:
            return Proposal(step, f"the edge is {distance:.2f} m off; it needs {low} to {high} m")
        return Proposal(step, "line up with the obstacle" * (askew > 1))

    def _follower(self, body: Body) -> str | None:
        """What is chained to the one-shot skill that has just ended."""
        skill = self._catalogue.get(body.skill)
        if not skill or skill.gait or body.goal != "succeeded":
            return None
        return self._prepared[1] if self._prepared[0] == body.skill else skill.then
