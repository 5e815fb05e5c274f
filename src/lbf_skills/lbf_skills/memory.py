"""What observation terms remember from tick to tick.

One tick's readings cannot tell a tilted IMU from a lean, nor show the commands that are still on
their way to the servos.
"""

import numpy as np

from lbf_common.arrays import Array


class Memory:
    """Each name must be given its (robots, width) values once a tick. All begins at 0."""

    def __init__(self, size: int) -> None:
        self.rows: Array = np.zeros((size, 0))  # all of it, for each robot
        self._columns: dict[str, slice] = {}

    def mean(self, name: str, values: Array, weight: Array | float) -> Array:
        """A running mean, in which the newest `values` have this `weight`."""
        mean = self._kept(name, values.shape[1])
        mean += weight * (values - mean)
        return mean.copy()

    def earlier(self, name: str, values: Array, ticks: int) -> Array:
        """The values of so many ticks ago."""
        queue = self._kept(name, ticks * (width := values.shape[1]))
        oldest, queue[:] = queue[:, :width].copy(), np.hstack([queue[:, width:], values])
        return oldest

    def _kept(self, name: str, width: int) -> Array:
        if name not in self._columns:
            self._columns[name] = slice(self.rows.shape[1], self.rows.shape[1] + width)
            self.rows = np.pad(self.rows, ((0, 0), (0, width)))
        return self.rows[:, self._columns[name]]
