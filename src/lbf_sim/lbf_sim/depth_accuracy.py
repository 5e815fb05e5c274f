"""How far stereo depth is from the truth, on the way to each obstacle of a course."""

import math
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from lbf_common.arrays import Array
from lbf_depth.backends import Backend
from lbf_depth.stereo import Stereo
from lbf_description.robot import load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.course import lay_out, load_course
from lbf_sim.scene import scene_model
from lbf_sim.terrain import terrain_boxes
from lbf_skills.catalogue import load_catalogue
from lbf_skills.poses import attitude_of, load_poses

RANGE = 1.0  # m; deeper pixels do not count, and deeper estimates count as twice this at most
DISTANCES = (0.3, 0.55)  # m before an obstacle
GAITS = {"walk": 0.30, "crawl": 0.171}  # the torso's height, m
CLOUD_COLUMNS = 256  # both clouds are thinned to about this


class Accuracy(NamedTuple):
    error: float  # m: mean absolute, over the pixels that have an estimate
    chamfer: float  # m: mean distance to the other cloud's nearest point, averaged over both ways
    valid: float  # share of the pixels that have one


def compare(estimate: Array, truth: Array, matrix: Array) -> Accuracy:
    near = truth < RANGE
    valid = near & np.isfinite(estimate)
    if not valid.any():
        return Accuracy(math.nan, math.nan, 0.0)
    estimate, step = np.minimum(estimate, 2 * RANGE), max(1, truth.shape[1] // CLOUD_COLUMNS)
    rows, columns = np.indices(truth.shape)
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(matrix).T
    thinned = (rows % step == 0) & (columns % step == 0)
    ours, theirs = (
        rays[m] * z[m, None] for z, m in ((estimate, valid & thinned), (truth, near & thinned))
    )
    ways = [KDTree(one).query(other)[0].mean() for one, other in ((ours, theirs), (theirs, ours))]
    error = np.abs(estimate - truth)[valid].mean()
    return Accuracy(float(error), float(np.mean(ways)), valid.sum() / near.sum())


def measure(backends: Sequence[Backend], seed: int) -> Array:
    """(views, backends, 3): one room, upright and on all fours before each obstacle."""
    rng, poses, catalogue = np.random.default_rng(seed), load_poses(), load_catalogue()
    obstacles = lay_out(load_course("paper1"), rng)
    model, rows = scene_model(load_robot(), terrain_boxes(obstacles), rng), []
    with closing(StereoCameras(model, rng)) as cameras:
        stereos = [Stereo(*cameras.calibration, backend) for backend in backends]
        for obstacle in obstacles:
            for name, height in GAITS.items():
                skill, place = catalogue[name], obstacle.to_world((-rng.uniform(*DISTANCES), 0.0))
                assert skill.gait
                attitude = attitude_of(rng.normal(0, 8), poses.by_name[skill.start].pitch_deg, 0)
                joints = np.r_[skill.gait.gaze, poses.joints(skill.start)[2:]]
                qpos = np.r_[place, height, attitude.as_quat(scalar_first=True), joints]
                grey, row = cameras.capture(qpos), []
                for backend, stereo in zip(backends, stereos, strict=True):
                    colour = backend.encoding != "mono8"
                    pair = [cv2.cvtColor(i, cv2.COLOR_GRAY2RGB) if colour else i for i in grey]
                    truth = cameras.true_depth(qpos, backend.size, stereo.camera.matrix[0, 0])
                    row.append(compare(stereo.depth(*pair).image, truth, stereo.camera.matrix))
                rows.append(row)
    return np.array(rows)
