"""A mesh file as convex pieces, since MuJoCo collides with nothing else."""

from functools import cache
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_skills.skill import MAX_PIECES

SUFFIXES = (".stl", ".obj", ".ply")
MAX_BYTES = 20_000_000
CONVEX = 0.99  # share of its hull's volume that a part fills
FEWEST_CUTS = 24  # pieces that are left for what is not convex, however many parts are
# As shares of the mesh's longest side:
CLOSE = 1e-5  # points no farther apart than this touch
SHEET = 0.002  # the thickness given to what has none
SQUARE = 0.99  # the cosine within which a face is level


@cache
def read_mesh(path: Path, up: str = "z") -> trimesh.Trimesh:
    """In the file's units, and turned so that its axis `up` is z."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a mesh's name ends in {', '.join(SUFFIXES)}")
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: no such file, or one of more than {MAX_BYTES:,} bytes")
    try:
        loaded = trimesh.load_mesh(path, skip_materials=True)
        x, y, z = loaded.vertices.T
        vertices = np.column_stack((x, -z, y) if up == "y" else (x, y, z))
        mesh = trimesh.Trimesh(vertices, loaded.faces)  # joins vertices that normals had parted
    except Exception as error:  # each format's parser has its own
        raise InputError(f"{path}: not a usable mesh: {error}") from error
    mesh.update_faces(mesh.area_faces > 0)
    mesh.remove_unreferenced_vertices()
    if not len(mesh.faces) or mesh.extents.min() <= CLOSE * mesh.extents.max():
        raise InputError(f"{path}: the mesh is empty or flat; export a solid")
    return mesh


def levels(mesh: trimesh.Trimesh) -> Array:
    """The heights of its top and of its level faces, above its lowest point."""
    level = mesh.triangles_center[np.abs(mesh.face_normals[:, 2]) > SQUARE, 2]
    return np.asarray(np.append(level, mesh.bounds[1, 2]) - mesh.bounds[0, 2])


@cache
def convex_pieces(path: Path, up: str) -> list[Array]:
    """The corners of each. Parts that are convex stay exact. V-HACD cuts up the rest, which need
    not be closed, to within about a hundredth of its size.
    """
    mesh = read_mesh(path, up)
    size, floor = mesh.extents.max(), mesh.bounds[0, 2]
    labels = trimesh.graph.connected_component_labels(mesh.face_adjacency, len(mesh.faces))
    # A sheet on the floor is the floor.
    raised = np.isin(labels, labels[mesh.triangles[..., 2].max(axis=1) > floor + CLOSE * size])
    areas = np.bincount(labels, mesh.area_faces * raised)
    largest = np.sort(np.argsort(-areas, kind="stable")[: min(MAX_PIECES, np.count_nonzero(areas))])
    parts = mesh.submesh([np.flatnonzero(labels == label) for label in largest], repair=True)
    assert isinstance(parts, list)
    exact = {label: part for label, part in zip(largest, parts, strict=True) if _is_convex(part)}
    rest = raised & ~np.isin(labels, list(exact))
    for part in exact.values():  # such as the face between two blocks
        if not _is_flat(part.vertices):
            rest[rest] = ~_within(mesh.triangles[rest], part.vertices, CLOSE * size)
    if rest.any():
        for label in sorted(exact, key=lambda label: -areas[label])[MAX_PIECES - FEWEST_CUTS :]:
            rest |= labels == label
            del exact[label]
    pieces = [part.vertices for part in exact.values()]
    if rest.any():
        uneven = mesh.submesh([np.flatnonzero(rest)], append=True)
        cut = trimesh.decomposition.convex_decomposition(
            uneven, maxConvexHulls=MAX_PIECES - len(pieces)
        )
        pieces += [piece["vertices"] for piece in cut]
    return [_corners(points, SHEET * size) for points in pieces]


def _is_convex(part: trimesh.Trimesh) -> bool:
    if _is_flat(part.vertices):
        return False
    return bool(part.is_watertight and abs(part.volume) > CONVEX * part.convex_hull.volume)


def _is_flat(points: Array) -> bool:
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return len(points) < 4 or bool(spread[2] <= CLOSE * spread[0])


def _within(triangles: Array, corners: Array, margin: float) -> Array:
    """Which of the triangles lie wholly in the hull of `corners`."""
    inside = np.ones(len(triangles), bool)
    for plane in ConvexHull(corners).equations:
        inside[inside] = (triangles[inside] @ plane[:3] + plane[3] <= margin).all(axis=1)
    return inside


def _corners(points: Array, thickness: float) -> Array:
    """Those of the hull. A sheet is thickened downwards, so that its top stays where it is."""
    if _is_flat(points):
        points = np.vstack([points, *(points - step for step in thickness * np.eye(3))])
    return np.array(trimesh.convex.convex_hull(points).vertices)
