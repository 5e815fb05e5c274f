"""Things for a robot to fall under or against, and what a map would show of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_sim.physics import Variation, fine_model
from lbf_sim.terrain import Box, Dimensions, Obstacle
from lbf_skills.recovery import CELL
from lbf_skills.sensed import turn

Range = tuple[float, float]  # m

CLEARANCE, TABLE_SIDE = (0.24, 0.56), (0.48, 0.9)
UNDER = 0.35  # the torso is within this share of each side from the table's middle
AWAY = (0.2, 0.55)  # from where the robot starts to the face of a wall or box
ASKEW = math.radians(90)  # at most, between the push and the way to that face


class Solid(NamedTuple):
    depth: Range
    width: Range
    height: Range


SOLIDS = {
    "wall": Solid((0.1, 0.1), (3.0, 3.0), (1.0, 1.0)),
    "box": Solid((0.2, 0.5), (0.2, 0.6), (0.2, 0.5)),
}
SCENES = ("table", *SOLIDS, "floor")


def stand_beside(solid: Solid, pushed_towards: float, rng: np.random.Generator) -> list[Box]:
    """Near a robot at the origin, on the side that it will fall to."""
    depth, width, height = (rng.uniform(*span) for span in solid)
    yaw = pushed_towards + rng.uniform(-ASKEW, ASKEW)
    x, y = turn(np.array([rng.uniform(*AWAY) + depth / 2, 0]), yaw).tolist()
    return [Box((x, y, height / 2), (depth / 2, width / 2, height / 2), yaw)]


def lower_table(qpos: Array, rng: np.random.Generator) -> list[Box]:
    """Over a lying robot's torso, at any angle. One that would touch it is drawn again."""
    while True:
        length, width = rng.uniform(*TABLE_SIDE, 2).tolist()
        yaw, clearance = rng.uniform(-np.pi, np.pi), rng.uniform(*CLEARANCE)
        middle = qpos[:2] + turn(rng.uniform(-UNDER, UNDER, 2) * (length, width), yaw)
        table = Obstacle("chair", 0, 0, yaw, clearance, dimensions=Dimensions(length, width))
        if not _touches(qpos, boxes := table.centred_at(*middle).boxes()):
            return boxes


def _touches(qpos: Array, boxes: Sequence[Box]) -> bool:
    model = fine_model(load_robot(), boxes, Variation())
    data = mujoco.MjData(model)
    data.qpos = qpos
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    geoms = data.contact.geom
    return bool(((model.geom_bodyid[geoms] == 0) & (geoms != model.geom("floor").id)).any())


def cells_of(boxes: Sequence[Box], error: Array) -> Array:
    """As `Recoveries.choose` takes them, but from the origin; all shifted by `error`."""
    cells: list[Array] = [np.empty((0, 3))]
    for box in boxes:
        axes = [np.arange(CELL / 2 - half, half, CELL) for half in box.half_size[:2]]
        places = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        bottom = box.centre[2] - box.half_size[2]
        headroom = np.full(len(places), bottom + error[2] if bottom > CELL else 0.0)
        cells.append(np.c_[turn(places, box.yaw) + box.centre[:2] + error[:2], headroom])
    return np.concatenate(cells)
