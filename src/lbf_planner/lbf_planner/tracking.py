"""What the robot remembers of its surroundings, in odom, between frames and out of sight."""

import math
from collections import deque
from dataclasses import dataclass, replace

from lbf_common.arrays import Array
from lbf_planner.inputs import Edge, Frame, Place
from lbf_skills.sensed import wrap

SAME_EDGE = 0.15  # m along the path
GAIN = 0.35  # weight of a new sighting; high, since nearer sightings are better and odom drifts
CONFIRMED = 2  # sightings
UNCONFIRMED_LIFE = 1.0  # s
FORGET_BEHIND = 1.0  # m
SIGHT = 0.7  # m ahead of the torso that one frame can vouch for
UNDERFOOT, SAME_FACE = 0.2, 0.04  # m
HISTORY_TICKS = 250


@dataclass
class _Track:
    edge: Edge
    seen: float  # s
    sightings: int = 1


class Surroundings:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._history: deque[tuple[float, Place]] = deque(maxlen=HISTORY_TICKS)
        self._limit: Place | None = None  # how far the path is known to be free
        self.blocked = False  # whether something is there, or only the end of what was seen

    def move(self, time: float, place: Place) -> None:
        self._history.append((time, place))

    def place_at(self, time: float) -> Place:
        return min(self._history, key=lambda entry: abs(entry[0] - time))[1]

    def see(self, frame: Frame) -> None:
        then = self.place_at(frame.time)
        if not math.isnan(frame.free):
            self._limit, self.blocked = then.ahead(min(frame.free, SIGHT)), frame.free < SIGHT
        for edge in frame.edges:
            self._merge(edge, frame.time)
        if not frame.edges and frame.free < UNDERFOOT:
            self._touch_up(then.ahead(frame.free))
        self._tracks = [
            track
            for track in self._tracks
            if track.edge.place.offset_of(then)[0] < FORGET_BEHIND
            and (track.sightings >= CONFIRMED or frame.time - track.seen < UNCONFIRMED_LIFE)
        ]

    def leave_behind(self, edge: Edge) -> None:
        """One skill has crossed the whole obstacle that began at `edge`."""
        for track in self._tracks:
            if abs(track.edge.place.offset_of(edge.place)[0]) < SAME_EDGE:
                track.edge = replace(track.edge, side="far")

    def shift(self, by: Array) -> None:
        for track in self._tracks:
            track.edge = replace(track.edge, place=track.edge.place.shifted(by))

    def forget(self) -> None:
        self._tracks, self._limit = [], None

    def free(self, place: Place) -> float:
        """Metres that are known to be free ahead of the torso."""
        return float(-self._limit.offset_of(place)[0]) if self._limit else 0.0

    def edges(self, place: Place) -> list[tuple[float, Edge]]:
        """Confirmed edges in the order of crossing, each with its distance; behind is negative."""
        found = [track.edge for track in self._tracks if track.sightings >= CONFIRMED]
        pairs = [(float(-edge.place.offset_of(place)[0]), edge) for edge in found]
        return sorted(pairs, key=lambda pair: pair[0])

    def _touch_up(self, face: Place) -> None:
        """Close up, the robot's own limbs hide an edge's line, but its distance is still seen."""
        for track in self._tracks:
            along = track.edge.place.offset_of(face)[0]
            if abs(along) < SAME_FACE and track.edge.side == "near" and not track.edge.overhead:
                track.edge = replace(track.edge, place=track.edge.place.ahead(GAIN * along))

    def _merge(self, edge: Edge, time: float) -> None:
        if math.isnan(edge.place.heading):
            edge = replace(edge, place=replace(edge.place, heading=self.place_at(time).heading))
        for track in self._tracks:
            if abs(track.edge.place.offset_of(edge.place)[0]) < SAME_EDGE:
                track.sightings, track.seen = track.sightings + 1, time
                track.edge = _blend(track.edge, edge, max(GAIN, 1 / track.sightings))
                return
        self._tracks.append(_Track(edge, time))


def _blend(old: Edge, new: Edge, gain: float) -> Edge:
    """A sighting without both ends says nothing of the middle, and little of the angle."""
    along, left, turned = old.place.offset_of(new.place)
    knew_middle, knows_middle = not math.isnan(old.width), not math.isnan(new.width)
    across = gain if knew_middle == knows_middle else float(knows_middle)
    moved = old.place.ahead(gain * along)
    moved = replace(moved, heading=moved.heading + math.pi / 2).ahead(across * left)
    return Edge(
        side=new.side,
        place=replace(moved, heading=float(wrap(old.place.heading + across * turned))),
        width=_mix(old.width, new.width, gain),
        height=_mix(old.height, new.height, gain),
        overhead=new.overhead,
    )


def _mix(old: float, new: float, gain: float) -> float:
    return new if math.isnan(old) else old if math.isnan(new) else old + gain * (new - old)
