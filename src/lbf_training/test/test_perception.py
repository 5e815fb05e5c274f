"""Rendered images through stereo, geometry and the shipped classifier, against the true scene."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_classifier.cloud import Viewpoint
from lbf_classifier.edge import Side
from lbf_classifier.geometry import Surveyor
from lbf_classifier.model import Classifier
from lbf_common.errors import InputError
from lbf_depth.backends import OpenCvBackend
from lbf_depth.stereo import Stereo
from lbf_description.robot import load_robot
from lbf_planner.inputs import Settings
from lbf_sim.cameras import StereoCameras
from lbf_sim.scene import scene_model
from lbf_sim.terrain import CHAIR_OPENING, Obstacle, terrain_boxes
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
UPRIGHT_ON_TOP = ("standing", 0.31 + SOLIDS[1].height, (0.0, 0.45))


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

    def survey(self, *place, surveyor=None, scale=1.0):
        qpos = self.qpos(*place)
        error = Rotation.from_rotvec([*self.rng.normal(0, 0.015, 2), 0.0])
        attitude = error * Rotation.from_quat(qpos[3:7], scalar_first=True)
        underfoot = SOLIDS[1].height * (place[0] in (ON_TOP, UPRIGHT_ON_TOP))
        viewpoint = Viewpoint(qpos[:3] - [0, 0, underfoot], attitude.as_matrix(), qpos[7:9])
        return (surveyor or Surveyor())(scale * self.depth(qpos), self.stereo.camera, viewpoint)


@pytest.fixture(scope="module", params=[100, 101, 104])
def rig(request):
    rig = Rig(request.param)
    yield rig
    rig.cameras.close()


def assert_edge(edge, obstacle, side, metres, degrees):
    past, left = obstacle.to_local((edge.x, edge.y))
    assert edge.side is side
    assert past == pytest.approx(obstacle.length * (side is Side.FAR), abs=metres)
    assert math.isnan(edge.width) or abs(left) < metres
    assert abs(math.remainder(edge.heading - obstacle.yaw, math.tau)) < math.radians(degrees)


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
    ("place", "metres", "degrees"),
    [((-0.3, 0, 0), 0.02, 3), ((-0.4, 0.12, -20), 0.02, 3), ((-0.55, -0.15, 5), 0.04, 6)],
)
def test_upright_the_near_edge_of_a_chair(rig, place, metres, degrees):
    (edge,), free = rig.survey(WALKING, CHAIR, *place)
    assert_edge(edge, CHAIR, Side.NEAR, metres, degrees)
    assert edge.overhead
    assert (edge.width, edge.height) == pytest.approx((CHAIR_OPENING, CHAIR.height), abs=0.03)
    assert free == pytest.approx(-place[0], abs=0.07)


@pytest.mark.parametrize("place", [(-0.2, 0.02, -3), (0.0, -0.03, 4), (0.12, 0.0, 0)])
def test_crawling_the_far_legs_and_a_free_path(rig, place):
    (edge,), free = rig.survey(CRAWLING, CHAIR, *place)
    assert_edge(edge, CHAIR, Side.FAR, 0.025, 4)
    assert edge.width == pytest.approx(CHAIR_OPENING, abs=0.03) and free == math.inf


def test_crawling_the_legs_seen_from_upright_are_still_the_near_ones(rig):
    surveyor = Surveyor()
    rig.survey(WALKING, CHAIR, -0.5, surveyor=surveyor)
    for past, side in [(-0.65, Side.NEAR), (-0.5, Side.NEAR), (0.0, Side.FAR)]:
        edges, _ = rig.survey(CRAWLING, CHAIR, past, surveyor=surveyor)
        assert_edge(edges[0], CHAIR, side, 0.025, 4)


def test_crawling_towards_a_leg_is_not_free(rig):
    assert rig.survey(CRAWLING, CHAIR, 0.05, 0.12).free == pytest.approx(0.515, abs=0.04)


@pytest.mark.parametrize("past", [0.42, 0.52, 0.62])
def test_over_the_shoulder_the_end_of_the_seat(rig, past):
    (edge,), free = rig.survey(LOOKING_UP, CHAIR, past)
    assert_edge(edge, CHAIR, Side.FAR, 0.025, 5)
    assert edge.overhead and math.isnan(free)


@pytest.mark.parametrize("past", [-0.15, 0.1, 0.9])
def test_no_end_is_made_up_where_none_is_in_view(rig, past):
    assert rig.survey(LOOKING_UP, CHAIR, past).edges == []


@pytest.mark.parametrize("posture", [WALKING, CRAWLING])
@pytest.mark.parametrize("solid", SOLIDS, ids=lambda solid: solid.type)
def test_solid_obstacles_block_the_path(rig, solid, posture):
    found = []
    for distance in (0.42, 0.38, 0.35):
        edges, free = rig.survey(posture, solid, -distance, 0.03, 5)
        assert free == pytest.approx(distance, abs=0.05)
        found += edges
    assert len(found) >= (1 if solid.type == "stairs" else 3)  # a low step's edge may be left out
    for edge in found:
        assert_edge(edge, solid, Side.NEAR, 0.04, 5)
        assert not edge.overhead and edge.height == pytest.approx(solid.height, abs=0.015)


@pytest.mark.parametrize("posture", [WALKING, CRAWLING])
def test_an_open_floor_is_free(rig, posture):
    for degrees in range(-40, 41, 20):
        assert rig.survey(posture, CHAIR, 0.9, 0.0, degrees) == ([], math.inf)


@pytest.mark.parametrize(("posture", "metres"), [(ON_TOP, 0.02), (UPRIGHT_ON_TOP, 0.06)])
@pytest.mark.parametrize("past", [0.25, 0.32])
def test_a_drop_ends_the_free_path(rig, posture, metres, past):
    (edge,), free = rig.survey(posture, SOLIDS[1], past, 0.03, -5)
    assert_edge(edge, SOLIDS[1], Side.FAR, metres, 5)
    assert not edge.overhead and edge.height == pytest.approx(SOLIDS[1].height, abs=metres)
    assert free == pytest.approx(SOLIDS[1].length - past, abs=metres + 0.01)


def test_a_path_that_stereo_cannot_see_is_not_free(rig):
    qpos = rig.qpos(WALKING, CHAIR, 0.9)
    depth = rig.depth(qpos)
    depth[:, 60:200] = np.nan
    attitude = Rotation.from_quat(qpos[3:7], scalar_first=True).as_matrix()
    assert (
        Surveyor()(depth, rig.stereo.camera, Viewpoint(qpos[:3], attitude, qpos[7:9])).free < 0.25
    )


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
    assert (
        classifier(rig.depth(qpos)).probabilities[classifier.skills.index(skill)]
        > Settings.confidence
    )


@pytest.mark.parametrize("scale", [0.82, 1.15])
def test_depth_of_the_wrong_scale_is_refused_until_the_floor_is_where_it_should_be(rig, scale):
    surveyor, place = Surveyor(), (WALKING, SOLIDS[0], -0.8)
    with pytest.raises(InputError, match=r"puts the floor 0\.\d\d m below the cameras"):
        for _ in range(4):
            rig.survey(*place, surveyor=surveyor, scale=scale)
    assert rig.survey(*place, surveyor=surveyor).free > 0.6


def test_a_platform_that_fills_the_view_is_not_taken_for_a_wrong_scale(rig):
    surveyor = Surveyor()
    for past in [-0.8] * 3 + [-0.1] * 7:
        survey = rig.survey(
            LOOKING_DOWN if past < -0.5 else WALKING, SOLIDS[1], past, surveyor=surveyor
        )
    assert survey.free < 0.35
