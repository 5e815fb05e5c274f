"""The account of a run: which skills ran, and the referee's verdict."""

from dataclasses import asdict, dataclass
from typing import Any

from lbf_common.errors import plain
from lbf_sim.conditions import USUAL, Conditions
from lbf_sim.referee import Referee

VERSION = 1
NOT_STEREO = "Depth came from the truth, not from stereo, so this is no measure of the robot."
NO_SCORES = "The planner went by the map alone, without the classifier's scores."
Report = dict[str, Any]


@dataclass
class SkillRun:
    name: str
    start: float  # s
    end: float
    result: str  # succeeded, failed, interrupted (by another skill), running (to the end) or manual
    reason: str  # for the switch to it


class SkillLog:
    def __init__(self) -> None:
        self.runs: list[SkillRun] = []
        self._skill, self._goal = "", 0

    def update(self, time: float, skill: str, goal: int, result: str, reason: str) -> bool:
        """Take in one tick, and say whether a skill began. `result` is that of the latest goal."""
        if self._skill:
            self.runs[-1].end = time
        # After a success, a new goal is the next skill's, which waits for the robot to settle.
        unfinished = bool(self.runs) and self.runs[-1].result != "succeeded"
        retried = unfinished and goal != self._goal and result == "running"
        began = bool(skill) and (skill != self._skill or retried)
        if self._skill and goal == self._goal:  # a later goal that was refused changes nothing
            self.runs[-1].result = result
        if self._skill and (began or not skill) and self.runs[-1].result == "running":
            self.runs[-1].result = "interrupted"
        if began:
            self.runs.append(SkillRun(skill, time, time, result, reason))
            self._goal = goal
        self._skill = skill
        return began


def make_report(
    referee: Referee,
    log: SkillLog,
    wall_seconds: float,
    fault: str = "",
    conditions: Conditions = USUAL,
    cameras: str = "on",
    no_scores: bool = False,
) -> Report:
    """`fault` says what cut the run short, if it was not for the referee to end it."""
    found = findings(referee)
    return {
        "version": VERSION,
        "finished": referee.finished,
        "falls": referee.falls,
        "sim_seconds": referee.time,
        "wall_seconds": round(wall_seconds, 2),
        "ending": fault or referee.ending,
        "fault": bool(fault),
        "obstacles": found["obstacles"],
        "skills": [asdict(run) for run in log.runs],
        "conditions": conditions.given(),
        "cameras": cameras,
        "no_scores": no_scores,
        "bumps": sum(event["kind"] == "bump" for event in found["events"]),
        "head_newtons": round(referee.head_newtons, 1),
        "events": found["events"],
        "path": [row.round(3).tolist() for row in referee.path],
    }


def findings(referee: Referee) -> dict[str, Any]:
    """The parts of a report that are worth telling while the run goes on."""
    return {
        "obstacles": [
            {
                "type": crossing.obstacle.type,
                "cleared": crossing.cleared,
                "seconds": crossing.seconds and round(crossing.seconds, 2),
            }
            for crossing in referee.crossings
        ],
        "events": [{**e._asdict(), "place": e.place.round(3).tolist()} for e in referee.events],
    }


def switch_line(run: SkillRun) -> str:
    return plain(f"{run.start:7.2f} s  {run.name:<10}  {run.reason}")


def verdict(report: Report) -> str:
    """A line for each obstacle, then the outcome."""
    lines = [
        f"{number}. {item['type']}: "
        + (f"cleared in {item['seconds']:.1f} s" if item["cleared"] else "not cleared")
        for number, item in enumerate(report["obstacles"], start=1)
    ]
    falls = {0: "no falls", 1: "1 fall"}.get(report["falls"], f"{report['falls']} falls")
    if bumps := report["bumps"]:
        falls += ", 1 bump" if bumps == 1 else f", {bumps} bumps"
    outcome = "FINISHED:" if report["finished"] else f"NOT FINISHED: {plain(report['ending'])};"
    times = f"{report['sim_seconds']:.1f} s simulated in {report['wall_seconds']:.1f} s"
    if report.get("cameras") == "truth":
        lines.append(NOT_STEREO)
    if report.get("no_scores"):
        lines.append(NO_SCORES)
    return "\n".join([*lines, f"{outcome} {falls}, {times}"])
