"""The room that a skill needs, and which recovery skill to take in the room that there is.

What is around the robot comes as `cells`, (n, 3): for each place with something in it or over it,
x and y from the torso, and the headroom there. A wall, a box or a table's leg leaves none.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import Robot
from lbf_skills.catalogue import Catalogue
from lbf_skills.control import Reference
from lbf_skills.policy_file import load_policy
from lbf_skills.sensed import turn, yaw_between
from lbf_skills.sweep import body_corners

CELL = 0.02  # m
MARGIN = np.array([0.015, 0.015, 0.01])  # m around the reference motion
REACH = 0.8  # m from where the torso starts, beyond which no cell counts
LONGEST_CHAIN = 5  # skills: a roll onto its back, two shuffles, a roll onto its chest, and up
# Costs are in litres of the surroundings that are in the way. They were tuned on `lbf eval falls`.
A_SKILL = 0.2
A_FAILURE, A_SHUFFLE = 3.0, 0.3  # for each time that the same skill has run to no avail


class Envelope:
    """How high a skill's reference motion reaches over each place, and where it ends."""

    def __init__(self, reference: Reference, robot: Robot) -> None:
        ends = [reference.quaternions[0], reference.quaternions[-1]]
        self.first, self.last = Rotation.from_quat(ends, scalar_first=True).as_matrix()
        start, end = np.array(reference.positions)[[0, -1], :2]
        self.moved = end - start
        self.heights = np.zeros([2 * round(REACH / CELL) + 1] * 2)
        boxes = body_corners(reference, robot).reshape(-1, 8, 3) - [*start, 0]
        low, high = boxes.min(axis=1) - MARGIN, boxes.max(axis=1) + MARGIN
        for (x0, y0), (x1, y1), top in zip(_index(low), _index(high), high[:, 2], strict=True):
            patch = self.heights[x0 : x1 + 1, y0 : y1 + 1]
            np.maximum(patch, top, out=patch)

    def in_the_way(self, cells: Array) -> Array:
        """Litres, for cells (..., n, 3) that are `CELL` apart and in the reference's own axes."""
        x, y = np.moveaxis(_index(cells), -1, 0)
        depths = np.maximum(self.heights[x, y] - cells[..., 2], 0)
        return np.asarray(1000 * CELL**2 * depths.sum(axis=-1))

    def aligned(self, cells: Array, attitude: Array) -> Array:
        """The cells in the reference's axes, if the skill were to start at this attitude."""
        return turn(cells, -yaw_between(attitude, self.first))


def _index(points: Array) -> Array:
    return np.asarray(np.rint((points[..., :2].clip(-REACH, REACH) + REACH) / CELL).astype(int))


class Recoveries:
    def __init__(self, catalogue: Catalogue, robot: Robot) -> None:
        self._catalogue = catalogue
        self.envelopes: Mapping[str, Envelope] = {
            name: Envelope(load_policy(catalogue, name, robot).spec.reference, robot)
            for name, skill in catalogue.items()
            if skill.kind == "recovery"
        }

    def choose(
        self, pose: str, attitude: Array, cells: Array, tried: Sequence[str] = ()
    ) -> str | None:
        """The first skill of the chain from `pose` to a gait that has the least in its way.

        `attitude` is the torso's, in the axes of `cells`. `tried` lists the skills that have run
        since the fall, in order, however they ended. None if no chain begins in this pose.
        """
        failures = Counter[str]()
        for name in tried:
            if self._shuffles(name):  # it is somewhere else now, where the others may work
                failures = Counter({k: n for k, n in failures.items() if self._shuffles(k)})
            failures[name] += 1
        extra = {
            name: count * (A_SHUFFLE if self._shuffles(name) else A_FAILURE)
            for name, count in failures.items()
        }
        return self._best(pose, attitude, cells, extra, LONGEST_CHAIN, math.inf)[1]

    def _shuffles(self, name: str) -> bool:
        return self._catalogue[name].start == self._catalogue[name].end

    def _best(
        self,
        pose: str,
        attitude: Array,
        cells: Array,
        extra: Mapping[str, float],
        depth: int,
        limit: float,
    ) -> tuple[float, str | None]:
        """The cost and first skill of the best chain, if that costs less than `limit`."""
        best = None
        for name, envelope in self.envelopes.items() if depth else ():
            skill = self._catalogue[name]
            if skill.start != pose:
                continue
            around = envelope.aligned(cells, attitude)
            cost = A_SKILL + extra.get(name, 0.0) + float(envelope.in_the_way(around))
            if cost < limit and not self._catalogue.starting_in(skill.end, "gait"):
                around[:, :2] -= envelope.moved
                cost += self._best(skill.end, envelope.last, around, {}, depth - 1, limit - cost)[0]
            if cost < limit:  # so of two that would do, a user's is taken
                limit, best = cost, name
        return limit if best else math.inf, best
