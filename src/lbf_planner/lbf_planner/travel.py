"""Walking one leg of a route: where to steer, where to look, and how far it is safe to go."""

import math

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_mapper.height_map import CELL
from lbf_planner.inputs import Pose2D
from lbf_planner.repertoire import Locomotion
from lbf_planner.route import BERTH, least_clearance, turning_room
from lbf_planner.steering import CLOSING_RATE, SHUFFLE, TURN_RATE
from lbf_planner.survey import FOOTFALL, Survey

LOOK_AHEAD, NEAREST_AIM = 0.7, 0.12  # m along the leg
SAMPLES = np.linspace(0, 1, 16)[1:, None, None]  # shares of a short cut, at which it is checked
STOP_SHORT = 0.03  # m
ABOUT_FACE = 1.1  # rad off the way, beyond which it turns on the spot
MAX_GAZE = 1.0  # rad to either side
# It scans from side to side: a level bar seen square on gives stereo nothing to match along a row.
SCAN = 0.35, 2.5  # rad either way; s
GAZE_RATE = 1.0  # rad/s; on a faster turn, eyes that are out of step misjudge depth
LOOK_DOWN, LOOK_DOWN_WITHIN = 0.9, 0.3  # rad of the neck, for unseen floor within so many m


class Travel:
    def __init__(self, walk: Locomotion) -> None:
        self._walk, self._least = walk, least_clearance(walk)
        self._phase, self._scanning = 0.0, False
        self.leg: Array | None = None
        self._aim: Array | None = None  # the point that it makes straight for
        self._stop_at = np.zeros(2)  # and the one on the way there, beyond which it may not go
        self.cramped = self._looking_down = False
        self.gaze = self._wanted_gaze = walk.gait.gaze
        self.barred = False  # something is in the way that the route did not know of
        self.hindrance: Array | None = None  # that, or floor that it is waiting to see

    def look(self, survey: Survey, leg: Array, place: Pose2D) -> None:
        """Call at each frame, and with each new route."""
        here, self.leg = place.xy, leg
        leg = leg[np.hypot(*(leg - here).T).argmin() :]
        distances = np.hypot(*(leg - here).T)
        leg = leg[: np.append(distances > LOOK_AHEAD, True).argmax() + 1]
        own = float(survey.clearance[survey.index(here)])
        # The farthest point that it can make straight for, and pass no closer than the route.
        cuts = survey.clearance[survey.index(here + SAMPLES * (leg - here))].min(axis=0)
        kept = np.minimum.accumulate(survey.clearance[survey.index(leg)])
        direct = cuts >= np.minimum(kept, min(own, self._least + BERTH / 2)) - CELL / 2
        direct |= distances[: len(leg)] < NEAREST_AIM + CELL
        self._aim = aim = leg[np.flatnonzero(direct).max(initial=0)]

        length = max(math.dist(aim, here), CELL)
        way = here + np.arange(0, length + CELL, CELL)[:, None] * (aim - here) / length
        index = survey.index(way)
        barred = survey.clearance[index] < min(turning_room(self._walk), own - CELL)
        unseen = ~survey.footing[index]
        stop = int(np.append(barred | unseen, True).argmax())
        if stop == len(way):  # it may overshoot the aim, unless that is the leg's end
            self._stop_at = aim + (aim - here) / length * STOP_SHORT
        else:
            self._stop_at = way[stop]
        self.barred = bool(stop < len(way) and barred[stop] and survey.sure[index][stop])
        close = stop < len(way) and stop * CELL < LOOK_DOWN_WITHIN
        self.hindrance = way[stop] + (aim - here) / length * FOOTFALL if close else None
        self.cramped = own < turning_room(self._walk)

        watched = leg[-1] if self.hindrance is None else self.hindrance
        yaw = min(max(math.atan2(*place.local(watched)[::-1]), -MAX_GAZE), MAX_GAZE)
        underfoot = close and stop * CELL < LOOK_DOWN_WITHIN - FOOTFALL
        self._looking_down = underfoot or (self._looking_down and close)
        self._scanning = not close
        self._wanted_gaze = yaw, LOOK_DOWN if self._looking_down else self._walk.gait.gaze[1]

    def drive(self, place: Pose2D, speed: float) -> Array:
        (yaw, pitch), step = self._wanted_gaze, GAZE_RATE * TICK
        self._phase += math.tau * TICK / SCAN[1]
        yaw += SCAN[0] * math.sin(self._phase) * self._scanning
        self.gaze = min(max(yaw, self.gaze[0] - step), self.gaze[0] + step), pitch
        if self._aim is None:
            return np.zeros(3)
        ahead, left, _ = place.offset_of(Pose2D.at(self._aim))
        bearing = math.atan2(left, ahead)
        towards = np.array([math.cos(bearing), math.sin(bearing)])
        room = float(place.local(self._stop_at) @ towards) - STOP_SHORT
        speed = min(speed, CLOSING_RATE * max(0.0, room))
        if self.cramped and room > CELL:  # it has no room to turn, so it steps clear as it stands
            return np.append(min(speed, SHUFFLE) * towards, 0.0)
        sideways = self._walk.gait.speeds.sideways
        speed = min(speed, sideways / max(abs(towards[1]), 1e-6)) * (abs(bearing) < ABOUT_FACE)
        return np.append(speed * towards, TURN_RATE * bearing)
