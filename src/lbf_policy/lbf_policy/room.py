"""Whether the floor ahead is known to be clear, for the driver to choose its way down."""

import math

from lbf_common.arrays import Array
from lbf_skills.sensed import heading, wrap
from lbf_skills.skill import Skill

NEEDED = 0.38  # m ahead of the torso, to get onto all fours and lie down
AFTER_A_SKILL = 0.5  # m; obstacles stand at least this far apart
TURNED = 0.35  # rad, after which it is other floor that lies ahead


class RoomAhead:
    """It remembers, because the planner may be gone by the time that the answer matters."""

    def __init__(self) -> None:
        self._free, self._place, self._heading = 0.0, [0.0, 0.0], 0.0
        self._frame, self._seen = 0, 0.0

    def hear(self, frame: int, free: float) -> None:
        """The metres that the planner has seen to be free. They are news only once a frame."""
        if frame != self._frame:
            self._frame, self._seen = frame, free

    def update(self, position: Array, attitude: Array, skill: Skill | None) -> bool:
        """Call once a tick, with the skill that is in control."""
        seen, self._seen = self._seen, 0.0
        place, facing = position[:2].tolist(), float(heading(attitude))
        if skill and not skill.gait:
            # It will end with its obstacle close behind, unless it leaves that backwards.
            onwards = skill.entry and not skill.entry.backwards and skill.kind != "recovery"
            self._free, self._place, self._heading = AFTER_A_SKILL * bool(onwards), place, facing
        elif seen > 0:
            self._free, self._place, self._heading = seen, place, facing
        left = self._free - math.dist(place, self._place)
        return bool(left >= NEEDED and abs(wrap(facing - self._heading)) < TURNED)
