"""Noticing a fall, and judging whether it is safe to get up, and finding the way back."""

import math

import numpy as np

from lbf_common.arrays import Array
from lbf_planner.inputs import Body, Edge, Frame, Place, Settings
from lbf_planner.selection import depth_confirms_fall

BEFORE_A_FALL = 0.8  # s before it is noticed, when the robot was still on its way
ROOM_BESIDE = 0.05  # m
# A falling robot slides and flies. In simulation it goes this much further than odometry says.
UNSEEN_SLIDE = 0.6
RUN_UP = (
    0.35  # m before the place of a fall, from where the obstacle is in view even if that is off
)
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
    if whole := [pair for pair in edges if not math.isnan(pair[1].width)]:
        _, nearest = min(whole, key=lambda pair: abs(pair[0]))
        if abs(nearest.place.offset_of(place)[1]) > nearest.width / 2 + ROOM_BESIDE:
            return ""
    passed = [edge for distance, edge in edges if distance <= 0]
    if passed and passed[-1].side == "near":
        return "under a seat" if passed[-1].overhead else "on an obstacle"
    if any(-ROOM_BEHIND < distance < ROOM_AHEAD for distance, _ in edges):
        return "against an obstacle"
    return ""


def way_back(place: Place, fell_at: Place, course: Place) -> Place | None:
    """A line to before where it fell, while going on from here could take it past an obstacle."""
    goal = Place(fell_at.x, fell_at.y, course.heading).ahead(-RUN_UP)
    along, left, _ = goal.offset_of(place)
    if abs(left) < max(BACK_THERE, -along):
        return None
    return Place(goal.x, goal.y, math.atan2(goal.y - place.y, goal.x - place.x))


def unseen_slide(before: Place, after: Place) -> Array:
    return UNSEEN_SLIDE * np.array([after.x - before.x, after.y - before.y])
