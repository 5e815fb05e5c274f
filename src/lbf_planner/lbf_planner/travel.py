"""Driving a gait: where to steer, where to look, and when the next skill may start."""

import math
from dataclasses import replace

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_planner.inputs import Body, Decision, Edge, Frame, Place, Settings
from lbf_planner.steering import CLOSING_RATE, Approach, SwayFilter, follow
from lbf_planner.tracking import Surroundings
from lbf_skills.skill import Entry, Skill

HEAD_REACH = 0.2  # m from the torso to the cameras, at most
GUIDE_RANGE = 0.8  # m ahead within which an edge guides the way
LOOK_UP_AT = 0.1  # m before the last edge in sight
FRAMES_AHEAD = 3  # to take in before looking away again
GLANCE = 1.5  # s that the head needs to turn and see
STOPPED = (0.03, 0.03, 0.2)  # m/s, m/s and rad/s that are not worth a step
RESUME = 0.1  # m more free path than it halted at, so that noise does not set it off again
CLOSE = 0.42  # m from an edge, within which its height can be judged
CRAMPED = 0.05  # m short of its stopping distance, at which it backs away to look or to turn
BACK_AWAY, BACKING_SPEED = 0.25, 0.1  # m at most, since it cannot see behind; m/s
HEIGHT_ERROR = 0.01  # m, at that distance
BEFORE_THE_EDGE = 0.1  # m; something this much nearer than the edge is another obstacle

Edges = list[tuple[float, Edge]]


class Travel:
    """One stretch of one gait."""

    def __init__(
        self, skill: Skill, surroundings: Surroundings, settings: Settings, on_top: bool
    ) -> None:
        assert skill.gait and skill.gait.stop_distance
        self._stop_distance, self._on_top = skill.gait.stop_distance, on_top
        self._gaze_overhead = None if on_top else skill.gait.gaze_overhead
        self._backed = 0.0  # m
        self._gait, self._surroundings, self._settings = skill.gait, surroundings, settings
        self._sway = SwayFilter(skill.keyframes[-1].time)
        self._command: Array = np.zeros(3)
        self._looking_up_since: float | None = None
        self._frames_ahead = 0
        self._halted = False
        self._close_gaze: tuple[float, float] | None = None
        self._approach: Approach | None = None
        self._clear_from: Place | None = None
        self.edge: Edge | None = None  # the one being approached

    @property
    def gaze(self) -> tuple[float, float]:
        overhead = self._looking_up_since is not None and self._gaze_overhead
        return self._close_gaze or overhead or self._gait.gaze

    def see(self, frame: Frame) -> None:
        self._frames_ahead += self._looking_up_since is None and not math.isnan(frame.free)

    def drive(self, body: Body, course: Place, skill: str, entry: Entry | None) -> Decision:
        """Go to where `skill` starts, and start it. Until its edge is known, keep to the way."""
        place = self._sway.update(body.place, self._command)
        edges = self._surroundings.edges(place)
        speed = self._settings.speed_scale * self._gait.cruise
        if not entry:
            self._approach = None
        elif not self._approach or self._approach.entry != entry:
            self._approach, self._clear_from = Approach(entry), place.ahead(HEAD_REACH)
        self.edge = edge = self._entry_edge(entry, edges) if entry else None

        self._command, clearance = np.zeros(3), self._stop_distance
        self._close_gaze = None
        if entry and edge and self._approach:
            if -edge.place.offset_of(place)[0] < CLOSE:
                self._close_gaze = entry.gaze
                if problem := misfit(entry, edge):
                    return Decision(halted=f"{skill} {problem}")
            velocity = self._approach.steer(edge, place, body.still, speed)
            if self._approach.arrived:
                square = edge.place.reversed() if entry.backwards else edge.place
                return Decision(start=skill, heading=square.heading if entry.angle_deg else None)
            # The obstacle that it is making for is no reason to stop short.
            clearance = (
                entry.distance[0] if entry.distance[0] > 0 else clearance
            ) - BEFORE_THE_EDGE
        else:
            line = _way_through(edges, under=self._gaze_overhead is not None) or course
            velocity = follow(line.offset_of(place), speed)
        return self._within_sight(velocity, self._surroundings.free(place), clearance, body, edges)

    def _within_sight(
        self, velocity: Array, free: float, clearance: float, body: Body, edges: Edges
    ) -> Decision:
        """Hold the speed to what is known to be free."""
        allowed = max(0.0, CLOSING_RATE * (free - clearance - RESUME * self._halted))
        held_up = allowed < min(STOPPED[0], velocity[0])
        self._aim_head(body.time, edges, held_up)
        velocity[0] = min(velocity[0], allowed)
        self._halted, halted = held_up and self._surroundings.blocked, ""
        cramped = self._surroundings.blocked and free < clearance - CRAMPED
        if cramped and self._backed < BACK_AWAY and not self._on_top:
            velocity[0], self._halted = -BACKING_SPEED, False
            self._backed += BACKING_SPEED * TICK
        elif self._halted:
            halted = f"{_obstruction(edges, free)} {free:.2f} m ahead, and no skill crosses it"
            velocity *= (np.abs(velocity) > STOPPED).any()  # lining up may yet clear the way
        self._command = np.clip(velocity, *self._gait.speeds.bounds)
        return Decision(self._command, halted)

    def _entry_edge(self, entry: Entry, edges: Edges) -> Edge | None:
        edge = entry_edge(entry, edges)
        if not edge and entry.edge == "far" and entry.distance[0] <= 0 and self._clear_from:
            # The end was not seen, but it cannot be beyond where the cameras first found it gone.
            return Edge("far", self._clear_from)
        return edge

    def _aim_head(self, time: float, edges: Edges, held_up: bool) -> None:
        """Look ahead while there are legs to steer by; else overhead, until the way runs out."""
        if self._looking_up_since is not None:
            if held_up and time - self._looking_up_since > GLANCE:
                self._looking_up_since, self._frames_ahead = None, 0
        elif self._gaze_overhead and self._frames_ahead >= FRAMES_AHEAD:
            guided = any(e.overhead and LOOK_UP_AT < d < GUIDE_RANGE for d, e in edges)
            if not guided:
                self._looking_up_since = time


def entry_edge(entry: Entry, edges: Edges) -> Edge | None:
    if entry.edge == "near":
        return next((e for distance, e in edges if e.side == "near" and distance > 0), None)
    if entry.on_top:
        return next((e for distance, e in edges if e.is_brink and distance > 0), None)
    reached = [e for distance, e in edges if distance < HEAD_REACH]
    return reached[-1] if reached and reached[-1].side == "far" else None


def misfit(entry: Entry, edge: Edge) -> str:
    """Why the obstacle is not one for this skill; empty if it is."""
    low, high = entry.height or (-math.inf, math.inf)
    outside = edge.height < low - HEIGHT_ERROR or edge.height > high + HEIGHT_ERROR
    if outside and entry.distance[0] > 0:
        return f"is for heights of {low} to {high} m, not {edge.height:.2f} m"
    return ""


def _obstruction(edges: Edges, free: float) -> str:
    drops = [e.height for d, e in edges if e.is_brink and abs(d - free) < BEFORE_THE_EDGE]
    return f"the floor drops by {drops[0]:.2f} m," if drops else "something is in the way"


def _way_through(edges: Edges, under: bool) -> Place | None:
    """The axis of the next obstacle; or, `under` one, of that."""
    gates = [(d, e) for d, e in edges if not math.isnan(e.width) and (e.overhead or not under)]
    coming = next((e.place for distance, e in gates if 0 < distance < GUIDE_RANGE), None)
    passed = [e.place for distance, e in gates if distance <= 0 and under]
    if coming and passed:  # odometry has drifted since the last gate, but the IMU's heading hardly
        return replace(coming, heading=coming.heading + coming.offset_of(passed[-1])[2] / 2)
    return coming or (passed[-1] if passed else None)
