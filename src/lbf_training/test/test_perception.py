"""Rendered images through stereo, the mapper and the shipped classifier, against the true scene."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_classifier.model import Classifier
from lbf_common.errors import InputError
from lbf_depth.backends import OpenCvBackend
from lbf_depth.stereo import Stereo
from lbf_description.robot import load_robot
from lbf_mapper.cloud import Viewpoint
from lbf_mapper.height_map import CELL
from lbf_mapper.mapper import Mapper
from lbf_planner.inputs import Settings
from lbf_sim.cameras import StereoCameras
from lbf_sim.scene import scene_model
from lbf_sim.terrain import Obstacle, terrain_boxes
from lbf_skills.poses import attitude_of, load_poses
from lbf_training.classifier.situations import label

CHAIR = Obstacle("chair", 1.0, 0.5, 0.7, 0.40)
SOLIDS = [
    Obstacle("wall", 0.0, 4.0, 0.0, 0.12),
    Obstacle("platform", 0.0, 8.0, -0.4, 0.11),
    Obstacle("stairs", 0.0, 12.0, 3.0, 0.045),
]
# Pose, height of the torso, neck.
WALKING = ("standing", 0.31, (0.0, 0.45))
LOOKING_DOWN = ("standing", 0.31, (0.0, 0.9))
CRAWLING = ("crawling", 0.172, (0.0, -0.55))
LOOKING_UP = ("crawling", 0.172, (2.3, 0.0))
ON_TOP = ("crawling", 0.172 + SOLIDS[1].height, (0.0, -0.55))


class Rig:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        model = scene_model(load_robot(), terrain_boxes([CHAIR, *SOLIDS]), self.rng)
        self.cameras = StereoCameras(model, self.rng)
        self.stereo = Stereo(*self.cameras.calibration, OpenCvBackend())

    def qpos(self, posture, obstacle, past, left=0.0, degrees=0.0):
        name, height, neck = posture
        pitch = load_poses().by_name[name].pitch_deg
        attitude = attitude_of(math.degrees(obstacle.yaw) + degrees, pitch, 0.0)
        joints = self.rng.normal(load_poses().joints(name), 0.1)
        place = obstacle.to_world((past, left))
        return np.r_[place, height, attitude.as_quat(scalar_first=True), neck, joints[2:]]

    def depth(self, qpos):
        return self.stereo.depth(*self.cameras.capture(qpos)).image

    def show(self, mapper, *place, scale=1.0):
        qpos = self.qpos(*place)
        error = Rotation.from_rotvec([*self.rng.normal(0, 0.015, 2), 0.0])
        attitude = error * Rotation.from_quat(qpos[3:7], scalar_first=True)
        viewpoint = Viewpoint(qpos[:3], attitude.as_matrix(), qpos[7:9], height=qpos[2])
        return mapper.see(scale * self.depth(qpos), self.stereo.camera, viewpoint, 0.0).columns


@pytest.fixture(scope="module", params=[100, 101, 104])
def rig(request):
    rig = Rig(request.param)
    yield rig
    rig.cameras.close()


def test_one_seed_gives_one_pair_of_images():
    pairs = []
    for seed in (1, 1, 2):
        rig = Rig(seed)
        pairs.append(np.array(rig.cameras.capture(rig.qpos(WALKING, CHAIR, -0.5))))
        rig.cameras.close()
    assert pairs[0].shape == (2, 480, 640) and pairs[0].dtype == np.uint8
    assert np.array_equal(pairs[0], pairs[1]) and not np.array_equal(pairs[0], pairs[2])


def test_stereo_agrees_with_true_depth(rig):
    qpos, camera = rig.qpos(WALKING, CHAIR, -0.5), rig.stereo.camera
    truth = rig.cameras.true_depth(qpos, camera.size, camera.matrix[0, 0])
    errors = np.abs(rig.depth(qpos) - truth)[truth < 1.0]
    assert np.isfinite(errors).mean() > 0.85 and np.nanmedian(errors) < 0.02


@pytest.mark.parametrize(
    ("posture", "obstacle", "past", "skill"),
    [
        (WALKING, CHAIR, -1.0, "walk"),
        (WALKING, CHAIR, -0.55, "get_down"),
        (WALKING, CHAIR, -0.3, "get_down"),
        (CRAWLING, CHAIR, 0.0, "crawl"),
        (CRAWLING, CHAIR, 0.8, "crawl"),
        (LOOKING_UP, CHAIR, 0.25, "crawl"),
        (LOOKING_UP, CHAIR, 0.6, "get_up"),
        (LOOKING_UP, CHAIR, 0.85, "get_up"),
        (WALKING, SOLIDS[0], -0.8, "walk"),
        (WALKING, SOLIDS[0], -0.4, "climb_wall"),
        (LOOKING_DOWN, SOLIDS[0], -0.08, "climb_wall"),
        (WALKING, SOLIDS[1], -0.4, "climb_platform"),
        (ON_TOP, SOLIDS[1], 0.2, "rotate"),
        (WALKING, SOLIDS[2], -0.4, "climb_stairs"),
    ],
)
def test_labels_and_the_shipped_classifier_name_the_skill(rig, posture, obstacle, past, skill):
    qpos, classifier = rig.qpos(posture, obstacle, past), Classifier()
    assert label(qpos, [CHAIR, *SOLIDS]) == skill
    scores = dict(zip(classifier.skills, classifier(rig.depth(qpos)).probabilities, strict=True))
    if skill == "climb_wall":  # stereo barely shows how thick it is, and either skill takes it
        scores[skill] += scores["climb_block"]
    assert scores[skill] > Settings.confidence


@pytest.mark.parametrize("scale", [0.82, 1.15])
def test_depth_of_the_wrong_scale_is_refused_until_the_floor_is_where_it_should_be(rig, scale):
    mapper, place = Mapper(), (WALKING, SOLIDS[0], -0.8)
    with pytest.raises(InputError, match=r"puts the floor 0\.\d\d m below the cameras"):
        for _ in range(4):
            rig.show(mapper, *place, scale=scale)
    assert np.isfinite(rig.show(mapper, *place).floor).sum() > 100


def test_a_platform_that_fills_the_view_is_not_taken_for_a_wrong_scale(rig):
    mapper = Mapper()
    for past in [-0.8] * 3 + [-0.1] * 7:
        columns = rig.show(mapper, LOOKING_DOWN if past < -0.5 else WALKING, SOLIDS[1], past)
    x, y = np.floor(np.array(SOLIDS[1].to_world((0.25, 0.0))) / CELL)
    on_top = np.hypot(columns.x - x, columns.y - y) < 0.1 / CELL
    assert np.median(columns.floor[on_top]) == pytest.approx(SOLIDS[1].height, abs=0.015)
