"""Driving a gait: where to steer, where to look, and when the next skill may start."""

import math
from dataclasses import replace

import numpy as np

from lbf_common.arrays import Array
from lbf_planner.inputs import Body, Decision, Edge, Frame, Place
from lbf_planner.steering import CLOSING_RATE, Approach, follow
from lbf_planner.tracking import Surroundings
from lbf_skills.catalogue import Entry, Gait

HEAD_REACH = 0.2  # m from the torso to the cameras, at most
GUIDE_RANGE = 0.8  # m ahead within which an edge guides the way
LOOK_UP_AT = 0.1  # m before the last edge in sight
FRAMES_AHEAD = 3  # to take in before looking away again
CRAWL_SPEED = 0.03  # m/s; any slower counts as stopped
BEFORE_THE_EDGE = 0.1  # m; something this much nearer than the edge is another obstacle


class Travel:
    """One stretch of one gait."""

    def __init__(self, gait: Gait, surroundings: Surroundings) -> None:
        self._gait, self._surroundings = gait, surroundings
        self._looking_up = False
        self._frames_ahead = 0
        self._goal = ""
        self._approach: Approach | None = None
        self._clear_from: Place | None = None
        self.edge: Edge | None = None  # the one being approached

    @property
    def gaze(self) -> tuple[float, float]:
        return (self._looking_up and self._gait.gaze_overhead) or self._gait.gaze

    def see(self, frame: Frame) -> None:
        self._frames_ahead += not (self._looking_up or math.isnan(frame.free))

    def cruise(self, body: Body, course: Place, speed_scale: float) -> Decision:
        """Go on: through the middle of what is ahead, or else along the course."""
        self._goal = ""
        edges = self._surroundings.edges(body.place)
        line = _way_through(edges, under=self._gait.gaze_overhead is not None) or course
        velocity = follow(line.offset_of(body.place), speed_scale * self._gait.cruise)
        return self._within_sight(velocity, body, edges, self._gait.stop_distance)

    def approach(
        self, body: Body, skill: str, entry: Entry, course: Place, speed_scale: float
    ) -> Decision:
        """Go to where `skill` starts, and start it."""
        if skill != self._goal or not self._approach:
            self._approach, self._clear_from = Approach(entry), body.place.ahead(HEAD_REACH)
        edges = self._surroundings.edges(body.place)
        self.edge = edge = self._entry_edge(entry, edges, body.place)
        if edge is None:
            return self.cruise(body, course, speed_scale)
        self._goal = skill
        distance = -edge.place.offset_of(body.place)[0]
        low, high = entry.height or (-math.inf, math.inf)
        if distance < entry.distance[1] + BEFORE_THE_EDGE and (
            edge.height < low or edge.height > high
        ):
            return Decision(halted=f"{skill} is for {low} to {high} m, not {edge.height:.2f} m")

        speed = speed_scale * self._gait.cruise
        velocity = self._approach.steer(edge, body.place, body.still, speed)
        if self._approach.arrived:
            return Decision(start=skill, heading=edge.place.heading if entry.angle_deg else None)
        if entry.edge == "near":  # the obstacle itself is no reason to stop short of it
            return self._within_sight(velocity, body, edges, entry.distance[0] - BEFORE_THE_EDGE)
        return self._within_sight(velocity, body, edges, self._gait.stop_distance - BEFORE_THE_EDGE)

    def _entry_edge(
        self, entry: Entry, edges: list[tuple[float, Edge]], place: Place
    ) -> Edge | None:
        if entry.edge == "near":
            return next((e for distance, e in edges if e.side == "near" and distance > 0), None)
        reached = [e for distance, e in edges if distance < HEAD_REACH]
        if reached and reached[-1].side == "far":
            return reached[-1]
        # The end was not seen, but it cannot be beyond where the cameras first found none.
        return self._clear_from and Edge("far", self._clear_from)

    def _within_sight(
        self, velocity: Array, body: Body, edges: list[tuple[float, Edge]], clearance: float
    ) -> Decision:
        """Hold the speed to what is known to be free, and turn the head to where it is needed."""
        free = self._surroundings.free(body.place)
        allowed = max(0.0, CLOSING_RATE * (free - clearance))
        held_up = allowed < min(CRAWL_SPEED, velocity[0])
        if held_up and self._looking_up:
            self._looking_up, self._frames_ahead = False, 0
        elif self._gait.gaze_overhead and self._frames_ahead >= FRAMES_AHEAD:
            guided = any(e.overhead and LOOK_UP_AT < d < GUIDE_RANGE for d, e in edges)
            if not (guided or self._looking_up) and not held_up:
                self._looking_up = True
        velocity[0] = min(velocity[0], allowed)
        if held_up and self._surroundings.blocked:
            reason = f"something is in the way {free:.2f} m ahead, and no skill crosses it"
            lined_up = (np.abs(velocity[1:]) < (CRAWL_SPEED, 0.2)).all()
            return Decision(np.zeros(3) if lined_up else velocity * [0, 1, 1], halted=reason)
        return Decision(velocity)


def _way_through(edges: list[tuple[float, Edge]], under: bool) -> Place | None:
    """The axis of the next obstacle; or, `under` one, of that."""
    gates = [
        (d, e.place) for d, e in edges if not math.isnan(e.width) and (e.overhead or not under)
    ]
    coming = next((place for distance, place in gates if 0 < distance < GUIDE_RANGE), None)
    passed = [place for distance, place in gates if distance <= 0 and under]
    if coming and passed:
        return replace(coming, heading=math.atan2(coming.y - passed[-1].y, coming.x - passed[-1].x))
    return coming or (passed[-1] if passed else None)
