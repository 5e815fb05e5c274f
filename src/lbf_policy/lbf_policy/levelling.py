"""Keeping level floor level.

An IMU that leans by 2 degrees makes every metre of floor a climb of 35 mm. Most ground is level, so
the slope that most of it seems to have is taken out, and so is what little then remains.
"""

import math
from collections import deque
from statistics import median

STRETCH = 0.3  # m that is judged at a time
PATIENCE = 100  # ticks after which a shorter one is judged
MAX_LEAN = 0.09  # the steepest slope that errors of mounting explain: 5 degrees
LEVEL = 0.012  # m that a stretch may rise or fall and yet be level
CLIMB_DRIFT = 0.05  # of the height gained and lost: a standard deviation
SMOOTHING = 0.1  # a tick, on the ground's height, which rocks with every step


class Leveller:
    def __init__(self) -> None:
        self._slopes = deque[float](maxlen=31)
        self._lean = 0.0  # the slope that level floor seems to have, going forward
        self._place, self._ground = (0.0, 0.0), 0.0
        self._began_at, self._forward, self._ticks = 0.0, 0.0, 0  # of the stretch
        self._drift, self._doubt_before = 0.0, 0.0  # when it began
        self.doubt = 0.0  # m: the standard deviation of the ground's height

    def update(
        self, place: tuple[float, float], heading: float, ground: float, drift: float
    ) -> float:
        """Returns the metres to add to `ground`, the height of the robot's lowest point.

        `drift` is how far the position may have strayed since odometry began.
        """
        (last_x, last_y), (x, y), self._place = self._place, place, place
        forward = (x - last_x) * math.cos(heading) + (y - last_y) * math.sin(heading)
        self._ground += SMOOTHING * (ground - self._ground)
        self._forward, self._ticks = self._forward + forward, self._ticks + 1
        climbed = abs(self._ground - self._began_at)
        self.doubt = self._doubt_before + max(0.0, drift - self._drift) + CLIMB_DRIFT * climbed
        change = -self._lean * forward
        if abs(self._forward) >= STRETCH or self._ticks >= PATIENCE:
            change += self._judge()
            self._began_at, self._forward, self._ticks = self._ground, 0.0, 0
            self._drift, self._doubt_before = drift, self.doubt
        return change

    def _judge(self) -> float:
        rise, change = self._ground - self._began_at, 0.0
        if abs(self._forward) > STRETCH / 2:
            slope = self._lean + rise / self._forward
            if abs(slope) < MAX_LEAN:
                self._slopes.append(slope)
                lean, self._lean = self._lean, median(self._slopes)
                change = (lean - self._lean) * self._forward
        if abs(rise + change) < LEVEL:
            change, self.doubt = -rise, self._doubt_before
            if abs(self._began_at) < LEVEL + 2 * self.doubt:  # back on the first floor
                change, self.doubt = -self._ground, 0.0
        self._ground += change
        return change
