"""The depth node's camera motions, held until the tick at which odometry is to take them."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np
from builtin_interfaces.msg import Time

from lbf_common.node import NANOSECONDS, to_nanoseconds
from lbf_common.timeline import Timeline
from lbf_interfaces.msg import CameraMotion, PlannerState
from lbf_policy.odometry import Sighting
from lbf_policy.readings import rotation_of

KEPT = 8  # frames


class Sightings:
    """In lockstep, a frame is due once the planner has answered a tick after answering that frame.

    So which message came first, on a slow host, changes nothing.
    """

    def __init__(self, lockstep: bool) -> None:
        self._lockstep = lockstep
        self._waiting = deque[CameraMotion](maxlen=KEPT)
        self._heard = deque[Time](maxlen=KEPT)
        self._tick = self._due = Time()

    @property
    def behind(self) -> bool:
        """One that is due has yet to come. A source of depth that sends none is not waited for."""
        return bool(self._heard) and self._due != Time() and self._due not in self._heard

    def hear(self, motion: CameraMotion) -> None:
        if motion.header.stamp not in self._heard:  # or else it answers a retry
            self._heard.append(motion.header.stamp)
            self._waiting.append(motion)

    def hear_planner(self, plan: PlannerState) -> None:
        if plan.header.stamp != self._tick:
            self._tick, self._due = plan.header.stamp, plan.frame

    def take(self, timeline: Timeline) -> Iterator[Sighting]:
        while self._waiting:
            if self._lockstep and all(m.header.stamp != self._due for m in self._waiting):
                return
            motion = self._waiting.popleft()
            place, turn = motion.pose.position, motion.pose.orientation
            position, quaternion = [place.x, place.y, place.z], [turn.x, turn.y, turn.z, turn.w]
            numbers = sum(position + quaternion) + motion.covariance.sum()
            if motion.found and math.isfinite(numbers) and any(quaternion):
                earlier, later = (
                    (timeline.now - timeline.time_of(to_nanoseconds(stamp))) / NANOSECONDS
                    for stamp in (motion.since, motion.header.stamp)
                )
                rotation, covariance = rotation_of(*quaternion), motion.covariance.reshape(3, 3)
                yield Sighting((earlier, later), rotation, np.array(position), covariance)
