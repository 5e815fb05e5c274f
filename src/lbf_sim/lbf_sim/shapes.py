"""The shape of a user's obstacle, from its boxes or its mesh."""

from functools import cache
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_sim.terrain import TYPES, Box, Shape, Size
from lbf_skills.skill import MAX_PIECES, Terrain

MESH_SUFFIXES = (".stl", ".obj", ".ply")
MAX_MESH_BYTES = 20_000_000
EXTENT = (0.02, 3.0)  # m, of the longest side
CONVEX = 0.99  # share of its hull's volume that a part fills
FLAT = 1e-6  # m


def shape_of(terrain: Terrain) -> Shape | None:
    """None for a built-in type."""
    if not terrain.has_shape:
        return None
    if terrain.type in TYPES:
        raise InputError(f"terrain: {terrain.type!r} is built in; give your shape another `type`")
    pieces = [np.array([box.x, box.y, box.z]).T for box in terrain.boxes]
    if terrain.mesh:
        pieces = [points * terrain.scale for points in _convex_pieces(Path(terrain.mesh))]
    low, high = np.vstack(pieces).min(axis=0), np.vstack(pieces).max(axis=0)
    if not EXTENT[0] <= (longest := (high - low).max()) <= EXTENT[1]:
        cure = "for millimetres, add `scale: 0.001`" if terrain.mesh else "write metres"
        problem = f"is {longest:g} m across, not {EXTENT[0]} to {EXTENT[1]}"
        raise InputError(f"terrain: {terrain.mesh or terrain.type} {problem}; {cure}")
    origin = [low[0], (low[1] + high[1]) / 2, low[2]]
    boxes = tuple(_around(points - origin, bool(terrain.mesh)) for points in pieces)
    length, width, _ = (high - low).tolist()
    return Shape(Size(length, width, terrain.height), boxes)


def _around(points: Array, hull: bool) -> Box:
    half = np.ptp(points, axis=0) / 2
    centre = points.min(axis=0) + half
    corners = tuple(map(tuple, ((points - centre) / half).tolist())) if hull else ()
    return Box(tuple(centre.tolist()), tuple(half.tolist()), 0.0, corners)


@cache
def _convex_pieces(path: Path) -> list[Array]:
    """MuJoCo collides with convex shapes only. Parts that are convex stay exact; V-HACD cuts up
    the others, to within about a hundredth of their size.
    """
    import trimesh

    if path.suffix.lower() not in MESH_SUFFIXES:
        raise InputError(f"{path}: a mesh's name ends in {', '.join(MESH_SUFFIXES)}")
    if not path.is_file() or path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"{path}: no such file, or one of more than {MAX_MESH_BYTES:,} bytes")
    try:
        loaded = trimesh.load_mesh(path, skip_materials=True)
    except Exception as error:  # each format's parser has its own
        raise InputError(f"{path}: not a usable mesh: {error}") from error
    mesh = trimesh.Trimesh(loaded.vertices, loaded.faces)  # joins vertices that normals had parted
    parts = list(mesh.split(only_watertight=False)) if len(mesh.faces) else []
    solid = all(np.linalg.matrix_rank(p.vertices - p.vertices[0], FLAT) == 3 for p in parts)
    if not (solid and 1 <= len(parts) <= MAX_PIECES):
        raise InputError(f"{path}: a mesh has 1 to {MAX_PIECES} parts, none of them flat")
    pieces = []
    for part in parts:
        convex = part.is_watertight and abs(part.volume) > CONVEX * part.convex_hull.volume
        cut = (
            [part] if convex else part.convex_decomposition(maxConvexHulls=MAX_PIECES // len(parts))
        )
        pieces += [np.array(piece.convex_hull.vertices) for piece in cut]
    return pieces
