"""Where the obstacles and the robot are when a run begins."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.course import draw_start, lay_out, load_course
from lbf_sim.terrain import Obstacle
from lbf_skills.catalogue import Catalogue
from lbf_skills.policy_file import load_policy
from lbf_skills.skill import Entry

CLEARANCE = 0.003  # m, so that no limb begins inside the surface


class Start(NamedTuple):
    x: float
    y: float
    heading: float
    posture: Array | None = None  # qpos as if it faced along x at the origin; None is standing


def begin(
    name: str, catalogue: Catalogue, placing: np.random.Generator, starting: np.random.Generator
) -> tuple[list[Obstacle], Start]:
    """On the floor; or in the first obstacle, if that is one that the robot can only leave."""
    course = load_course(name, catalogue.terrains)
    first, *others = course.obstacles
    for item in others:
        if item.type in catalogue.terrains and catalogue.leaving(item.type):
            raise InputError(f"{name}: no skill gets onto a {item.type}; put it first")
    if not (skill := first.type in catalogue.terrains and catalogue.leaving(first.type)):
        return lay_out(course, placing, catalogue.terrains), Start(*draw_start(starting))
    # The robot takes the way that it first faces for the course.
    first = first.model_copy(update={"offset": first.offset or 0, "yaw_deg": first.yaw_deg or 0})
    course = course.model_copy(update={"obstacles": [first, *others]})
    obstacles = lay_out(course, placing, catalogue.terrains)
    return obstacles, start_of(catalogue, skill, obstacles[0], starting)


def start_of(
    catalogue: Catalogue, name: str, obstacle: Obstacle, rng: np.random.Generator
) -> Start:
    """In a trained skill's first pose, anywhere in its entry window."""
    entry, reference = (
        catalogue[name].entry,
        load_policy(catalogue, name, load_robot()).spec.reference,
    )
    assert entry
    posture = np.r_[reference.positions[0], reference.quaternions[0], reference.joints[0]]
    posture[2] += obstacle.height * entry.on_top + CLEARANCE
    return Start(*_in_window(entry, obstacle, rng), posture)


def _in_window(
    entry: Entry, obstacle: Obstacle, rng: np.random.Generator
) -> tuple[float, float, float]:
    along = obstacle.length * (entry.edge == "far") - rng.uniform(*entry.distance)
    left, askew = rng.uniform(-1, 1, 2) * (entry.offset or 0, math.radians(entry.angle_deg or 0))
    x, y = obstacle.to_world([along, left]).tolist()
    return x, y, obstacle.yaw + askew + math.pi * entry.backwards


def placed(posture: Array, x: float, y: float, turn: float) -> Array:
    """The same qpos at another place, turned about the vertical."""
    attitude = Rotation.from_euler("z", turn) * Rotation.from_quat(posture[3:7], scalar_first=True)
    return np.asarray(np.r_[x, y, posture[2], attitude.as_quat(scalar_first=True), posture[7:]])
