"""The depth package on rendered scenes that are hard for it, against the simulator's truth."""

from contextlib import closing, contextmanager

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_depth.backends import SIZE, OpenCvBackend
from lbf_depth.motion import VisualOdometry
from lbf_depth.planes import pixel_rays
from lbf_depth.stereo import Stereo
from lbf_depth.sway import Reading, Sway
from lbf_description.robot import TICK, load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import Conditions
from lbf_sim.depth_accuracy import compare, swaying
from lbf_sim.scene import scene_model
from lbf_sim.terrain import Box

ROBOT = load_robot()
STANDING = np.r_[0, 0, ROBOT.standing_height, 1, 0, 0, 0, 0, 0.45, ROBOT.home[2:]]
TOES = 0.06  # m ahead of the torso


class Rig:
    def __init__(self, cameras):
        self.cameras, self.stereo = cameras, Stereo(*cameras.calibration, OpenCvBackend())

    def depth(self, qpos=STANDING, before=None):
        return self.stereo.depth(*self.cameras.capture(qpos, before))

    def truth(self, qpos=STANDING, before=None):
        return self.cameras.true_depth(qpos, SIZE, self.stereo.camera.matrix[0, 0], before)

    def points(self, depth, qpos=STANDING):
        """x, y and z in the world."""
        pose = self.cameras.left_pose(qpos)
        rays = pixel_rays(*SIZE) @ self.stereo.camera.rotation @ pose[:3, :3].T
        depth = np.where(np.isfinite(depth), depth, np.nan)
        return np.moveaxis(pose[:3, 3] + rays * depth[..., None], 2, 0)


@contextmanager
def rig_for(conditions="", boxes=(), seed=0):
    conditions, rng = Conditions.parse(conditions), np.random.default_rng(seed)
    model = scene_model(ROBOT, list(boxes), rng, conditions.surfaces)
    with closing(StereoCameras(model, rng, conditions)) as cameras:
        yield Rig(cameras)


def box(near, length, width, height, yaw=0.0):
    return Box((near + length / 2, 0, height / 2), (length / 2, width / 2, height / 2), yaw)


def edge_height(rig):
    """From five frames: a patch of 6 by 20 cm that begins 5 cm beyond an edge, over one before."""
    steps = []
    for back in np.linspace(0, 0.08, 5):
        qpos = STANDING - np.eye(len(STANDING))[0] * back
        x, y, z = rig.points(rig.depth(qpos).image, qpos)
        patches = [(abs(x - TOES - 0.5 - side) < 0.03) & (abs(y) < 0.1) for side in (-0.08, 0.08)]
        steps.append(z[patches[1]].mean() - z[patches[0]].mean())
    return np.mean(steps)


@pytest.mark.parametrize("height", [0.001, 0.01])
@pytest.mark.parametrize("seed", [0, 1])
def test_a_centimetre_is_measured_half_a_metre_ahead_of_the_feet(height, seed):
    with rig_for(boxes=[box(TOES + 0.5, 0.5, 1.0, height)], seed=seed) as rig:
        assert edge_height(rig) == pytest.approx(height, abs=0.003)


@pytest.mark.parametrize("joint", [7, 8], ids=["yaw", "pitch"])
def test_a_head_that_turns_between_the_eyes_captures_does_little_harm(joint):
    before = STANDING - np.eye(len(STANDING))[joint] * 0.02  # 1 rad/s, or 2 px in 16 ms
    with rig_for("camera_skew=0.016,exposure=0.005") as rig:
        depth, truth = rig.depth(STANDING, before), rig.truth(STANDING, before)
        score = compare(depth.image, truth, rig.stereo.camera.matrix)
    assert score.valid > 0.85 and score.error < 0.03 and score.gross < 0.01


def swinging(sway, time):
    """qpos and that of a tick before, of a swaying robot that looks about. `sway` hears it."""
    now, before = swaying(STANDING, np.arange(6), time)
    now[7], before[7] = (0.9 * np.sin(3 * moment) for moment in (time, time - TICK))
    first, last = Rotation.from_quat([before[3:7], now[3:7]], scalar_first=True)
    rates = (first.inv() * last).as_rotvec() / TICK, (now - before)[7:9] / TICK
    sway.hear(Reading(time, rates[0], now[7:9], rates[1]))
    return now, before


@pytest.mark.parametrize("skew", [0.0, 0.016])
def test_the_gyro_tells_how_far_apart_the_eyes_are_and_keeps_odometry_through_quick_turns(skew):
    sway, period = Sway(), 15  # ticks
    with rig_for(f"camera_skew={skew},surfaces=wood") as rig:
        odometry, errors, followed = VisualOdometry(rig.stereo.camera), [], 0
        for tick in range(1, 8 * period + 1):
            now, before = swinging(sway, time := tick * TICK)
            if tick % period == 0:
                depth = rig.stereo.depth(*rig.cameras.capture(now, before), sway.at(time))
                depth, motion = odometry.update(depth, sway.turn(time - period * TICK, time))
                errors.append(
                    compare(depth.image, rig.truth(now, before), rig.stereo.camera.matrix)
                )
                followed += bool(motion)
    assert abs(rig.stereo.aligner.skew[0]) == pytest.approx(skew, abs=0.002)
    assert max(score.error for score in errors[2:]) < 0.05 and followed >= 6


def test_plain_tiles_are_a_floor_with_nothing_on_it():
    with rig_for("surfaces=tiles") as rig:
        near, (_, _, z) = rig.truth() < 0.9, rig.points(rig.depth().image)
    assert np.mean(np.abs(z[near]) < 0.025) > 0.85 and np.mean(z[near] > 0.04) < 0.002


@pytest.mark.parametrize(
    "thing", [box(0.45, 0.4, 0.6, 0.12, 0.2), box(0.6, 0.1, 4.0, 1.0, 0.3)], ids=["box", "wall"]
)
def test_a_painted_thing_shows_by_its_faces(thing):
    with rig_for("surfaces=painted", [thing]) as rig:
        truth, depth = rig.truth(), rig.depth().image
        on_it = (rig.points(truth)[2] > 0.02) & (truth < 1)
    assert np.mean(np.abs(depth / truth - 1)[on_it] < 0.06) > 0.7


@pytest.mark.parametrize("yaws", [[0.1], [0.6], [1.57], [-1.2], [0.8, -0.8]], ids=str)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_painted_wall_that_shows_only_its_foot_is_never_taken_for_floor(yaws, seed):
    looking_down = STANDING + np.eye(len(STANDING))[8] * 0.6
    walls = [Box((0.3 * np.cos(a), 0.3 * np.sin(a), 0.5), (0.05, 3.0, 0.5), a) for a in yaws]
    with rig_for("surfaces=painted", walls, seed) as rig:
        truth, depth = rig.truth(looking_down), rig.depth(looking_down).image
    assert np.isfinite(depth).mean() > 0.1 and np.mean(depth > 1.15 * truth) < 0.01


@pytest.mark.parametrize("seed", [0, 1])
def test_a_plain_level_bar_that_stereo_cannot_place_is_placed_by_walking_up_to_it(seed):
    bar = Box((0.81, 0.0, 0.42), (0.01, 3.0, 0.015))
    with rig_for("surfaces=painted", [bar], seed) as rig:
        odometry, found = VisualOdometry(rig.stereo.camera), {"stereo": 0, "travel": 0}
        for x in np.arange(0, 0.45, 0.04):
            qpos = STANDING + np.eye(len(STANDING))[0] * x
            stereo = rig.depth(qpos)
            for name, depth in (("stereo", stereo), ("travel", odometry.update(stereo)[0])):
                ahead, _, z = rig.points(depth.image, qpos)
                found[name] += np.sum((np.abs(ahead - 0.8) < 0.08) & (np.abs(z - 0.42) < 0.04))
    assert found["travel"] > 500 + 5 * found["stereo"]


@pytest.mark.parametrize(("period", "drift"), [(0.1, 0.03), (0.32, 0.06)])
def test_visual_odometry_follows_a_swaying_walk(period, drift):
    with rig_for() as rig:
        odometry, poses, errors = VisualOdometry(rig.stereo.camera), [], []
        for time in period * np.arange(8):
            qpos, _ = swaying(STANDING, np.arange(6), time)
            qpos[0] += 0.24 * time
            poses.append(rig.cameras.left_pose(qpos))
            _, motion = odometry.update(rig.depth(qpos))
            if time:
                moved = np.linalg.inv(poses[-2]) @ poses[-1]
                assert motion.rotation == pytest.approx(moved[:3, :3], abs=0.01)
                errors.append(motion.position - moved[:3, 3])
    assert np.linalg.norm(np.sum(errors, axis=0)) < drift * 0.24 * time
