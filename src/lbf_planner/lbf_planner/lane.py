"""With no goal, the robot keeps to a lane, and crosses what lies on it instead of going round."""

from collections.abc import Sequence

import numpy as np

from lbf_common.arrays import Array
from lbf_planner.inputs import Pose2D
from lbf_planner.links import Link
from lbf_planner.profile import PLAIN_STEP
from lbf_planner.survey import FOOTFALL, Survey

LANE, IN_LANE = 0.55, 0.16  # m on each side of its line: that it may use, and must cross
ASTRAY = 0.35  # m from the line, within which what can be crossed is not walked past
REJOINING = 10.0  # cost for each metre off the line, so that it is back on that before it goes on
ON_TOP = 0.3  # m beyond a link that ends on top of something


class Lane:
    """Over the route's grid, whose cells have their middles at `points`."""

    def __init__(self, line: Pose2D, points: Array, place: Pose2D) -> None:
        self._line, (self._here, aside, _) = line, line.offset_of(place)
        self._along, left = np.moveaxis(line.local(points), -1, 0)
        self._apart, self._aside = np.abs(left), abs(aside)

    def pace(self) -> Array:
        """What a metre costs in each cell, as a multiple of that on the line."""
        pace = 1 + self._apart * (REJOINING if self._aside > 2 * IN_LANE else 1)
        pace[self._apart > max(LANE, self._aside + IN_LANE)] = np.inf  # a fall may throw it farther
        return np.asarray(pace)

    def cells_ahead(
        self, survey: Survey, walls: Array, least: float, links: Sequence[Link]
    ) -> Array:
        """Those in which a barrier lies on the lane. `walls` is each cell's distance from one."""
        # A course's obstacles are not quite in line. Of a wall beside the way, only its face shows.
        cells = self._apart < np.where(walls > FOOTFALL, ASTRAY, IN_LANE)
        cells &= self._along > self._here + least / 2
        for link in links:  # on top of something, its sides are no barrier
            rise = survey.floor[survey.index(link.exit.xy)] - survey.ground
            if rise > PLAIN_STEP:
                beyond = self._along - self._line.offset_of(link.exit)[0]
                cells &= (beyond < -least / 2) | (beyond > ON_TOP)
            elif rise < -PLAIN_STEP:
                cells &= self._along > self._line.offset_of(link.entry)[0] + least / 2
        return np.asarray(cells)

    def abreast_of(self, cells: Array, spacing: float) -> Array:
        """All that is as far along the lane as one of these cells, give or take `spacing` m."""
        rows = ((self._along - self._along.min()) / spacing).astype(int)
        counts = np.convolve(np.bincount(rows.ravel(), cells.ravel()), [1, 1, 1], "same")
        return np.asarray(counts[rows] > 0)
