"""Labelled frames from one simulated run, each as both kinds of back end would measure it."""

from contextlib import closing
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from lbf_classifier.model import features
from lbf_common.arrays import Array
from lbf_depth.backends import OpenCvBackend
from lbf_depth.stereo import Stereo
from lbf_description.robot import VARIANTS, load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.scene import scene_model
from lbf_sim.terrain import terrain_boxes
from lbf_skills.catalogue import Catalogue, load_catalogue
from lbf_skills.policy_file import Policy
from lbf_training import episodes
from lbf_training.classifier.situations import SKILLS, label, lay_out, situate

KINDS = ("stereo", "dense")
FRAMES = 80  # a run
GAITS = ("walk", "crawl")  # scores are ignored while any other skill runs
TRAINING, HELD_OUT = 0, 1  # streams of seeds that never meet


class Frames(NamedTuple):
    features: Array  # (n, KINDS, *SHAPE) float16
    labels: Array  # (n,) indices into SKILLS


class DenseBackend:
    """Stands for learned stereo: true disparity with no holes, soft edges and smooth errors."""

    size, encoding = OpenCvBackend.size, OpenCvBackend.encoding

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.truth = np.zeros(self.size[::-1], np.float32)

    def disparity(self, left: Array, right: Array) -> Array:
        rng = self._rng
        soft = cv2.GaussianBlur(self.truth, (0, 0), rng.uniform(0.5, 2.0))
        spread = rng.uniform(0.05, 0.3)  # px
        waves = cv2.resize(rng.normal(0, spread, (9, 12)), self.size, interpolation=cv2.INTER_CUBIC)
        return np.asarray(soft * rng.normal(1, 0.015) + waves, np.float32)


@cache
def _gaits() -> tuple[Catalogue, list[Policy]]:
    catalogue = load_catalogue()
    return catalogue, [Policy(catalogue.policy_path(name), load_robot()) for name in GAITS]


def record(stream: int, seed: int, run: int) -> Frames:
    """Each run has its own robot, gait, room, obstacles, lenses and camera mount."""
    rng = np.random.default_rng([stream, seed, run])
    catalogue, gaits = _gaits()
    postures = [episodes.record(catalogue, gait, int(rng.integers(2**32))).qpos for gait in gaits]
    lanes = lay_out(rng)
    obstacles = [obstacle for lane in lanes for obstacle in lane.obstacles]
    model = scene_model(load_robot(str(rng.choice(VARIANTS))), terrain_boxes(obstacles), rng)
    inputs, labels = [], []
    with closing(StereoCameras(model, rng)) as cameras:
        dense = DenseBackend(rng)
        stereos = [Stereo(*cameras.calibration, backend) for backend in (OpenCvBackend(), dense)]
        camera, scale = stereos[1].camera, stereos[1].scale
        for index in range(FRAMES):
            qpos = situate(rng.choice(postures[index % len(GAITS)]), lanes, rng)
            pair = cameras.capture(qpos)
            dense.truth = scale / cameras.true_depth(qpos, camera.size, camera.matrix[0, 0])
            depths = [stereo.depth(*pair) for stereo in stereos]
            if not any(depth.fault for depth in depths):  # the node gives no scores for those
                inputs.append([features(depth.image) for depth in depths])
                labels.append(SKILLS.index(label(qpos, obstacles)))
    return Frames(np.array(inputs, np.float16), np.array(labels))
