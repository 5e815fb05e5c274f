"""Where the obstacles and the robot are when a run begins."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.course import draw_start, lay_out
from lbf_sim.course_file import Course
from lbf_sim.terrain import Ground, Obstacle
from lbf_skills.catalogue import Catalogue
from lbf_skills.policy_file import load_policy
from lbf_skills.sensed import turn
from lbf_skills.skill import Entry

CLEARANCE = 0.003  # m, so that no limb begins inside the surface
SOLES = np.mgrid[-0.05:0.06:4j, -0.06:0.06:4j].reshape(2, -1).T  # m from the torso, standing
HIGHEST_START = 0.56  # m: the robot's height. It begins under what is higher, and on what is lower
UNEVEN = 0.015  # m across the soles


class Start(NamedTuple):
    x: float
    y: float
    heading: float
    posture: Array | None = None  # qpos as if it faced along x at the origin; None is standing

    def refusal(self, problem: str) -> InputError:
        place = f"{self.x:.2f},{self.y:.2f}"
        return InputError(f"the start at {place} {problem}; give another by `start` or --start")


def initial_layout(
    course: Course,
    catalogue: Catalogue,
    placing: np.random.Generator,
    starting: np.random.Generator,
) -> tuple[list[Obstacle], Start]:
    """At the course's start; or with none, in its first obstacle if the robot can only leave it."""
    own, items = catalogue.terrains, course.obstacles
    leaving = {name: catalogue.leaving(name) for name in own}
    skill = leaving.get(items[0].type) if items and not course.start else None
    for item in items[bool(skill) :]:
        if leaving.get(item.type) and not (item.at or course.goal):
            cure = "put it first, and give no `start`"
            raise InputError(f"course: no skill gets onto a {item.type}; {cure}")
    if skill:
        # The robot takes the way that it first faces for the course.
        square = {"offset": items[0].offset or 0, "yaw_deg": items[0].yaw_deg or 0}
        items = [items[0].model_copy(update=square), *items[1:]]
    obstacles = lay_out(course.model_copy(update={"obstacles": items}), placing, own)
    if skill:
        return obstacles, start_of(catalogue, skill, obstacles[0], starting)
    if course.start:
        return obstacles, Start(*course.start.at, math.radians(course.start.yaw_deg))
    return obstacles, Start(*draw_start(starting))


def level_at(start: Start, ground: Ground) -> float:
    """The height of what the robot begins standing on: the floor, a rug, a platform."""
    if start.posture is not None:  # which has its own
        return 0.0
    soles = turn(SOLES, start.heading) + start[:2]
    levels = ground.below(soles[None], np.array([HIGHEST_START]))
    if np.ptp(levels) > UNEVEN:
        raise start.refusal("is not on level ground")
    return float(levels.max())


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
    posture[2] += (obstacle.height if entry.on_top else 0.0) + CLEARANCE
    return Start(*_in_window(entry, obstacle, rng), posture)


def _in_window(
    entry: Entry, obstacle: Obstacle, rng: np.random.Generator
) -> tuple[float, float, float]:
    along = (obstacle.length if entry.edge == "far" else 0.0) - rng.uniform(*entry.distance)
    left, askew = rng.uniform(-1, 1, 2) * (entry.offset or 0, math.radians(entry.angle_deg or 0))
    x, y = obstacle.to_world([along, left]).tolist()
    return x, y, obstacle.yaw + askew + (math.pi if entry.backwards else 0.0)


def placed(posture: Array, x: float, y: float, turn: float) -> Array:
    """The same qpos at another place, turned about the vertical."""
    attitude = Rotation.from_euler("z", turn) * Rotation.from_quat(posture[3:7], scalar_first=True)
    return np.asarray(np.r_[x, y, posture[2], attitude.as_quat(scalar_first=True), posture[7:]])
