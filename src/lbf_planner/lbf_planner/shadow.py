"""While a person drives: what the planner would do here, and which skills the ground fits."""

import math
from typing import NamedTuple

from lbf_planner.choice import SLACK, choose_crossing
from lbf_planner.crossing import Options, Step, Task
from lbf_planner.inputs import RobotState
from lbf_planner.links import BEFORE, BEYOND
from lbf_planner.profile import Profile
from lbf_planner.repertoire import UPRIGHT, Repertoire
from lbf_planner.surroundings import Surroundings
from lbf_planner.traverse import entry_window

DISTANCE_ERROR = 0.012  # m by which the measure of an edge wanders while the robot stands before it
TO_CONFIRM = 1.0  # s for which a skill still fits, since at its window's edge that comes and goes
IN_SIGHT = 0.75  # m ahead, within which a barrier is worth a proposal


class Proposal(NamedTuple):
    skill: str = ""
    advice: str = ""  # what stands in its way
    fitting: tuple[str, ...] = ()  # the one-shot skills that may start from here
    obstacle: tuple[float, ...] = ()  # as measured for those

    @property
    def in_place(self) -> bool:
        return bool(self.skill and not self.advice)


class Shadow:
    """It judges the line that the robot faces along, just as the planner judges a link's."""

    def __init__(self, can: Repertoire, surroundings: Surroundings) -> None:
        self._can, self._surroundings = can, surroundings
        self._frames, self._proposal = -1, Proposal()
        self._fitted: dict[str, float] = {}  # s: when each skill last did

    def tick(self, state: RobotState) -> Proposal:
        if state.goal == "running":
            self._proposal, self._fitted = Proposal(), {}
        elif self._frames != self._surroundings.frames:
            self._frames, self._proposal = self._surroundings.frames, self._judge(state)
        if follower := self._follower(state):
            size = self._proposal.obstacle[:2]
            return Proposal(follower, "", (follower,), size and (*size, math.nan, math.nan))
        if self._surroundings.blind(state.time):  # changes of pose must work with no cameras
            return Proposal(fitting=tuple(m.skills[0] for m in self._can.moves if not m.entry))
        self._fitted |= dict.fromkeys(self._proposal.fitting, state.time)
        fitting = [name for name, time in self._fitted.items() if state.time - time < TO_CONFIRM]
        return self._proposal._replace(fitting=tuple(fitting))

    def _follower(self, state: RobotState) -> str:
        """What is chained to the one-shot skill that has just ended."""
        chains = (move.skills for move in self._can.moves if state.skill in move.skills[:-1])
        chain = next(chains, ()) if state.goal == "succeeded" else ()
        return chain[chain.index(state.skill) + 1] if chain else ""

    def _judge(self, state: RobotState) -> Proposal:
        can, choice = self._can, self._surroundings.choice
        moves = [move for move in can.moves if move.start == state.pose]
        if not (gaits := can.gaits_of(state.pose)):  # as for the planner, the classifier decides
            called = [move.skills[0] for move in moves if move.skills[0] == choice]
            return Proposal(choice, "", (choice,)) if called else Proposal()
        survey = self._surroundings.nearby(state.place, state.time)
        ahead, behind = (
            Options(Profile(survey, line, -BEFORE, BEYOND), can, SLACK[True][-1])
            for line in (state.place, state.place.moved(0.0, 0.0, math.pi))
        )
        fitting, obstacle = [], tuple[float, ...]()
        for move in moves:
            if not move.entry:
                fitting += [move.skills[0]] * ahead.changes(move)[ahead.profile.row(0.0)]
                continue
            for step, _ in (behind if move.entry.backwards else ahead).climbs(move):
                if step.edge and not _advice(step):
                    fitting.append(step.skill)
                    obstacle = abs(step.edge.rise), step.edge.length, step.edge.at, step.edge.angle

        gait, profile = can.gaits.get(state.skill, gaits[0]), ahead.profile
        rows = profile.rows(0.0, IN_SIGHT)
        barred = [not free for free in ahead.fits[can.walk.name][rows]]
        past = -math.inf
        if gait.pose == UPRIGHT and any(barred):
            past = float(profile.along[rows][barred.index(True)]) + can.walk.sweep.front
        crossing = choose_crossing(ahead, can, Task(0.0, [gait.name], past), choice)
        if not crossing or len(crossing.steps) < 2:
            return Proposal("", "", tuple(fitting), obstacle)
        step = crossing.steps[1]
        far = "" if step.skill in fitting or not step.move else "there is no room for it here"
        return Proposal(step.skill, _advice(step) if step.edge else far, tuple(fitting), obstacle)


def _advice(step: Step) -> str:
    """What keeps a robot at the start of the line from beginning this step."""
    assert step.edge and step.move and step.move.entry
    window, (low, high) = entry_window(step.move.entry, step.edge), step.move.entry.distance
    if not window.holds((0.0, 0.0, 0.0), DISTANCE_ERROR):
        return f"the edge is {step.edge.at:.2f} m off; it needs {low} to {high} m"
    return "line up with the obstacle" * (window.misfit((0.0, 0.0, step.edge.angle)) > 1)
