"""How far stereo depth is from the truth, on the way to each obstacle of a course."""

import math
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_depth.backends import Backend
from lbf_depth.motion import VisualOdometry
from lbf_depth.stereo import Stereo
from lbf_description.robot import TICK, load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import USUAL, Conditions
from lbf_sim.course import lay_out, load_course
from lbf_sim.scene import scene_model
from lbf_sim.terrain import terrain_boxes
from lbf_skills.catalogue import load_catalogue
from lbf_skills.poses import attitude_of, load_poses

RANGE = 1.0  # m; deeper pixels do not count, and deeper estimates count as twice this at most
DISTANCES = (0.3, 0.55)  # m before an obstacle
GAITS = {"walk": 0.30, "crawl": 0.171}  # the torso's height, m
CLOUD_COLUMNS = 256  # both clouds are thinned to about this
GROSS = 0.15  # share by which a depth must miss every true one within 2 px of 256
# The torso sways as fast as the head does in `walk` and `crawl`: root mean squares on each axis.
SWAY_HZ, SWAY = 1.4, np.array([0.1] * 3 + [0.6] * 3)  # m/s, rad/s
RUN_IN = (-0.5, -0.4, -0.3, -0.2, -0.1)  # s: frames before the scored one, if the eyes are skewed


class Accuracy(NamedTuple):
    error: float  # m: mean absolute, over the pixels that have an estimate
    chamfer: float  # m: mean distance to the other cloud's nearest point, averaged over both ways
    valid: float  # share of the pixels that have one
    gross: float  # share of the estimates that are grossly wrong, where they or the truth are near


def compare(estimate: Array, truth: Array, matrix: Array) -> Accuracy:
    near = truth < RANGE
    valid = near & np.isfinite(estimate)
    if not valid.any():
        return Accuracy(math.nan, math.nan, 0.0, math.nan)
    gross = _gross(estimate, truth)
    estimate, step = np.minimum(estimate, 2 * RANGE), max(1, truth.shape[1] // CLOUD_COLUMNS)
    rows, columns = np.indices(truth.shape)
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(matrix).T
    thinned = (rows % step == 0) & (columns % step == 0)
    ours, theirs = (
        rays[m] * z[m, None] for z, m in ((estimate, valid & thinned), (truth, near & thinned))
    )
    ways = [KDTree(one).query(other)[0].mean() for one, other in ((ours, theirs), (theirs, ours))]
    error = np.abs(estimate - truth)[valid].mean()
    return Accuracy(float(error), float(np.mean(ways)), valid.sum() / near.sum(), gross)


def _gross(estimate: Array, truth: Array) -> float:
    around = np.ones([1 + 4 * round(truth.shape[1] / CLOUD_COLUMNS)] * 2, np.uint8)
    low, high = (1 - GROSS) * cv2.erode(truth, around), (1 + GROSS) * cv2.dilate(truth, around)
    counted = ~np.isnan(estimate) & (np.fmin(estimate, truth) < RANGE)
    return float(((estimate < low) | (estimate > high))[counted].mean())


def swaying(qpos: Array, phases: Array, time: float) -> tuple[Array, Array]:
    """qpos at that time and a tick before, for a torso that sways through `qpos` at time 0."""
    rate, pair = math.tau * SWAY_HZ, np.tile(qpos, (2, 1))
    waves = np.sin(rate * np.array([[time], [time - TICK]]) + phases) - np.sin(phases)
    offsets = math.sqrt(2) * SWAY / rate * waves
    turned = Rotation.from_rotvec(offsets[:, 3:]) * Rotation.from_quat(qpos[3:7], scalar_first=True)
    pair[:, :7] = np.c_[qpos[:3] + offsets[:, :3], turned.as_quat(scalar_first=True)]
    return pair[0], pair[1]


def measure(backends: Sequence[Backend], seed: int, conditions: Conditions = USUAL) -> Array:
    """(views, backends, 4): one room, upright and on all fours before each obstacle."""
    rng, poses, catalogue = np.random.default_rng(seed), load_poses(), load_catalogue()
    moves = np.random.default_rng([seed, 1])
    conditions, obstacles = conditions.drawn(moves), lay_out(load_course("paper1"), rng)
    model, rows = scene_model(load_robot(), terrain_boxes(obstacles), rng, conditions.surfaces), []
    times = [*(RUN_IN if conditions.camera_skew else ()), 0.0]
    with closing(StereoCameras(model, rng, conditions)) as cameras:
        stereos = [Stereo(*cameras.calibration, backend) for backend in backends]
        for obstacle in obstacles:
            for name, height in GAITS.items():
                skill, place = catalogue[name], obstacle.to_world((-rng.uniform(*DISTANCES), 0.0))
                assert skill.gait
                attitude = attitude_of(rng.normal(0, 8), poses.by_name[skill.start].pitch_deg, 0)
                joints = np.r_[skill.gait.gaze, poses.joints(skill.start)[2:]]
                qpos = np.r_[place, height, attitude.as_quat(scalar_first=True), joints]
                phases = moves.uniform(0, math.tau, len(SWAY))
                film, row = [cameras.capture(*swaying(qpos, phases, time)) for time in times], []
                for backend, stereo in zip(backends, stereos, strict=True):
                    matrix, before = stereo.camera.matrix, swaying(qpos, phases, 0.0)[1]
                    truth = cameras.true_depth(qpos, backend.size, matrix[0, 0], before)
                    row.append(compare(_last_depth(stereo, backend, film), truth, matrix))
                rows.append(row)
    return np.array(rows)


def _last_depth(stereo: Stereo, backend: Backend, film: Sequence[Sequence[Array]]) -> Array:
    odometry, colour = VisualOdometry(stereo.camera), backend.encoding != "mono8"
    for grey in film:
        pair = [cv2.cvtColor(image, cv2.COLOR_GRAY2RGB) if colour else image for image in grey]
        depth, _ = odometry.update(stereo.depth(*pair))
    return depth.image
