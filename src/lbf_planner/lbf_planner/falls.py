"""Noticing a fall, and judging whether it is safe to get up."""

from lbf_planner.inputs import Body, Edge, Frame, Settings
from lbf_planner.selection import depth_confirms_fall

ELBOW_ROOM = 0.3  # m from any edge that getting up needs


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


def why_not_get_up(edges: list[tuple[float, Edge]]) -> str:
    """Empty where there is open floor."""
    passed = [edge for distance, edge in edges if distance <= 0]
    close = [edge for distance, edge in edges if abs(distance) < ELBOW_ROOM]
    if passed and passed[-1].side == "near":
        return "under a seat" if passed[-1].overhead else "on an obstacle"
    return "against an obstacle" if close else ""
