"""Where the robot stands among obstacles for each frame, and the skill that this calls for."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import load_robot
from lbf_sim.start_pose import placed
from lbf_sim.terrain import Obstacle
from lbf_skills.catalogue import load_catalogue
from lbf_skills.sensed import heading, wrap
from lbf_training.classifier.lanes import Lane

SKILLS = (
    *("walk", "get_down", "crawl", "get_up"),
    *("climb_wall", "climb_platform", "rotate", "climb_stairs"),
    *("climb_block", "climb_box"),
)
CLIMBS = (
    "climb_wall",
    "climb_block",
    "climb_box",
    "climb_platform",
)  # the first that fits is called
Calls = Mapping[str, tuple[str, float]]
# What an upright robot should do, and from how many metres before the obstacle.
CALLS = {
    "chair": ("get_down", 0.75),
    "wall": ("", 0.55),  # whichever of CLIMBS takes its size
    "platform": ("", 0.55),
    "stairs": ("climb_stairs", 0.55),
}
BRINK_CALL = 0.6  # m before a platform's end, from which a crawling robot should turn about
HIGHEST_TOP = 0.18  # m of a platform that the robot may be on
SCAN = 0.25  # rad to either side, as a standard deviation, that a walking robot looks
CALLING_OFFSET = 0.4  # m off its axis
CALLING_ANGLE = math.radians(50)
UPRIGHT = math.cos(math.radians(45))  # least vertical share of the torso's axis
CLOSE, LOOKING_DOWN = 0.5, 0.24  # m from an edge, at which the head may be going down, and is
LOOKING_UP = math.sin(math.radians(15))  # least vertical share of the line of sight

ON_TOP = (0.06, 0.9)  # shares of those at a platform in which the robot is on it

_catalogue = cache(load_catalogue)


def _attitude(qpos: Array) -> Array:
    return np.asarray(Rotation.from_quat(qpos[3:7], scalar_first=True).as_matrix())


def _is_upright(qpos: Array) -> bool:
    return bool(_attitude(qpos)[2, 2] > UPRIGHT)


def situate(posture: Array, lanes: Sequence[Lane], rng: np.random.Generator) -> Array:
    """The same height, tilt and limbs somewhere in a lane, with a gaze that the planner uses."""
    upright = _is_upright(posture)
    shares = np.array([lane.shares[not upright] for lane in lanes])
    lane = lanes[rng.choice(len(lanes), p=shares / shares.sum())]
    x, y, yaw, ground = _place(lane, upright, rng)
    while not lane.has_room(np.array([x, lane.y + y])):
        x, y, yaw, ground = _place(lane, upright, rng)
    qpos = placed(posture, x, lane.y + y, yaw - float(heading(_attitude(posture))))
    qpos[2] += ground
    qpos[7:9] = _gaze("walk" if upright else "crawl", -x if upright else CLOSE * (ground > 0), rng)
    qpos[7] += rng.normal(0, SCAN) * (upright and x < -CLOSE / 2)
    return qpos


def _place(lane: Lane, upright: bool, rng: np.random.Generator) -> tuple[float, ...]:
    """Along the lane, to its left, the heading, and the ground's height."""
    first = next(iter(lane.obstacles), None)
    kind, length = (first.type, first.length) if first else ("", 0.0)
    roomy = first and kind == "platform" and first.height <= HIGHEST_TOP and length > 0.4
    if first and roomy and rng.random() < ON_TOP[not upright]:
        return rng.uniform(0.1, length - 0.2), *rng.normal(0, (0.04, 0.1)), first.height
    if upright:
        x = length + rng.uniform(0.1, 0.3) if rng.random() < 0.1 else -_distance(rng)
        return x, *rng.normal(0, (0.12, 0.22) if rng.random() < 0.9 else (0.5, 1.0)), 0.0
    x = rng.uniform(-0.4, length + 0.25) if kind == "chair" else -rng.uniform(0.35, 1.0)
    return x, *rng.normal(0, (0.025, 0.1)), 0.0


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
    skill = skill or next((name for name in CLIMBS if _takes(name, obstacle)), "walk")
    return skill if -obstacle.to_local(torso)[0] < reach else "walk"


def _takes(skill: str, obstacle: Obstacle) -> bool:
    entry = _catalogue()[skill].entry
    assert entry and entry.height and entry.length
    (low, high), (short, long) = entry.height, entry.length
    return low <= obstacle.height <= high and short <= obstacle.length <= long


def _covers(chair: Obstacle, eye: Array) -> bool:
    """A seat just ahead counts too: rising there would strike it."""
    past, left = chair.to_local(eye)
    return bool(-0.08 < past < chair.length and abs(left) < chair.width)
