"""What the cameras and the viewer see: the robot and the terrain in a textured, lit room."""

import colorsys
from collections.abc import Sequence

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from lbf_common.arrays import Array
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import Robot
from lbf_sim.terrain import Box, floor_level
from lbf_skills.sensed import turn

ROOM_MARGIN = (3.0, 4.5)  # m from the origin or the outermost box to a wall
CEILING = (2.2, 3.0)  # m
TEXELS = 512  # along a side of a texture
# Stereo mistakes one repeat of a tile for the next, so tiles are large where they are seen from
# afar, and laid at a slant along which no row of an image repeats.
TILES = {"floor": 1.2, "room": 4.0, "terrain": 1.0}  # m
SLANT = 0.55  # rad
NEAR, FAR = 0.01, 200.0  # m; the clipping planes

_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_UP = (2, 1)  # a face, as the axis and the sign of its normal
_FACES = [(axis, sign) for axis in range(3) for sign in (-1, 1)]


def scene_model(robot: Robot, boxes: Sequence[Box], rng: np.random.Generator) -> mujoco.MjModel:
    """A model to draw, not to step: set `qpos` and call `mj_kinematics`."""
    spec = mujoco.MjSpec.from_string(robot_mjcf(robot))
    room = _room(boxes, rng)
    _add_surface(spec, "floor", [_face(room, *_UP)], rng)
    _add_surface(spec, "room", [_face(room, *face) for face in _FACES if face != _UP], rng)
    if boxes:
        _add_surface(spec, "terrain", [face for box in boxes for face in _faces(box)], rng)
    _add_lights(spec, rng)
    spec.stat.extent = 1.0  # the unit of the clipping planes
    spec.visual.map.znear, spec.visual.map.zfar = NEAR, FAR
    spec.visual.quality.offsamples = 0  # multisampling makes software rendering 4 times slower
    spec.visual.quality.numquads = 1
    return spec.compile()


def _room(boxes: Sequence[Box], rng: np.random.Generator) -> Box:
    """A box turned inside out by negative sizes. Its faces are hidden from a viewer outside."""
    places = np.array([(0.0, 0.0), *(box.centre[:2] for box in boxes)])
    low = places.min(axis=0) - rng.uniform(*ROOM_MARGIN, size=2)
    high = places.max(axis=0) + rng.uniform(*ROOM_MARGIN, size=2)
    (x, y), (half_x, half_y) = (low + high) / 2, (low - high) / 2
    half_height = rng.uniform(*CEILING) / 2
    return Box((x, y, half_height + floor_level(boxes)), (half_x, half_y, -half_height), 0.0)


def _faces(box: Box) -> list[Array]:
    if not box.hull:
        return [_face(box, *face) for face in _FACES]
    hull, faces = ConvexHull(np.multiply(box.hull, box.half_size)), []
    for (a, b, c), plane in zip(hull.points[hull.simplices], hull.equations, strict=True):
        b, c = (b, c) if np.cross(b - a, c - a) @ plane[:3] > 0 else (c, b)
        faces.append(box.centre + turn(np.array([a, b, (b + c) / 2, c]), box.yaw))
    return faces


def _face(box: Box, axis: int, sign: int) -> Array:
    """(4, 3): the corners of one face, anticlockwise as seen from where its normal points."""
    corners = np.full((4, 3), float(sign))
    corners[:, [(axis + 1) % 3, (axis + 2) % 3]] = _SQUARE[::sign]
    return np.asarray(box.centre + turn(corners * box.half_size, box.yaw))


def _add_surface(
    spec: mujoco.MjSpec, name: str, faces: list[Array], rng: np.random.Generator
) -> None:
    """Add faces as one mesh, since MuJoCo smears a texture along the sides of a box geom."""
    corners = np.array(faces)
    sides = corners[:, [1, 3]] - corners[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    axes = np.stack([sides[:, 0], np.cross(normals, sides[:, 0])], axis=2)
    axes /= np.linalg.norm(axes, axis=1, keepdims=True) * TILES[name] * rng.uniform(0.8, 1.2)
    flat = (corners - corners.mean(axis=1, keepdims=True)) @ axes
    places = rng.random((len(faces), 1, 2)) + turn(flat, SLANT)
    triangles = 4 * np.arange(len(faces))[:, None] + [0, 1, 2, 0, 2, 3]
    spec.add_mesh(
        name=name,
        uservert=corners.ravel(),
        usernormal=normals.repeat(4, axis=0).ravel(),
        usertexcoord=places.ravel(),
        userface=triangles.ravel(),
        inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
    )
    texture = spec.add_texture(
        name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=TEXELS, height=TEXELS, nchannel=3
    )
    texture.data = _mottle(rng).tobytes()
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


def _mottle(rng: np.random.Generator) -> Array:
    """A seamless RGB tile with detail at every scale, between carpet, cork and wood."""
    grain = rng.uniform(0.6, 1.6)
    frequency = np.hypot(np.fft.fftfreq(TEXELS)[:, None] * grain, np.fft.rfftfreq(TEXELS) / grain)
    amplitude = (frequency + 0.01) ** -rng.uniform(1.0, 1.3)
    pattern = np.fft.irfft2(amplitude * np.exp(2j * np.pi * rng.random(frequency.shape)))
    shade = rng.uniform(0.55, 0.75) * (1 + rng.uniform(0.13, 0.25) * pattern / pattern.std())
    tint = colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.05, 0.35), 255.0)
    return np.asarray(shade.clip(0, 1)[..., None] * tint, dtype=np.uint8)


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
