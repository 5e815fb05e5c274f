"""What is solid near the robot, in cubes. A height map alone cannot tell a table from a block.

Only cubes with something in them are kept, as sorted keys, so a column's cubes lie together from
the bottom up. Each has a running mean of how much surface the frames showed in it.
"""

from collections import deque

import numpy as np

from lbf_common.arrays import Array
from lbf_mapper.cloud import NOISE, Cloud
from lbf_mapper.height_map import CELL, Columns

RANGE = 1.5  # m along the floor from the camera; stereo is good to about 9 cm there
KEPT = 1.9  # m from the camera
DEEPEST, HIGHEST = 0.4, 0.8  # m under and over the robot's ground
GAIN, MAX_GAIN = 0.2, 0.3  # weight of a frame from 1 m, which falls with the square; and at most
SOLID, FORGOTTEN = 0.12, 0.03  # of the running mean
WISP, FADING = 0.4, 0.93  # a mean, and its share that is left after each frame that cannot check it
# Before a plain wall no ray clears a mismatch, so two of so many frames must show what is high.
LATELY = 6
SLANT = 1.6, 3.5  # times its frontal area that a pixel is taken to cover, at least and at most
BEHIND = 0.05  # m behind a surface, within which earlier frames' errors are wiped out
GAP = 0.19  # m between two solids, under which they count as one: no gait fits in less
THIN = 3.3, 2.0  # cubes, and more from 1 m: a solid no thicker is one surface, and its noise
MIDDLE = 0.5, 0.5, 0.0  # of a cube, from its indices
XY_BITS, Z_BITS = 22, 16  # odom may reach 40 km, and 600 m up
BLOCK = ~((3 << XY_BITS + Z_BITS) | (3 << Z_BITS) | 1)  # of a key: 4 by 4 by 2 cubes
XY_ZERO, Z_ZERO = 1 << XY_BITS - 1, 1 << Z_BITS - 1


class Voxels:
    def __init__(self) -> None:
        self._keys: Array = np.empty(0, np.int64)
        self._means: Array = np.empty(0, np.float32)
        self._confirmed: Array = np.empty(0, bool)
        self._lately = deque([np.empty(0, np.int64)], LATELY)  # the blocks that each frame showed

    def fuse(self, cloud: Cloud, ground: float) -> Columns:
        """Take in a frame. Returns the columns that it showed something of."""
        hits, areas = _hits(cloud, ground)
        places, keys, means, confirmed = _merged(self._keys, hits, self._means, self._confirmed)
        shown = np.zeros_like(means)
        shown[places] = areas

        indices, sights = _indices(keys), np.empty((3, len(keys)), np.float32)
        for row, index, middle, eye in zip(sights, indices, MIDDLE, cloud.eye, strict=True):
            row[:] = (index + middle) * CELL - eye
        in_view, own, measured = cloud.look(sights)
        observed = (shown > 0) | (own < measured + BEHIND + NOISE * own**2)
        # No ray could clear what lies under the ground, so seeing that ground clears it.
        ends = cloud.eye[2] + sights[2] * measured / np.maximum(own, 1e-3)
        observed |= np.abs(ends - ground) < GAP / 2
        along_floor = sights[0] ** 2 + sights[1] ** 2
        observed &= along_floor < RANGE**2
        was_solid = confirmed & (means > SOLID)
        heights = sights[2] + cloud.eye[2]
        confirmed |= heights <= ground + GAP
        high = np.flatnonzero((shown > 0) & (heights > ground + GAP))
        blocks = keys[high] & BLOCK
        confirmed[high] |= np.isin(blocks, np.concatenate(self._lately))
        self._lately.append(np.unique(blocks))
        gain = np.minimum(GAIN / (along_floor + sights[2] ** 2 + 1e-6), MAX_GAIN)
        means += observed * gain * (shown - means)
        # Stereo leaves wisps behind a thing's outline, where no later ray may ever reach.
        wisps = in_view & ~observed & (means < WISP) & (heights > ground + BEHIND)
        means[wisps] *= FADING

        starts = np.flatnonzero(np.diff(keys >> Z_BITS, prepend=-1))
        numbers = np.arange(len(starts)).repeat(np.diff(starts, append=len(keys)))
        solid = confirmed & (means > SOLID)
        touched = np.bincount(numbers, (observed & solid) | (was_solid & ~solid)) > 0
        first, wanted = starts[touched], np.flatnonzero(touched[numbers] & solid)
        rows = (np.cumsum(touched) - 1)[numbers[wanted]]
        thin = THIN[0] + THIN[1] * along_floor[first]
        floor, ceiling, face = _heights(rows, indices[2][wanted], means[wanted], thin, ground)
        x, y = indices[0][first], indices[1][first]
        found = Columns(x, y, floor, ceiling, face, np.sqrt(along_floor[first]))

        kept = np.flatnonzero((along_floor < KEPT**2) & ((means > FORGOTTEN) | (shown > 0)))
        self._keys, self._means, self._confirmed = keys[kept], means[kept], confirmed[kept]
        return found


def _indices(keys: Array) -> tuple[Array, Array, Array]:
    x, y = keys >> XY_BITS + Z_BITS, keys >> Z_BITS & (1 << XY_BITS) - 1
    return x - XY_ZERO, y - XY_ZERO, (keys & (1 << Z_BITS) - 1) - Z_ZERO


def _hits(cloud: Cloud, ground: float) -> tuple[Array, Array]:
    """The cubes that hold points, and the share of each that they cover.

    A point is shared between the cubes above and below it, so that their mean keeps its height.
    """
    # A ray that ends far below shows a drop, wherever it ends.
    depth_below = cloud.eye[2] - ground + DEEPEST
    shortened = depth_below / np.maximum(-cloud.sights[2], depth_below)
    sights = cloud.sights * shortened
    near = sights[0] ** 2 + sights[1] ** 2 < RANGE**2
    near &= sights[2] + cloud.eye[2] < ground + HIGHEST
    cells = (sights.compress(near, axis=1) + cloud.eye[:, None]) / CELL
    x, y, z = np.floor(cells).astype(np.int64)
    keys = ((x + XY_ZERO << XY_BITS) + y + XY_ZERO << Z_BITS) + z + Z_ZERO
    depths, drops = cloud.z[near], np.abs(cloud.sights[2][near]) + 1e-6
    slant = np.clip(depths / drops, *SLANT)  # as if the surface were level
    areas, above = slant * (depths * shortened[near] / cloud.matrix[0, 0] / CELL) ** 2, cells[2] - z
    below, index = np.unique(keys, return_inverse=True)
    # In order, each is followed by the cube above it, which may be the next one again.
    both = np.column_stack([below, below + 1]).ravel()
    new = np.diff(both, prepend=-1) != 0
    hits, index = both[new], (np.cumsum(new) - 1).reshape(-1, 2).T.take(index, axis=1)
    covered = np.bincount(index.ravel(), np.concatenate([areas * (1 - above), areas * above]))
    return hits, covered / np.maximum(1, covered / 2)


def _merged(keys: Array, hits: Array, *values: Array) -> list[Array]:
    """Where the hits are among all the keys; those keys; and the values, with 0 for new ones."""
    places = np.searchsorted(keys, hits)
    new = np.append(keys, -1)[places] != hits
    places += np.cumsum(new) - new
    old = np.ones(len(keys) + np.count_nonzero(new), bool)
    old[places[new]] = False
    merged = [np.zeros(len(old), before.dtype) for before in (keys, *values)]
    for after, before in zip(merged, (keys, *values), strict=True):
        after[old] = before
    merged[0][places] = hits
    return [places, *merged]


def _heights(rows: Array, z: Array, means: Array, thin: Array, ground: float) -> Array:
    """Floor, ceiling and face of each column, from its solid cubes. `rows` says whose each is."""
    layers = np.repeat(np.array([[np.nan], [np.inf], [0.0]], np.float32), len(thin), axis=1)
    if not len(rows):
        return layers
    new_column = np.diff(rows, prepend=-1) != 0
    starts = new_column | (np.diff(z, prepend=0) * CELL > GAP)
    first, solids = np.flatnonzero(starts), np.cumsum(starts) - 1
    bottom, top = z[first], z[np.append(first[1:], len(z)) - 1]
    flat = (top - bottom < thin[rows[first]])[solids]

    def mean_height(of: Array) -> Array:
        return np.asarray(np.bincount(solids, of * means * z) / np.bincount(solids, of * means))

    upper = mean_height(flat | (z >= top[solids] - 1)) * CELL
    lower = mean_height(z <= bottom[solids] + 1) * CELL
    lowest, row = new_column[first], rows[first]
    # With nothing seen beneath it, a high slab may be a table or a landing. A wall is neither.
    hanging = lowest & (lower > ground + GAP + CELL) & (upper - lower < GAP)
    standing = lowest & ~hanging
    layers[0, row[standing]] = upper[standing]
    layers[2, row[standing]] = np.bincount(solids, means)[standing]
    overhead = hanging | (np.roll(standing, 1) & ~lowest)
    layers[1, row[overhead]] = lower[overhead]
    return layers
