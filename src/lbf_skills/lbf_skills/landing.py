"""Feeling, on all fours, where stairs end: the hands are no longer above or below the feet."""

from typing import Literal

import numpy as np

from lbf_common.arrays import Array

Landing = Literal["crest", "floor"]

# Shares of a cycle. Half holds a step of a hand and one of a foot; stopping takes an eighth.
WINDOWS = {"crest": 0.5, "floor": 0.375}
SLOPING = 0.02  # m of mean rise, which tilt noise does not reach
AT_CREST = 0.3  # share of the greatest rise; stairs vary it between one riser and two
ON_FLOOR = -0.016  # m; about half the lowest riser


def rise(soles: Array) -> Array:
    """Metres from the lower foot up to the lower hand. `soles` is (..., 4, 3), as EFFECTORS."""
    return np.asarray(soles[..., 2:, 2].min(axis=-1) - soles[..., :2, 2].min(axis=-1))


class LandingSense:
    """Follows `size` robots through one flight of stairs."""

    def __init__(self, landing: Landing, cycle_ticks: int, size: int = 1) -> None:
        self._upwards = landing == "crest"
        self._rises = np.zeros((round(cycle_ticks * WINDOWS[landing]), size))
        self._steepest = np.zeros(size)
        self.arrived = np.zeros(size, bool)

    @property
    def on_slope(self) -> Array:
        """Now, or at any time so far."""
        return np.asarray(self._steepest > SLOPING)

    def feel(self, rises: Array | float) -> None:
        """Call once a tick."""
        self._rises[:-1], self._rises[-1] = self._rises[1:], rises
        slope = self._rises.mean(axis=0) * (1 if self._upwards else -1)
        self._steepest = np.maximum(self._steepest, slope)
        if self._upwards:
            level = slope < AT_CREST * self._steepest
        else:  # one foot is down, and the other has had the time to follow
            level = self._rises.min(axis=0) > ON_FLOOR
        self.arrived |= self.on_slope & level
