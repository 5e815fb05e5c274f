from pathlib import Path

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, TICK, load_robot
from lbf_sim.fleet import FastFleet, FineFleet, Member
from lbf_sim.physics import Variation
from lbf_sim.plant import Plant
from lbf_sim.sensors import ImuNoise, Spectrum
from lbf_sim.terrain import Box

REFERENCE = Path(__file__).resolve().parents[4] / "shared" / "reference"
ROBOT = load_robot()
STANDING = np.r_[0, 0, ROBOT.standing_height, 1, 0, 0, 0, ROBOT.home]


def plant(model=None, variant="2xc", boxes=(), seed=0):
    if model and not (REFERENCE / model).exists():
        pytest.skip("ToddlerBot's own model is not beside this checkout")
    path = REFERENCE / model if model else None
    return Plant(load_robot(variant), boxes, np.random.default_rng(seed), path)


@pytest.mark.parametrize(
    ("model", "variant"),
    [(None, "2xc"), (None, "2xm"), ("toddlerbot_2xc.xml", "2xc"), ("toddlerbot_2xm.xml", "2xm")],
)
def test_stands_and_follows_joint_targets(model, variant):
    robot, targets = plant(model, variant), ROBOT.home.copy()
    for name in ("neck_yaw", "waist_yaw", "right_elbow_yaw", "left_wrist_roll"):
        targets[JOINTS.index(name)] += 0.3
    robot.place(1.0, 2.0, 0.5)
    for _ in range(60):
        robot.step(targets)
    sensed = robot.sense()
    assert robot.qpos[:3] == pytest.approx([1.0, 2.0, 0.31], abs=0.02)
    assert sensed.joints[0] == pytest.approx(targets, abs=0.06)
    assert sensed.gravity[0] == pytest.approx([0, 0, -1], abs=0.1)
    assert robot.acceleration == pytest.approx([0, 0, 9.81], abs=1.0)


@pytest.mark.parametrize("model", [None, "toddlerbot_2xc.xml"])
def test_without_torque_it_collapses_and_no_link_goes_through_the_floor(model):
    robot = plant(model)
    for _ in range(150):
        robot.step(None)
    assert 0.015 < robot.qpos[2] < 0.2


def test_a_blow_to_the_head_is_felt():
    robot, peak = plant(boxes=[Box((0.1, 0, 0.5), (0.02, 0.2, 0.02))]), 0.0
    for _ in range(50):
        robot.step(ROBOT.home, np.array([8.0, 0, 0]))
        peak = max(peak, robot.head_force)
    assert peak > 5


def test_one_seed_gives_one_robot():
    readings = [plant(seed=seed).sense().joints for seed in (1, 1, 2)]
    assert (readings[0] == readings[1]).all()
    assert (readings[0] != readings[2]).any()


def test_a_robot_model_that_does_not_fit_is_refused(tmp_path):
    for text, cause in (("<mujoco", "not a usable MJCF"), ("<mujoco/>", "has no neck_yaw_drive")):
        (tmp_path / "robot.xml").write_text(text)
        with pytest.raises(InputError, match=cause):
            Plant(ROBOT, [], np.random.default_rng(0), tmp_path / "robot.xml")
    with pytest.raises(InputError, match="is not a 2xc"):
        plant("toddlerbot_2xm.xml", "2xc")


@pytest.mark.parametrize("kind", [FastFleet, FineFleet])
def test_backlash_leaves_a_joint_short_of_its_target(kind):
    fleet = kind([Member(ROBOT, (), Variation(backlash=np.full(30, b))) for b in (0.0, 0.1)])
    fleet.reset(np.arange(2), STANDING)
    for _ in range(20):
        fleet.step(ROBOT.home + 0.2 * (np.array(JOINTS) == "neck_yaw"))
    assert fleet.joints[:, 0] == pytest.approx([0.2, 0.165], abs=0.016)  # it may coast


def test_imu_noise_has_each_of_its_four_parts():
    def series(coloured=0.0, white=0.0, walk=0.0, amplitude=(1.0, 1.0)):
        noise = ImuNoise(
            Spectrum(coloured, 1.0, white, walk, amplitude), 500, np.random.default_rng(0)
        )
        noise.reset(np.arange(500))
        return np.array([noise.sample() for _ in range(100)])

    def memory(values):
        return (values[1:] * values[:-1]).mean() / values.var()

    assert series(coloured=0.1).std() == pytest.approx(0.1, rel=0.05)
    assert memory(series(coloured=0.1)) == pytest.approx(np.exp(-2 * np.pi * TICK), abs=0.02)
    assert memory(series(white=0.1)) == pytest.approx(0, abs=0.02)
    assert series(walk=0.01)[-1].std() == pytest.approx(0.01 * np.sqrt(100), rel=0.06)
    spreads = series(white=0.1, amplitude=(0.5, 2.0)).std(axis=(0, 2))
    assert np.percentile(spreads, [5, 95]) == pytest.approx([0.0575, 0.1925], rel=0.12)
