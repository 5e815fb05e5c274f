"""Labels from the skills that were run (the paper's section III-C).

A gait labels its frames throughout, and any other skill those at its start. Here that start reaches
back along the approach, because the planner has to know a skill before it can line up for it.
Frames from a little farther back could be either, and get no label.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lbf_skills.catalogue import Catalogue

LEAD = 0.35  # m of approach that count as the start of a skill with an edge ahead
SHORT_LEAD = 0.12  # m, for any other
DOUBT = 0.25  # m before that
STRIDE = 0.05  # m between the places that are noted; more than a gait sways
SETTLE = 0.5  # s after a gait begins, while the head turns
STANDSTILL = 2.0  # s before a skill that no gait leads up to


class State(NamedTuple):
    time: float
    skill: str
    failed: bool
    x: float
    y: float


@dataclass
class _Segment:
    """One skill's time in control."""

    skill: str
    start: float
    end: float
    failed: bool = False
    trail: list[State] = field(default_factory=list)

    def reached(self, metres: float) -> float:
        """The time at which it had this far left to go."""
        return self.trail[max(0, len(self.trail) - 1 - round(metres / STRIDE))].time


class Labels:
    def __init__(self, states: Iterable[State], catalogue: Catalogue) -> None:
        self._catalogue, self._spans = catalogue, list[tuple[float, float, str]]()
        segments = _segments(states)
        self.unknown = {segment.skill for segment in segments} - {"", *catalogue}
        for i, segment in enumerate(segments):
            gait = self._gait(segment)
            name, lead = self._called_for(segments[i + 1 : i + 3])
            first, last = segment.start + SETTLE, segment.end
            if gait:
                ahead = i + 1 < len(segments)
                self._spans.append(
                    (first, segment.reached(lead + DOUBT) if ahead else last, segment.skill)
                )
            if name and gait:
                self._spans.append((max(first, segment.reached(lead)), last, name))
            elif name and not segment.skill:
                self._spans.append((max(segment.start, last - STANDSTILL), last, name))
        self._spans = sorted(span for span in self._spans if span[0] < span[1])

    def __bool__(self) -> bool:
        return bool(self._spans)

    def at(self, time: float) -> str:
        """Empty where there is none."""
        index = bisect_right(self._spans, time, key=lambda span: span[0]) - 1
        return self._spans[index][2] if index >= 0 and time <= self._spans[index][1] else ""

    def _gait(self, segment: _Segment) -> bool:
        return segment.skill in self._catalogue and self._catalogue[segment.skill].kind == "gait"

    def _called_for(self, coming: list[_Segment]) -> tuple[str, float]:
        """The skill that these begin with or prepare for, if it went well; and its lead."""
        catalogue = self._catalogue
        if not coming or coming[0].skill not in catalogue or coming[0].failed:
            return "", LEAD
        first, then = coming[0], coming[-1]
        skill, name = catalogue[first.skill], first.skill
        if skill.kind not in ("transition", "terrain"):
            return "", LEAD
        prepares = then.skill in catalogue and catalogue.first_step(then.skill, skill.start) == name
        special = self._gait(then) and then.skill != catalogue.starting_in(skill.end, "gait")
        if prepares or special:  # as `climb_stairs` is, where it would otherwise crawl
            name = "" if then.failed else then.skill
        return name, LEAD if skill.entry and skill.entry.distance[0] > 0 else SHORT_LEAD


def _segments(states: Iterable[State]) -> list[_Segment]:
    segments: list[_Segment] = []
    for state in states:
        if not segments or state.skill != segments[-1].skill:
            if segments and not state.skill:  # the policy node has dropped it
                segments[-1].failed = True
            segments.append(_Segment(state.skill, state.time, state.time, trail=[state]))
        segment = segments[-1]
        segment.end, segment.failed = state.time, segment.failed or state.failed
        if math.dist(state[3:], segment.trail[-1][3:]) >= STRIDE:
            segment.trail.append(state)
    return segments
