"""Labelled frames of one run. A simulated one is measured as both kinds of back end would."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from lbf_classifier.model import features
from lbf_common.arrays import Array
from lbf_common.files import write_atomic
from lbf_depth.backends import OpenCvBackend
from lbf_depth.stereo import Stereo
from lbf_description.robot import VARIANTS, load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.scene import scene_model
from lbf_sim.terrain import terrain_boxes
from lbf_skills.catalogue import Catalogue, load_catalogue
from lbf_skills.policy_file import Policy, load_policy
from lbf_training import episodes
from lbf_training.classifier.lanes import lay_out
from lbf_training.classifier.own_situations import OwnLane, learnable
from lbf_training.classifier.situations import label, situate
from lbf_training.dataset.store import read_run

KINDS = ("stereo", "dense")
FRAMES, OWN_FRAMES = 80, 20  # a run; and for each skill of the user's
GAITS = ("walk", "crawl")  # scores are ignored while any other skill runs
SURFACES = ("mottled", "mottled", "mottled", "wood", "tiles", "painted")
TRAINING, HELD_OUT = 0, 1  # streams of seeds that never meet


class Frames(NamedTuple):
    features: Array  # (n, KINDS, *SHAPE) float16
    labels: Array  # (n,) skills' names

    @classmethod
    def join(cls, parts: Iterable["Frames"]) -> "Frames":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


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
    return catalogue, [load_policy(catalogue, name, load_robot()) for name in GAITS]


def record(stream: int, seed: int, run: int, skills: str = "") -> Frames:
    """Each run has its own robot, gait, room, obstacles, lenses and camera mount."""
    rng = np.random.default_rng([stream, seed, run])
    shipped, gaits = _gaits()
    postures = [episodes.record(shipped, gait, int(rng.integers(2**32))).qpos for gait in gaits]
    lanes, catalogue = lay_out(rng), load_catalogue(skills)
    own = [OwnLane(catalogue, name, i, rng) for i, name in enumerate(learnable(catalogue))]
    obstacles = [obstacle for lane in lanes for obstacle in lane.obstacles]
    furniture = [thing for lane in lanes for thing in lane.furniture]
    boxes = terrain_boxes([*obstacles, *furniture, *(lane.obstacle for lane in own)])
    model = scene_model(
        load_robot(str(rng.choice(VARIANTS))), boxes, rng, str(rng.choice(SURFACES))
    )

    def situations() -> Iterator[tuple[Array, str]]:
        for index in range(FRAMES):  # a third on all fours, which has fewer labels
            qpos = situate(rng.choice(postures[index % 3 == 2]), lanes, rng)
            yield qpos, label(qpos, obstacles)
        yield from (lane.draw(rng.choice(postures[0])) for lane in own * OWN_FRAMES)

    inputs, labels = [], []
    with closing(StereoCameras(model, rng)) as cameras:
        dense = DenseBackend(rng)
        stereos = [Stereo(*cameras.calibration, backend) for backend in (OpenCvBackend(), dense)]
        camera, scale = stereos[1].camera, stereos[1].scale
        for qpos, skill in situations():
            pair = cameras.capture(qpos)
            dense.truth = scale / cameras.true_depth(qpos, camera.size, camera.matrix[0, 0])
            depths = [stereo.depth(*pair) for stereo in stereos]
            if not any(depth.fault for depth in depths):  # the node gives no scores for those
                inputs.append([features(depth.image) for depth in depths])
                labels.append(skill)
    return Frames(np.array(inputs, np.float16), np.array(labels))


def record_to_file(job: Mapping[str, Any]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, **record(*job["run"])._asdict())
    write_atomic(Path(job["path"]), buffer.getvalue())


def of_recording(folder: Path) -> Frames:
    """A recording has one kind of depth, which stands for both."""
    rows = [(features(depth).astype(np.float16), skill) for depth, skill in read_run(folder)]
    inputs, labels = map(np.array, zip(*rows, strict=True))
    return Frames(inputs[:, None].repeat(len(KINDS), axis=1), labels)
