"""The scene as a person sees it: plain colours, in which robot and obstacles stand out."""

from collections.abc import Sequence

import mujoco
import numpy as np

from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import SIDES, Robot
from lbf_sim.terrain import Box, add_terrain

COLOURS = {
    "chair": (0.78, 0.56, 0.33, 1),
    "wall": (0.55, 0.45, 0.75, 1),
    "platform": (0.35, 0.65, 0.45, 1),
    "stairs": (0.30, 0.62, 0.68, 1),
}
OTHER_COLOUR = (0.80, 0.70, 0.52, 1)
ROD_RADIUS, ROD_COLOUR = 0.012, (0.2, 0.21, 0.24, 1)
SKY = (0.80, 0.84, 0.90)
TILES = ((0.66, 0.69, 0.74), (0.60, 0.63, 0.69))  # each 0.25 m square


def stage_model(robot: Robot, obstacles: Sequence[tuple[str, Sequence[Box]]]) -> mujoco.MjModel:
    """A model to draw, not to step. Each obstacle is its type and its boxes."""
    spec = mujoco.MjSpec.from_string(robot_mjcf(robot))
    floor, *blocks = add_terrain(spec, [box for _, boxes in obstacles for box in boxes])
    colours = [COLOURS.get(kind, OTHER_COLOUR) for kind, boxes in obstacles for _ in boxes]
    for block, colour in zip(blocks, colours, strict=True):
        block.rgba = colour
    # Rods bridge the gaps that the collision boxes leave.
    rods = [(link.parent, link.offset) for link in robot.links[1:]]
    rods += [(f"{side}_hand", robot.link(f"{side}_hand").boxes[0][0]) for side in SIDES]
    for body, end in rods:
        if np.linalg.norm(end) > ROD_RADIUS:
            spec.body(body).add_geom(
                type=mujoco.mjtGeom.mjGEOM_CAPSULE,
                fromto=[0, 0, 0, *end],
                size=[ROD_RADIUS, 0, 0],
                rgba=ROD_COLOUR,
            )
    _add_backdrop(spec, floor)
    return spec.compile()


def _add_backdrop(spec: mujoco.MjSpec, floor: mujoco.MjsGeom) -> None:
    kind, pattern = mujoco.mjtTexture, mujoco.mjtBuiltin
    for name, texture, builtin, (first, second) in (
        ("sky", kind.mjTEXTURE_SKYBOX, pattern.mjBUILTIN_FLAT, (SKY, SKY)),
        ("tiles", kind.mjTEXTURE_2D, pattern.mjBUILTIN_CHECKER, TILES),
    ):
        spec.add_texture(
            name=name, type=texture, builtin=builtin, rgb1=first, rgb2=second, width=256, height=256
        )
    material = spec.add_material(name="tiles", texrepeat=(4, 4), texuniform=True, specular=0)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = floor.material = "tiles"

    spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.4] * 3, [0.3] * 3
    spec.visual.headlight.specular = [0.0] * 3
    spec.body("torso").add_light(  # follows the robot, so that one small shadow map is enough
        mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACK,
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        pos=(0.9, -1.2, 3.0),
        dir=(-0.2, 0.4, -1.0),
        diffuse=[0.5] * 3,
        specular=[0.0] * 3,
    )
    spec.stat.extent = 2.5  # m; scales the shadow map and the clipping planes
    quality = spec.visual.quality
    quality.shadowsize, quality.numquads, quality.numslices, quality.numstacks = 2048, 1, 24, 4
    quality.offsamples = 0  # multisampling doubles the time of software rendering
