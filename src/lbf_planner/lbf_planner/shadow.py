"""While a person drives: what the planner would do, and whether it could start from here."""

import math
from typing import NamedTuple

from lbf_planner.inputs import Body, Frame, Settings
from lbf_planner.selection import Selector
from lbf_planner.steering import Approach
from lbf_planner.tracking import Surroundings
from lbf_planner.travel import CLOSE, HEAD_REACH, Edges, entry_edge, misfit
from lbf_skills.catalogue import Catalogue

DISTANCE_ERROR = 0.012  # m by which the measure of an edge wanders while the robot stands before it
TO_CONFIRM = 1.0  # s for which a proposal stands, since at its window's edge it comes and goes
ROOM_FOR_HANDS = 0.22  # m ahead of the torso that getting down needs


class Proposal(NamedTuple):
    skill: str = ""
    advice: str = ""  # what stands in its way
    cramped: str = ""  # what is in the way of getting down or up

    @property
    def in_place(self) -> bool:
        return bool(self.skill and not self.advice)


class Memory(NamedTuple):
    """What the planner knew when a person took over."""

    surroundings: Surroundings
    choice: str = ""
    skill: str = ""  # the latest that was started where the ground fits it
    promised: str = ""  # the one that it prepares for


class Shadow:
    def __init__(
        self, catalogue: Catalogue, settings: Settings, memory: Memory | None = None
    ) -> None:
        self._catalogue, self._settings = catalogue, settings
        memory = memory or Memory(Surroundings())
        self.selector, self.surroundings = Selector(settings), memory.surroundings
        self._choice, self._seen = memory.choice, -math.inf
        self._fitted, self._fitted_at = (memory.skill, memory.promised), -math.inf
        self._busy = True  # with a one-shot skill, or not told of the robot yet
        self._underfoot = False  # the chosen skill's edge may be too close to see

    def see(self, frame: Frame) -> None:
        if frame.scores and not self._busy:
            self.surroundings.see(frame)
            choice, self._seen = self.selector.select(frame.scores, self._choice), frame.time
            if not (self._underfoot and choice in self._catalogue and self._catalogue[choice].gait):
                self._choice = choice

    def tick(self, body: Body) -> Proposal:
        self.surroundings.move(body.time, body.place)
        self._busy, self._underfoot = body.goal == "running", False
        edges = self.surroundings.edges(body.place)
        return self._propose(body, edges)._replace(cramped=self._cramped(body, edges))

    def _propose(self, body: Body, edges: Edges) -> Proposal:
        name, catalogue = self._choice, self._catalogue
        if self._busy:
            self._choice = ""
            return Proposal()
        if follower := self._follower(body):
            return Proposal(follower)
        if body.time - self._fitted_at > TO_CONFIRM:
            self._fitted = ("", "")
        stale = body.time - self._seen > self._settings.depth_timeout
        if stale or name not in catalogue or name == body.skill:
            return Proposal()
        step, entry = catalogue.first_step(name, body.pose), catalogue[name].entry
        # With no gait to approach by, a skill starts wherever the classifier calls for it.
        approached = step and entry and catalogue.starting_in(body.pose, "gait")
        proposal = Proposal(step or "", self._advice(name, body, edges) if approached else "")
        if proposal.in_place:
            self._fitted, self._fitted_at = (proposal.skill, name * (step != name)), body.time
        return proposal

    def _advice(self, name: str, body: Body, edges: Edges) -> str:
        entry = self._catalogue[name].entry
        assert entry
        if not (edge := entry_edge(entry, edges)):
            return "its edge has not been seen"
        distance, askew = Approach(entry).measure(edge, body.place)
        self._underfoot = 0 < distance < CLOSE and not self._catalogue[name].gait
        if problem := misfit(entry, edge):
            return f"{name} {problem}"
        low, high = entry.distance
        if not low - DISTANCE_ERROR <= distance <= high + DISTANCE_ERROR:
            return f"the edge is {distance:.2f} m off; it needs {low} to {high} m"
        return "line up with the obstacle" * (askew > 1)

    def _follower(self, body: Body) -> str | None:
        """What is chained to the one-shot skill that has just ended."""
        skill = self._catalogue.get(body.skill)
        if not skill or skill.gait or body.goal != "succeeded":
            return None
        if self._fitted[0] == body.skill:
            return self._fitted[1] or skill.then
        return skill.then if skill.kind != "terrain" else None

    def _cramped(self, body: Body, edges: Edges) -> str:
        """Only what has been seen counts."""
        if body.pose == "standing":
            free = self.surroundings.free(body.place) if self.surroundings.blocked else math.inf
            solid = [d for d, e in edges if d > 0 and not e.overhead]
            if (nearest := min([free, *solid])) < ROOM_FOR_HANDS:
                return f"something is {max(nearest, 0):.2f} m ahead"
            return ""
        reached = [edge for distance, edge in edges if distance < HEAD_REACH]
        under = reached and reached[-1].overhead and reached[-1].side == "near"
        return "the robot is under something" if under else ""
