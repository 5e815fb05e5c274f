"""RViz's markers, as triangles and lines."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import trimesh
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_operator.transforms import as_array

ARROW, CUBE, SPHERE, CYLINDER, LINE_STRIP, LINE_LIST = range(6)
TEXT, TRIANGLE_LIST = 9, 11
ADD = 0
CREASE = np.radians(25)  # between faces, above which their edge is drawn
SOLIDS = {
    CUBE: trimesh.creation.box(),
    SPHERE: trimesh.creation.icosphere(1, 0.5),
    CYLINDER: trimesh.creation.cylinder(0.5, 1.0, sections=20),
}


def colour(marker: Any) -> tuple[int, int, int]:
    red, green, blue = (round(255 * min(max(getattr(marker.color, c), 0), 1)) for c in "rgb")
    return red, green, blue


def linear(rgb: ArrayLike) -> Array:
    """viser takes one colour as sRGB, but an array of them as linear light."""
    return np.asarray(255 * (np.asarray(rgb) / 255) ** 2.2, np.uint8)


def solid(marker: Any) -> tuple[Array, Array] | None:
    """Its triangles (n, 3, 3) and its sharp edges (m, 2, 3). None unless it is a solid."""
    if marker.type == TRIANGLE_LIST and len(marker.points) >= 3:
        corners = _points(marker)[: len(marker.points) // 3 * 3].reshape(-1, 3, 3)
        mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))
    elif marker.type in SOLIDS:
        mesh = SOLIDS[marker.type]
    else:
        return None
    scale = marker.scale.x, marker.scale.y, marker.scale.z
    vertices = _placed(marker, np.asarray(mesh.vertices) * scale)
    sharp = mesh.face_adjacency_edges[mesh.face_adjacency_angles > CREASE]
    return vertices[np.asarray(mesh.faces)], vertices[sharp]


def segments(marker: Any) -> Array:
    """(n, 2, 3); none unless it is a line or an arrow."""
    points = _points(marker)
    if marker.type == LINE_STRIP:
        lines = strip(points)
    elif marker.type == LINE_LIST:
        lines = points[: len(points) // 2 * 2].reshape(-1, 2, 3)
    elif marker.type == ARROW:
        tail, tip = points[:2] if len(points) > 1 else np.outer([0, 1], [marker.scale.x, 0, 0])
        back = (tail - tip) * min(0.3, 0.08 / (np.linalg.norm(tail - tip) + 1e-9))
        side = np.cross(back, [0, 0, 0.6])
        lines = np.array([[tail, tip], [tip + back + side, tip], [tip + back - side, tip]])
    else:
        lines = np.empty((0, 2, 3))
    return _placed(marker, lines)


def strip(points: Array) -> Array:
    return np.stack([points[:-1], points[1:]], axis=1)


def ring(centre: Sequence[float], radius: float) -> Array:
    """On the floor."""
    angles = np.linspace(0, 2 * np.pi, 33)
    return strip(radius * np.c_[np.cos(angles), np.sin(angles), 0 * angles] + [*centre[:2], 0])


def _points(marker: Any) -> Array:
    return np.reshape([(point.x, point.y, point.z) for point in marker.points], (-1, 3))


def _placed(marker: Any, points: Array) -> Array:
    pose = as_array(marker.pose)
    return np.asarray(points @ Rotation.from_quat(pose[3:]).as_matrix().T + pose[:3])
