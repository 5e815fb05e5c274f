"""Where the robot stands among obstacles for each frame, and the skill that this calls for."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import load_robot
from lbf_sim.beginning import placed
from lbf_sim.terrain import MAX_STEPS, SIZES, Obstacle
from lbf_skills.catalogue import load_catalogue
from lbf_skills.sensed import heading, wrap

SKILLS = (
    *("walk", "get_down", "crawl", "get_up"),
    *("climb_wall", "climb_platform", "rotate", "climb_stairs"),
)
Calls = Mapping[str, tuple[str, float]]
# What an upright robot should do, and from how many metres before the obstacle.
CALLS = {
    "chair": ("get_down", 0.75),
    "wall": ("climb_wall", 0.55),
    "platform": ("climb_platform", 0.55),
    "stairs": ("climb_stairs", 0.55),
}
BRINK_CALL = 0.6  # m before a platform's end, from which a crawling robot should turn about
HIGHEST_WALL = 0.17  # m, or platform: a little above the limit, which the planner measures
CALLING_OFFSET = 0.4  # m off its axis
CALLING_ANGLE = math.radians(50)
UPRIGHT = math.cos(math.radians(45))  # least vertical share of the torso's axis
CLOSE, LOOKING_DOWN = 0.5, 0.24  # m from an edge, at which the head may be going down, and is
LOOKING_UP = math.sin(math.radians(15))  # least vertical share of the line of sight

# m. Solid things reach seat height too, so that only room underneath makes a chair.
HEIGHTS = {
    "chair": (0.34, 0.49),
    "wall": (0.07, 0.5),
    "platform": (0.08, 0.45),
    "stairs": (0.03, 0.06),
}
GAPS = (0.5, 1.3)  # m
LANE_SPACING = 3.0  # m; out of the network's sight of each other
# The obstacles that each lane opens with, which touch. Then the shares of an upright and of a
# crawling robot's frames that are taken there.
LANES = (
    ((), 0.03, 0.04),
    (("chair",), 0.15, 0.44),
    (("chair", "chair"), 0.06, 0.24),
    (("wall",), 0.13, 0.01),
    (("wall",), 0.13, 0.01),
    (("platform",), 0.13, 0.14),
    (("platform", "platform"), 0.13, 0.1),
    (("stairs",), 0.12, 0.01),
    (("stairs",), 0.12, 0.01),
)
ON_TOP = (0.06, 0.9)  # shares of those at a platform in which the robot is on it

_catalogue = cache(load_catalogue)


class Lane(NamedTuple):
    y: float
    length: float  # of the obstacles that it opens with
    obstacles: list[Obstacle]
    shares: tuple[float, float]  # of an upright and of a crawling robot's frames


def lay_out(rng: np.random.Generator) -> list[Lane]:
    """Short courses along x, side by side, most of them with one more obstacle at random."""
    lanes = []
    for index, (types, upright, low) in enumerate(LANES):
        y, length, obstacles = index * LANE_SPACING, 0.0, list[Obstacle]()
        for kind in types:
            level = obstacles and kind == "platform"
            height = obstacles[0].height if level else _height(kind, rng)
            steps = int(rng.integers(2, MAX_STEPS, endpoint=True))
            obstacles.append(Obstacle(kind, length, y, 0.0, height, steps))
            length += obstacles[-1].length
        if types and rng.random() < 0.7:
            kind = str(rng.choice(list(HEIGHTS)))
            place = (length + rng.uniform(*GAPS), y + rng.normal(0, 0.05), rng.normal(0, 0.1))
            obstacles.append(Obstacle(kind, *place, _height(kind, rng)))
        lanes.append(Lane(y, length, obstacles, (upright, low)))
    return lanes


def _height(kind: str, rng: np.random.Generator) -> float:
    """Mostly as low as a wall that can be climbed, since those are the ones to tell apart."""
    low, high = HEIGHTS[kind]
    mostly_low = low < HIGHEST_WALL < high and rng.random() < 0.75
    return rng.uniform(low, 0.15 if mostly_low else high)


def _attitude(qpos: Array) -> Array:
    return np.asarray(Rotation.from_quat(qpos[3:7], scalar_first=True).as_matrix())


def _is_upright(qpos: Array) -> bool:
    return bool(_attitude(qpos)[2, 2] > UPRIGHT)


def situate(posture: Array, lanes: Sequence[Lane], rng: np.random.Generator) -> Array:
    """The same height, tilt and limbs somewhere in a lane, with a gaze that the planner uses."""
    upright = _is_upright(posture)
    lane = lanes[rng.choice(len(lanes), p=[lane.shares[not upright] for lane in lanes])]
    first, ground = lane.obstacles[0].type if lane.obstacles else "", 0.0
    if first == "platform" and rng.random() < ON_TOP[not upright]:
        x, ground = rng.uniform(0.1, lane.length - 0.2), lane.obstacles[0].height
        y, yaw = rng.normal(0, (0.04, 0.1))
    elif upright:
        leaving = rng.random() < 0.1
        x = lane.length + rng.uniform(0.1, 0.3) if leaving else -_distance(rng)
        y, yaw = rng.normal(0, (0.12, 0.22) if rng.random() < 0.9 else (0.5, 1.0))
    else:
        x = rng.uniform(-0.4, lane.length + 0.25) if first == "chair" else -rng.uniform(0.35, 1.0)
        y, yaw = rng.normal(0, (0.025, 0.1))
    qpos = placed(posture, x, lane.y + y, yaw - heading(_attitude(posture)))
    qpos[2] += ground
    qpos[7:9] = _gaze("walk" if upright else "crawl", -x if upright else CLOSE * (ground > 0), rng)
    return qpos


def _distance(rng: np.random.Generator) -> float:
    return rng.uniform(0.05, 0.45 if rng.random() < 0.35 else 1.3)


def _gaze(skill: str, distance: float, rng: np.random.Generator) -> Array:
    """Ahead, or on the way to the gait's other gaze: over the shoulder, or down at an edge."""
    gait, robot = _catalogue()[skill].gait, load_robot()
    assert gait
    edge = "near" if skill == "walk" else "far"
    alike = [s for s in _catalogue().values() if s.start == _catalogue()[skill].start]
    entries = [s.entry for s in alike if s.entry and s.entry.edge == edge]
    down = [entry.gaze for entry in entries if entry.gaze]  # any, or the gaze would give it away
    other = (
        down[rng.integers(len(down))] if 0 < distance <= CLOSE else gait.gaze_overhead or gait.gaze
    )
    share = rng.choice([0.0, rng.random(), 1.0], p=[0.2, 0.15, 0.65])
    if 0 < distance < LOOKING_DOWN:
        other, share = max(down), 1.0
    gaze = np.add(gait.gaze, share * np.subtract(other, gait.gaze))
    return np.asarray(rng.normal(gaze, 0.07).clip(robot.lower[:2], robot.upper[:2]))


def label(qpos: Array, obstacles: Sequence[Obstacle], calls: Calls = CALLS) -> str:
    attitude = _attitude(qpos)
    chairs = [obstacle for obstacle in obstacles if obstacle.type == "chair"]
    platforms = [obstacle for obstacle in obstacles if obstacle.type == "platform"]
    if _is_upright(qpos):
        if _on(platforms, qpos[:2]):
            return "walk"
        ahead = [o for o in obstacles if _faces(o, qpos[:2], float(heading(attitude)))]
        return _call(min(ahead, key=lambda o: o.x), qpos[:2], calls) if ahead else "walk"
    onwards = qpos[:2] + np.array([BRINK_CALL, 0.0])
    if _on(platforms, qpos[:2]) and not _on(platforms, onwards):
        return "rotate"
    mount, optical = camera_in_torso(qpos[7], qpos[8])
    eye = (qpos[:3] + attitude @ mount)[:2]
    covered = any(_covers(chair, eye) for chair in chairs)
    return "get_up" if (attitude @ optical)[2, 2] > LOOKING_UP and not covered else "crawl"


def _on(platforms: Sequence[Obstacle], xy: Array) -> bool:
    places = [(platform.to_local(xy), platform) for platform in platforms]
    return any(0 <= past < p.length and abs(left) < p.width / 2 for (past, left), p in places)


def _faces(obstacle: Obstacle, torso: Array, facing: float) -> bool:
    past, left = obstacle.to_local(torso)
    squarely = abs(wrap(facing - obstacle.yaw)) < CALLING_ANGLE
    return bool(past < 0 and abs(left) < CALLING_OFFSET and squarely)


def _call(obstacle: Obstacle, torso: Array, calls: Calls) -> str:
    skill, reach = calls[obstacle.type]
    too_high = obstacle.type != "chair" and not obstacle.shape and obstacle.height > HIGHEST_WALL
    return skill if -obstacle.to_local(torso)[0] < reach and not too_high else "walk"


def _covers(chair: Obstacle, eye: Array) -> bool:
    """A seat just ahead counts too: rising there would strike it."""
    past, left = chair.to_local(eye)
    return bool(-0.08 < past < chair.length and abs(left) < SIZES["chair"].width)
