"""Noticing a fall, and judging whether it is safe to get up, and finding the way back."""

import math

from lbf_planner.inputs import Body, Edge, Frame, Place, Settings
from lbf_planner.selection import depth_confirms_fall

BEFORE_A_FALL = 1.5  # s before it is noticed, when the robot was still on its way
BACK_THERE = 0.15  # m
ROOM_AHEAD, ROOM_BEHIND = 0.12, 0.05  # m between the torso and an edge that getting up needs


class FallDetector:
    """The IMU finds a fall, in any direction. Depth only confirms it sooner."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._upright_at = 0.0

    def fallen(self, body: Body, frame: Frame | None) -> bool:
        if body.tilt_error <= self._settings.fall_tilt:
            self._upright_at = body.time
            return False
        confirmed = frame is not None and depth_confirms_fall(body.pitch, frame, self._settings)
        return confirmed or body.time - self._upright_at >= self._settings.fall_patience


def why_not_get_up(edges: list[tuple[float, Edge]], place: Place) -> str:
    """Empty where there is open floor."""
    in_line = [(distance, edge) for distance, edge in edges if not _beside(edge, place)]
    passed = [edge for distance, edge in in_line if distance <= 0]
    if passed and passed[-1].side == "near":
        return "under a seat" if passed[-1].overhead else "on an obstacle"
    if any(-ROOM_BEHIND < distance < ROOM_AHEAD for distance, _ in in_line):
        return "against an obstacle"
    return ""


def _beside(edge: Edge, place: Place) -> bool:
    return bool(abs(edge.place.offset_of(place)[1]) > edge.width / 2 + ROOM_AHEAD)


def way_back(place: Place, fell_at: Place, course: Place) -> Place | None:
    """A line to where the robot fell, while going on from here could take it past an obstacle."""
    along, left, _ = Place(fell_at.x, fell_at.y, course.heading).offset_of(place)
    if abs(left) < max(BACK_THERE, -along):
        return None
    return Place(fell_at.x, fell_at.y, math.atan2(fell_at.y - place.y, fell_at.x - place.x))
