"""What happened in a run, and which of it explains a failure."""

import math
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lbf_common.modes import Mode
from lbf_description.robot import TICK
from lbf_viewer.run import Doing, Intent, Run

ERROR = 2  # a status's level
DIAGNOSED = 10.0  # s within which the driver's diagnostics speak of a fault
FALLING = 1.0  # s for which a robot that is falling may still pass for standing
RADIUS, STUCK = 0.3, 10.0  # a robot that stays within so many m for so many s is stuck


class Event(NamedTuple):
    time: float  # s
    kind: str  # fall, bump, halt, failure (of a skill) or fault; a cause may be of other kinds
    place: tuple[float, ...]  # x and y; empty if no pose is known
    cause: str


class Span(NamedTuple):
    start: float
    end: float
    skill: str


def events(run: Run) -> list[Event]:
    """In a simulation the referee knows of falls, bumps and halts. On a robot the planner does."""
    found = _by_the_referee(run) if run.progress else _by_the_planner(run)
    return sorted([*found, *_failures(run), *_faults(run)])


def spans(run: Run) -> list[Span]:
    """When each skill was in control."""
    found: list[Span] = []
    for (start, doing), (end, _) in pairwise([*run.doing, (run.end, Doing())]):
        if found and (found[-1].end, found[-1].skill) == (start, doing.skill):
            start = found.pop().start
        found.append(Span(start, end, doing.skill))
    return [span for span in found if span.skill]


def unmended_fall(run: Run, happened: list[Event], time: float) -> Event | None:
    """The latest fall, unless the robot has stood again since."""
    falls = [event for event in happened if event.kind == "fall" and event.time <= time + 1e-6]
    if not falls:
        return None
    down = falls[-1].time + FALLING
    since = [run.doing.at(down) or Doing(), *(doing for _, doing in run.doing.between(down, time))]
    return falls[-1] if time < down or all(doing.pose != "standing" for doing in since) else None


def cause(run: Run) -> Event | None:
    """What went wrong, above all. None for a run that finished with no fall, or had no trouble."""
    happened, report = events(run), run.report
    latest = {event.kind: event for event in happened}
    intent = run.intent.last or Intent()
    if report and report["finished"]:
        return next((event for event in happened if event.kind == "fall"), None)
    if "fault" in latest and run.mode.last != Mode.ON:
        return latest["fault"]
    if report and report["fault"]:
        return _event(run, run.end, "cut short", report["ending"])
    if fall := unmended_fall(run, happened, run.end):
        return fall._replace(cause=f"{fall.cause}. It did not stand again")
    if intent.halted and "halt" in latest:
        return latest["halt"]._replace(cause=intent.halted)
    return _out_of_time(run, happened) if report else latest.get("fall")


def _out_of_time(run: Run, happened: list[Event]) -> Event:
    here, intent = _event(run, run.end, "", "").place, run.intent.last or Intent()
    goal = (run.progress.last or {}).get("goal")
    short = f", {math.dist(here, goal[:2]):.2f} m from the goal" if goal and here else ""
    if intent.state == "arrived":
        changes = pairwise([(0.0, Intent()), *run.intent])
        arrived = max(time for (_, was), (time, _) in changes if was.state != "arrived")
        return _event(run, arrived, "lost", f"the robot believed that it had arrived{short}")
    since = max((t for t, pose in run.pose if math.dist(pose[:2], here) > RADIUS), default=0.0)
    if run.end - since < STUCK:
        return _event(run, run.end, "out of time", f"still under way{short}{_spent(run, happened)}")
    text = f"it kept within {RADIUS} m of here for the last {run.end - since:.0f} s{short}"
    return Event(since, "stuck", here, text + _spent(run, happened, since))


def _spent(run: Run, happened: list[Event], since: float = 0.0) -> str:
    """Where the time went."""
    seconds = Counter[str]()
    for start, end, skill in spans(run):
        seconds[skill] += max(0, round(end - max(start, since)))
    parts = [f"{count} s of {skill}" for skill, count in seconds.most_common(3) if count]
    trouble = [event for event in happened if event.time >= since]
    parts += [counted(count, kind) for kind, count in Counter(e.kind for e in trouble).items()]
    last = f" (the last: {trouble[-1].cause})" if trouble else ""
    reason = (run.intent.last or Intent()).reason or "nothing"
    return f", after {', '.join(parts) or 'no skill'}{last}. The planner last said: {reason}"


def counted(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"


def _event(run: Run, time: float, kind: str, cause: str) -> Event:
    pose = run.pose.at(time)
    return Event(time, kind, () if pose is None else tuple(np.asarray(pose[:2]).tolist()), cause)


def _by_the_referee(run: Run) -> list[Event]:
    judged = (run.progress.last or {})["events"]
    return [Event(e["time"], e["kind"], tuple(e["place"][:2]), e["cause"]) for e in judged]


def _by_the_planner(run: Run) -> list[Event]:
    found = []
    for (_, was), (time, now) in pairwise([(0.0, Intent()), *run.intent]):
        if now.halted and not was.halted:
            found.append(_event(run, time, "halt", now.halted))
        if now.state == "recover" != was.state:
            found.append(_event(run, time, "fall", now.reason))
    return found


def _failures(run: Run) -> list[Event]:
    return [
        _event(run, time, "failure", f"{was.skill or 'a skill'} failed, or was refused")
        for (_, was), (time, now) in pairwise(run.doing)
        if now.failed and not was.failed
    ]


def _faults(run: Run) -> list[Event]:
    """Each time that the driver left `on`. Its diagnostics say why."""
    found, statuses = [], run.health.get("driver")
    for (_, was), (time, mode) in pairwise(run.mode):
        if was == Mode.ON:
            back = next((t for t, m in run.mode.between(time, math.inf) if m == Mode.ON), math.inf)
            heard = statuses.between(time - TICK, min(back, time + DIAGNOSED)) if statuses else []
            why = next((f": {s.message}" for _, s in heard if s.level == ERROR), "")
            found.append(_event(run, time, "fault", f"the driver went to {mode}{why}"))
    return found
