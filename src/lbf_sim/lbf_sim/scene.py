"""What the cameras see: the robot and the terrain in a textured, lit room."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from lbf_common.arrays import Array
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import Robot
from lbf_sim.terrain import Box, floor_level
from lbf_sim.textures import TEXELS, TEXTURES, Texture, mottled
from lbf_skills.sensed import turn

ROOM_MARGIN = (3.0, 4.5)  # m from the origin or the outermost box to a wall
CEILING = (2.2, 3.0)  # m
# m that a texture covers. Stereo mistakes one repeat for the next, so they are large where they
# are seen from afar. Mottle is also laid at a slant along which no row of an image repeats.
REPEATS = {"floor": 1.2, "room": 4.0, "terrain": 1.0}
SLANT = 0.55  # rad
ROUNDNESS = 0.0005  # m that a cylinder's facets may lie inside it
NEAR, FAR = 0.01, 200.0  # m; the clipping planes

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_UP = (2, 1)  # a face, as the axis and the sign of its normal
_FACES = [(axis, sign) for axis in range(3) for sign in (-1, 1)]


class _Patch(NamedTuple):
    """Quadrilaterals over which a texture runs unbroken. Arrays are (quadrilaterals, 4, ...)."""

    corners: Array  # anticlockwise as seen from outside
    normals: Array
    unrolled: Array  # m: where each corner lies when the patch is laid flat


def scene_model(
    robot: Robot,
    boxes: Sequence[Box],
    rng: np.random.Generator,
    surfaces: str | None = None,
    places: Sequence[Sequence[float]] = (),
) -> mujoco.MjModel:
    """A model to draw, not to step: set `qpos` and call `mj_kinematics`.

    `surfaces` is as in `Conditions`. The room's walls stand well clear of the (x, y) in `places`.
    """
    spec = mujoco.MjSpec.from_string(robot_mjcf(robot))
    room = _room(boxes, places, rng)
    underfoot, elsewhere = TEXTURES[surfaces or "mottled"]
    _add_surface(spec, "floor", [_face(room, *_UP)], underfoot, rng)
    _add_surface(spec, "room", [_face(room, *f) for f in _FACES if f != _UP], elsewhere, rng)
    if boxes:
        _add_surface(spec, "terrain", [p for box in boxes for p in _patches(box)], elsewhere, rng)
    _add_lights(spec, rng)
    spec.stat.extent = 1.0  # the unit of the clipping planes
    spec.visual.map.znear, spec.visual.map.zfar = NEAR, FAR
    spec.visual.quality.offsamples = 0  # multisampling makes software rendering 4 times slower
    spec.visual.quality.numquads = 1
    return spec.compile()


def _room(boxes: Sequence[Box], places: Sequence[Sequence[float]], rng: np.random.Generator) -> Box:
    """A box turned inside out by negative sizes. Its faces are hidden from a viewer outside."""
    inside = np.array([(0.0, 0.0), *places, *(box.centre[:2] for box in boxes)])
    low = inside.min(axis=0) - rng.uniform(*ROOM_MARGIN, size=2)
    high = inside.max(axis=0) + rng.uniform(*ROOM_MARGIN, size=2)
    (x, y), (half_x, half_y) = (low + high) / 2, (low - high) / 2
    half_height = rng.uniform(*CEILING) / 2
    return Box((x, y, half_height + floor_level(boxes)), (half_x, half_y, -half_height), 0.0)


def _patches(box: Box) -> list[_Patch]:
    if box.round:
        return _cylinder(box)
    if not box.hull:
        return [_face(box, *face) for face in _FACES]
    hull = ConvexHull(turn(np.multiply(box.hull, box.half_size), box.yaw))
    a, b, c = hull.points[hull.simplices].swapaxes(0, 1) + box.centre
    outwards = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1, keepdims=True) > 0
    b, c = np.where(outwards, b, c), np.where(outwards, c, b)
    return [_planar(np.stack([a, b, (b + c) / 2, c], axis=1), hull.equations[:, :3])]


def _face(box: Box, axis: int, sign: int) -> _Patch:
    unit = np.full((4, 3), float(sign))
    unit[:, [(axis + 1) % 3, (axis + 2) % 3]] = _SQUARE[::sign]
    corners = box.centre + turn(unit * box.half_size, box.yaw)
    normal = turn(sign * np.eye(3)[axis], box.yaw)
    sides = corners[[1, 3]] - corners[0]
    axes = sides / np.linalg.norm(sides, axis=1, keepdims=True)
    unrolled = (corners - corners.mean(axis=0)) @ axes.T
    return _Patch(corners[None], np.tile(normal, (1, 4, 1)), unrolled[None])


def _planar(corners: Array, normals: Array) -> _Patch:
    """Faces in one plane get the same axes, so that the texture does not show where they join."""
    level = np.cross(normals, np.where(np.abs(normals[:, 2:]) > 0.999, [0, 1, 0], [0, 0, 1]))
    level /= np.linalg.norm(level, axis=1, keepdims=True)
    unrolled = corners @ np.stack([level, np.cross(normals, level)], axis=2)
    return _Patch(corners, normals[:, None].repeat(4, axis=1), unrolled)


def _cylinder(box: Box) -> list[_Patch]:
    radius, _, half_height = box.half_size
    sides = 2 * max(4, math.ceil(math.pi / math.sqrt(8 * ROUNDNESS / radius)))
    angles = (np.arange(sides)[:, None] + (_SQUARE[:, 0] + 1) / 2) * math.tau / sides
    normals = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=2)
    corners = box.centre + radius * normals + np.outer(_SQUARE[:, 1], [0, 0, half_height])
    patches = [_Patch(corners, normals, np.stack([radius * angles, corners[..., 2]], axis=2))]
    strips = np.arange(sides // 2 - 1)[:, None] * [1, 1, -1, -1] + [0, 1, -2, -1]
    for rim, sign in ((corners[:, 3], 1), (corners[::-1, 0], -1)):
        patches.append(_planar(rim[strips], np.tile([0.0, 0.0, sign], (len(strips), 1))))
    return patches


def _add_surface(
    spec: mujoco.MjSpec, name: str, patches: list[_Patch], look: Texture, rng: np.random.Generator
) -> None:
    """Add them as one mesh, since MuJoCo smears a texture along the sides of a box geom."""
    corners, normals, unrolled = map(np.concatenate, zip(*patches, strict=True))
    unrolled = turn(unrolled, SLANT if look is mottled else 0.0) / (
        REPEATS[name] * rng.uniform(0.8, 1.2)
    )
    shifts = rng.random((len(patches), 1, 2)).repeat([len(p.corners) for p in patches], axis=0)
    triangles = 4 * np.arange(len(corners))[:, None] + [0, 1, 2, 0, 2, 3]
    spec.add_mesh(
        name=name,
        uservert=corners.ravel(),
        usernormal=normals.ravel(),
        usertexcoord=(shifts + unrolled).ravel(),
        userface=triangles.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=TEXELS, height=TEXELS, nchannel=3
    )
    texture.data = look(rng).tobytes()
    material = spec.add_material(name=name, specular=0.0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    spec.worldbody.add_geom(
        name=name,
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=name,
        material=name,
        contype=0,
        conaffinity=0,
    )


def _add_lights(spec: mujoco.MjSpec, rng: np.random.Generator) -> None:
    """Ambient light and one distant lamp. Shadows would need a second pass over the scene."""
    spec.visual.headlight.active = 0
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=[*rng.uniform(-0.8, 0.8, size=2), -1.0],
        ambient=[rng.uniform(0.5, 0.7)] * 3,
        diffuse=[rng.uniform(0.3, 0.55)] * 3,
        specular=[0.0] * 3,
        castshadow=False,
    )
