import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_description.robot import EFFECTORS, JOINTS, TICK, load_robot, mirror_joints
from lbf_motion.ik import Solver
from lbf_motion.interpolation import interpolate
from lbf_motion.repair import repair
from lbf_motion.staging import stage
from lbf_sim.fleet import FastFleet, Member
from lbf_sim.terrain import Ground
from lbf_skills.catalogue import load_catalogue
from lbf_skills.motion import Motion
from lbf_skills.skill import Skill

SHOULDER = 7 + JOINTS.index("left_shoulder_pitch")


def standing(*keyframes, **more):
    first = {"time": 0, "pose": "standing"}
    poses = {"start": "standing", "end": "standing"}
    return Skill(version=1, kind="transition", keyframes=[first, *keyframes], **poses, **more)


@pytest.mark.parametrize(("interpolation", "quarter"), [("linear", 0.25), ("smooth", 0.15625)])
def test_joint_keyframes_arrive_on_time(interpolation, quarter):
    skill = standing({"time": 0.8, "joints": {"shoulder_pitch": -1}}, interpolation=interpolation)
    angles = interpolate(skill).qpos[:, SHOULDER]
    assert len(angles) == 41
    assert angles[-1] == pytest.approx(-1)
    assert (angles[10] - angles[0]) / (-1 - angles[0]) == pytest.approx(quarter)


@pytest.mark.parametrize("seed", range(3))
def test_a_placed_limb_goes_straight_there_while_held_ones_stay(seed):
    target = np.random.default_rng(seed).uniform([0.05, 0.08, 0.22], [0.12, 0.15, 0.35])
    hand = {**dict(zip("xyz", target.tolist(), strict=True)), "loose": True}
    motion = interpolate(
        standing({"time": 0.6, "torso": {"z": 0.28}, "feet": {}, "left_hand": hand})
    )
    path = motion.soles[:, EFFECTORS.index("left_hand")]
    assert path[-1] == pytest.approx(target, abs=1e-3)
    assert path[15] == pytest.approx((path[0] + target) / 2, abs=1e-3)
    assert np.ptp(motion.soles[:, :2], axis=0).max() < 1e-3
    assert motion.qpos[-1, 2] == pytest.approx(0.28, abs=5e-3)


def test_a_limb_that_cannot_reach_is_an_error():
    skill = standing({"time": 1, "torso": {"x": 0}, "feet": {}, "left_hand": {"x": 1.5}})
    with pytest.raises(InputError, match=r"keyframe at 1 s: .* short"):
        interpolate(skill)


@pytest.mark.parametrize("name", ["walk", "crawl"])
def test_a_gaits_second_half_mirrors_its_first(name):
    motion = interpolate(load_catalogue()[name])
    half = len(motion) // 2
    assert motion.commands[half:] == pytest.approx(mirror_joints(motion.commands[:half]), abs=0.02)


@pytest.mark.parametrize("name", ["walk", "crawl"])
def test_stride_moves_a_planted_foot_back_at_the_commanded_speed(name):
    motion, solver, speed = interpolate(load_catalogue()[name]), Solver(), 0.1
    planted = np.flatnonzero(motion.soles[:, 0, 2] < 1e-3)
    tick = planted[len(planted) // 2]
    feet = []
    for t in (tick, tick + 1):
        qpos = motion.qpos[t] + np.r_[np.zeros(7), speed * motion.stride[t - 1, 0]]
        feet.append(solver.limbs(qpos)["left_foot"].translation())
    assert (feet[1] - feet[0]) / TICK == pytest.approx([-speed, 0, 0], abs=0.01)


@pytest.mark.slow
def test_repair_keeps_up_a_robot_that_the_keyframes_would_topple(tmp_path):
    bow = {"time": 0.4, "torso": {"x": 0.075, "z": 0.29, "pitch_deg": 20}, "feet": {}}
    motion = interpolate(standing(bow, {"time": 1.1, "feet": {}}))

    def replay(commands):
        fleet = FastFleet([Member(load_robot())])
        fleet.reset(np.array([0]), motion.qpos[0])
        for command in [motion.qpos[0, 7:], *commands[:-2]]:
            fleet.step(command)
        return fleet.qpos[0]

    repaired = repair(motion, [])
    assert replay(motion.commands)[2] < 0.2
    assert replay(repaired.commands)[2] > 0.27
    assert replay(repaired.commands) == pytest.approx(repaired.qpos[-1], abs=0.01)

    repaired.save(tmp_path / "motion.npz")
    assert (Motion.load(tmp_path / "motion.npz").commands == repaired.commands).all()


def test_the_obstacle_varies_within_the_entry_window():
    skill, rng = load_catalogue()["get_down"], np.random.default_rng(0)
    seats = [stage(skill, rng)[0] for _ in range(50)]
    near = np.array([seat.centre[0] - seat.half_size[0] for seat in seats])
    clearance = np.array([seat.centre[2] - seat.half_size[2] for seat in seats])
    for values, (low, high) in ((near, skill.entry.distance), (clearance, skill.entry.height)):
        assert low - 0.002 <= values.min() < low + 0.03
        assert high - 0.03 < values.max() <= high


def test_a_motion_on_a_platform_begins_at_height_zero_with_its_back_to_the_edge():
    skill = load_catalogue()["descend_platform"]
    boxes, edge = stage(skill), -np.mean(skill.entry.distance)
    points = np.array([[[edge + 0.001, 0.0], [edge - 0.001, 0.0]]])
    assert Ground([boxes]).below(points, np.ones(1))[0] == pytest.approx([0, -skill.terrain.height])


def test_a_turn_goes_half_way_round_its_pivot():
    skill = load_catalogue()["rotate"]
    motion = interpolate(skill)
    shift = 2 * (skill.turn.pivot - motion.qpos[0, 0])
    assert motion.qpos[-1, :2] - motion.qpos[0, :2] == pytest.approx([shift, 0], abs=0.003)
    assert motion.soles[-1, 0, 1] == pytest.approx(-motion.soles[0, 0, 1], abs=0.003)
