"""The shape of a user's obstacle, from its boxes or its mesh."""

from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_sim.terrain import TYPES, Box, Shape, Size
from lbf_skills.skill import Terrain

EXTENT = (0.02, 3.0)  # m, of the longest side
SAME_HEIGHT = 0.1  # as a share


def shape_of(terrain: Terrain) -> Shape | None:
    """None for a built-in type."""
    if not terrain.has_shape:
        return None
    if terrain.type in TYPES:
        raise InputError(f"terrain: {terrain.type!r} is built in; give your shape another `type`")
    if terrain.mesh:
        return mesh_shape(Path(terrain.mesh), terrain.scale, terrain.up, terrain.height)
    pieces = [np.array([box.x, box.y, box.z]).T for box in terrain.boxes]
    _check_extent(pieces, f"terrain: {terrain.type}", "write metres")
    return _shape(pieces, terrain.height, hulls=False)


def mesh_shape(
    path: Path, scale: float = 1.0, up: str | None = None, height: float | None = None
) -> Shape:
    """`up` is the file's upward axis, y or z. `height` is that of the top, or of a level surface.

    With no `up` it is z, unless `height` shows that to be doubtful. With no `height` it is the top.
    """
    from lbf_sim.meshes import convex_pieces, levels, read_mesh  # trimesh is slow to import

    if height and not up:
        z, y = (np.abs(levels(read_mesh(path, a)) * scale / height - 1).min() for a in "zy")
        if z > SAME_HEIGHT and y < min(z / 2, 1 - SAME_HEIGHT):
            tall = read_mesh(path, "z").extents[2] * scale
            problem = f"it is {tall:.3g} m tall along z, and `height: {height:g}` fits y better"
            raise InputError(f"{path}: {problem}; add `up: y`, or `up: z` if z is right")
    pieces = [points * scale for points in convex_pieces(path, up or "z")]
    _check_extent(pieces, str(path), "for millimetres, add `scale: 0.001`")
    return _shape(pieces, height, hulls=True)


def _check_extent(pieces: list[Array], name: str, cure: str) -> None:
    if not EXTENT[0] <= (longest := np.ptp(np.vstack(pieces), axis=0).max()) <= EXTENT[1]:
        raise InputError(f"{name} is {longest:g} m across, not {EXTENT[0]} to {EXTENT[1]}; {cure}")


def _shape(pieces: list[Array], height: float | None, hulls: bool) -> Shape:
    low, high = np.vstack(pieces).min(axis=0), np.vstack(pieces).max(axis=0)
    origin = [low[0], (low[1] + high[1]) / 2, low[2]]
    length, width, top = (high - low).tolist()
    boxes = tuple(_around(points - origin, hulls) for points in pieces)
    return Shape(Size(length, width, height or top), boxes)


def _around(points: Array, hull: bool) -> Box:
    half = np.ptp(points, axis=0) / 2
    centre = points.min(axis=0) + half
    corners = tuple(map(tuple, ((points - centre) / half).tolist())) if hull else ()
    return Box(tuple(centre.tolist()), tuple(half.tolist()), 0.0, corners)
