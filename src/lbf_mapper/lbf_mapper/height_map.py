"""The map that the planner reads: floor and ceiling heights on a grid in odom."""

from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array

CELL = 0.02  # m
SIDE = 640  # cells; what lies farther from the robot is forgotten
OFF_CENTRE = 100  # cells that the robot may move before the window follows it
SURE = 0.85  # m of `range`, within which stereo tells a step from noise
WORSE = 0.2  # m farther off, from where a new look does not replace an old one
ONE_SURFACE = 2.5  # of `face`
GROSS = 0.2  # m of height, which no range explains: something has come or gone


class Columns(NamedTuple):
    """What stands in some cells. Each field has a value for each."""

    x: Array  # the cell's index; its middle is at (x + 0.5) * CELL
    y: Array
    floor: Array  # m: the top of the lowest solid; NaN if that has not been seen
    ceiling: Array  # m: the underside of the next one; +Inf if none has been seen
    face: Array  # how much of the lowest solid was seen, in cells: most where it has a side
    range: Array  # m from the cameras. The error of all the above grows with its square


class Layers(NamedTuple):
    """A rectangle of the map, indexed [x, y]. Cells that were never seen have a range of +Inf."""

    corner: Array  # the index of its first cell
    floor: Array
    ceiling: Array
    face: Array
    range: Array
    seen: Array  # s: when last


BLANK = np.array([np.nan, np.inf, 0.0, np.inf, -np.inf], np.float32)[:, None, None]


def cell_of(xy: Array | tuple[float, float]) -> Array:
    return np.asarray(np.floor(np.divide(xy, CELL)), int)


class HeightMap:
    """A square window that follows the robot, so its size is fixed however far that goes."""

    def __init__(self) -> None:
        self._corner: Array = np.full(2, -SIDE // 2)
        self._layers = np.tile(BLANK, (1, SIDE, SIDE))

    def follow(self, xy: Array) -> None:
        corner = cell_of(xy) - SIDE // 2
        if np.abs(corner - self._corner).max() > OFF_CENTRE:
            self._layers = np.stack(self.crop(corner, corner + SIDE)[1:])
            self._corner = corner

    def paste(self, columns: Columns, time: float) -> None:
        x, y = columns.x - self._corner[0], columns.y - self._corner[1]
        inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < SIDE)
        cells, layers = (x * SIDE + y)[inside], self._layers.reshape(len(BLANK), -1)
        new = np.array([*columns[2:], np.full(len(x), time)], np.float32).compress(inside, axis=1)
        floor, ceiling, nearest = (layers[i].take(cells) for i in (0, 1, 3))
        gone = np.isfinite(ceiling) & np.isinf(new[1]) & (nearest + WORSE * 2 > new[3])
        changed = (np.abs(new[0] - floor) > GROSS) | gone
        better = new[3] < np.maximum(SURE, nearest + WORSE)
        new[3] = np.where(better, np.minimum(new[3], nearest), new[3])
        taken = np.flatnonzero(better | changed)
        for layer, values in zip(layers, new, strict=True):
            layer[cells[taken]] = values[taken]

    def tread(self, xy: Array, radius: float, time: float, in_gait: bool) -> None:
        """The robot is here, so the ground under it is as good as seen.

        A gait adds no ground that was never seen, or each step would vouch for the next.
        """
        low, high = (cell_of(xy + side * radius) - self._corner for side in (-1, 1))
        ranges, seen = self._layers[3:, low[0] : high[0] + 1, low[1] : high[1] + 1]
        put_here = not in_gait or np.isinf(seen[len(seen) // 2, seen.shape[1] // 2])
        seen[np.isfinite(ranges) | np.isfinite(seen) | put_here] = time

    def doubt(self) -> None:
        """The robot may not be where it was in the map, so all must be looked at again."""
        self._layers[3] = np.maximum(self._layers[3], SURE + WORSE)
        self._layers[4] = -np.inf

    def level_floor(self, xy: Array) -> Array:
        """The floor at (2, n) places within the window; NaN where a thing has its side."""
        x, y = cell_of(xy) - self._corner[:, None]
        floor, face = (self._layers[i].take(x * SIDE + y) for i in (0, 2))
        return np.where(face < ONE_SURFACE, floor, np.nan)

    def crop(self, low: Array, high: Array) -> Layers:
        """A copy of the cells from `low` up to `high`, which may reach beyond the window."""
        layers = np.tile(BLANK, (1, *(high - low)))
        first, last = np.maximum(low, self._corner), np.minimum(high, self._corner + SIDE)
        if (last > first).all():
            (i, j), (k, m), (rows, columns) = first - low, first - self._corner, last - first
            layers[:, i : i + rows, j : j + columns] = self._layers[
                :, k : k + rows, m : m + columns
            ]
        return Layers(low, *layers)

    def around(self, xy: Array, radius: float) -> Layers:
        return self.crop(cell_of(xy - radius), cell_of(xy + radius))

    def explored(self, xy: Array, margin: float) -> Layers:
        """All that has been seen, and the place `xy`, with a margin."""
        seen, here = np.isfinite(self._layers[3]), cell_of(xy)
        spans = [np.flatnonzero(seen.any(axis=1 - i)) + self._corner[i] for i in (0, 1)]
        low = np.array([span.min(initial=cell) for span, cell in zip(spans, here, strict=True)])
        high = np.array([span.max(initial=cell) for span, cell in zip(spans, here, strict=True)])
        cells = round(margin / CELL)
        # Even corners, so that a coarser grid keeps its place as the map grows.
        return self.crop((low - cells) // 2 * 2, (high + cells) // 2 * 2)
