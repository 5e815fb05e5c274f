"""While a person drives: what the planner would do here, and which skills the ground fits."""

import math
from typing import NamedTuple

from lbf_planner.choice import SLACK, choose_crossing
from lbf_planner.crossing import Options, Step, Task
from lbf_planner.inputs import RobotState
from lbf_planner.links import BEFORE, BEYOND
from lbf_planner.profile import Profile
from lbf_planner.repertoire import Repertoire
from lbf_planner.surroundings import Surroundings
from lbf_planner.traverse import entry_window

DISTANCE_ERROR = 0.012  # m by which the measure of an edge wanders while the robot stands before it
TO_CONFIRM = 1.0  # s for which a skill still fits, since at its window's edge that comes and goes
IN_SIGHT = 0.75  # m ahead, within which a barrier is worth a proposal
EARLY = 0.2  # m before the planner's place for a change of pose, from which that is in place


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
        self._lately: list[tuple[float, Proposal]] = []  # with their times, the newest first
        self._began_at: tuple[float, ...] = ()  # the obstacle of the skill that runs, or just ran

    def tick(self, state: RobotState) -> Proposal:
        self._lately = [(time, p) for time, p in self._lately if state.time - time < TO_CONFIRM]
        if state.goal == "running":
            self._began_at = self._began_at or self._obstacle()
            self._proposal, self._lately = Proposal(), []
        elif follower := self._follower(state):
            return follower
        else:
            self._began_at = ()
            if self._frames != self._surroundings.frames:
                self._frames, self._proposal = self._surroundings.frames, self._judge(state)
        if self._surroundings.blind(state.time):  # changes of pose must work with no cameras
            return Proposal(fitting=tuple(m.skills[0] for m in self._can.moves if not m.entry))
        self._lately.insert(0, (state.time, self._proposal))
        fitting = dict.fromkeys(name for _, p in self._lately for name in p.fitting)
        return self._proposal._replace(fitting=tuple(fitting), obstacle=self._obstacle())

    def _obstacle(self) -> tuple[float, ...]:
        return next((p.obstacle for _, p in self._lately if p.obstacle), ())

    def _follower(self, state: RobotState) -> Proposal | None:
        """What is chained to the one-shot skill that has just ended."""
        move = next((m for m in self._can.moves if state.skill in m.skills[:-1]), None)
        if not move or state.goal != "succeeded":
            return None
        name, found = self._can.followers(move, self._began_at)[move.skills.index(state.skill)]
        return Proposal(name, "", (name,), found)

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
        stand, crossing = Task(0.0, [gait.name], -math.inf), None
        if any(barred):
            past = float(profile.along[rows][barred.index(True)]) + can.walk.sweep.front
            crossing = choose_crossing(ahead, can, stand._replace(past=past), choice)
        crossing = crossing or choose_crossing(ahead, can, stand, choice)
        if not crossing or len(crossing.steps) < 2:
            return Proposal("", "", tuple(fitting), obstacle)
        step = crossing.steps[1]
        advice = ""
        if step.edge:
            advice = _advice(step)
        elif step.move and step.at > EARLY:
            advice = f"go on {step.at:.2f} m first"
        elif step.move and step.skill not in fitting:
            advice = "there is no room for it here"
        return Proposal(step.skill, advice, tuple(fitting), obstacle)


def _advice(step: Step) -> str:
    """What keeps a robot at the start of the line from beginning this step."""
    assert step.edge and step.move and step.move.entry
    window, (low, high) = entry_window(step.move.entry, step.edge), step.move.entry.distance
    if not window.holds((0.0, 0.0, 0.0), DISTANCE_ERROR):
        return f"the edge is {step.edge.at:.2f} m off; it needs {low} to {high} m"
    return "line up with the obstacle" * (window.misfit((0.0, 0.0, step.edge.angle)) > 1)
