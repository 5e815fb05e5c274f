import numpy as np
import pytest

from lbf_cli.main import main
from lbf_description.robot import JOINTS, load_robot
from lbf_motion.checks import Finding, check, summarise
from lbf_motion.interpolation import motion_through
from lbf_motion.open_loop import compare
from lbf_motion.statics import Statics
from lbf_sim.fleet import FastFleet, Member
from lbf_skills.catalogue import load_catalogue
from lbf_skills.poses import with_angles
from lbf_skills.skill import Skill

WALL = {
    "terrain": {"type": "wall", "height": 0.3},
    "entry": {"edge": "near", "distance": [0.1, 0.1]},
}


def findings(keyframe, **more):
    keyframes = [{"time": 0}, {"time": 1, **keyframe}, {"time": 2, "pose": "standing"}]
    skill = Skill(
        version=1, kind="manual", start="standing", end="standing", keyframes=keyframes, **more
    )
    return check(skill).findings


def test_a_sound_motion_has_no_findings():
    assert findings({"joints": {"shoulder_roll": 1.0}}) == []


@pytest.mark.parametrize(
    ("keyframe", "more", "text", "fault"),
    [
        ({"torso": {"x": 0}, "feet": {}, "left_hand": {"x": 1.5}}, {}, "m short", True),
        ({"joints": {"left_elbow_roll": 2.5}}, {}, "left_elbow_roll is 2.50, outside", True),
        ({"joints": {"hip_roll": -0.3}}, {}, "inside left_", True),
        ({"torso": {"x": 0.13}}, WALL, "inside the terrain", True),
        ({"torso": {"pitch_deg": 180}}, {}, "the head touches", True),
        ({"torso": {"x": 0.1, "pitch_deg": 20}, "feet": {}}, {}, "not in balance", False),
        ({"torso": {"x": 0.1, "pitch_deg": 20}, "feet": {}}, {}, "fell forward at 0.", False),
        ({"torso": {"x": 0.1, "pitch_deg": -20}, "feet": {"x": 0.2}}, {}, "fell backward", False),
        ({"torso": {"yaw_deg": 180, "pitch_deg": 25}}, {}, "held still, fell forward", False),
        ({"torso": {"z": 0.5}}, {}, "nothing bears its weight", False),
        ({"time": 0.06, "joints": {"shoulder_roll": 1.4}}, {}, "faster than any servo", False),
    ],
)
def test_a_failing_keyframe_is_named_with_the_reason(keyframe, more, text, fault):
    assert (1, fault) in [
        (f.keyframe, f.fault) for f in findings(keyframe, **more) if text in f.text
    ]


@pytest.mark.parametrize(
    ("shift", "yaw", "problem"),
    [
        ([0.2, 0, 0], 0, "the torso drifts 200 mm forward, from 0.20 s"),
        ([0.2, 0, 0], 90, "the torso drifts 200 mm to the right, from 0.20 s"),
        ([0, 0, -0.15], 0, "the torso drifts 150 mm down, from 0.20 s"),
    ],
)
def test_a_drift_gives_its_size_and_its_direction_as_the_robot_faces(shift, yaw, problem):
    half = np.radians(yaw) / 2
    drawn = np.tile(np.r_[0, 0, 0.3, np.cos(half), 0, 0, np.sin(half), np.zeros(30)], (30, 1))
    real = drawn.copy()
    real[10:, :3] += shift
    assert compare(*(motion_through(q, q[:, 7:]) for q in (real, drawn))).problem == problem


def test_a_finding_of_many_keyframes_is_said_once():
    keyframes = [{"time": i / 10} for i in range(200)]
    skill = Skill(version=1, kind="manual", start="standing", end="standing", keyframes=keyframes)
    many = [Finding(i, f"knee needs {300 - abs(i - 50)}%") for i in (*range(1, 100), 150)]
    assert summarise(skill, [*many, Finding(7, "the head touches", fault=True)]) == [
        "note   100 keyframes at 0.1-9.9, 15 s: knee needs 300% (most, at 5 s)",
        "FAULT  keyframe at 0.7 s: the head touches",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["get_down", "walk", "rotate", "climb_platform"])
def test_shipped_skills_have_no_faults(name):
    assert [f for f in check(load_catalogue()[name]).findings if f.fault] == []


def test_the_static_load_is_what_physics_settles_on():
    robot = load_robot()
    fleet, targets = (
        FastFleet([Member(robot)]),
        with_angles(robot.home, {"left_shoulder_roll": 1.5}),
    )
    fleet.reset(np.array([0]), np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, targets])
    for _ in range(150):
        fleet.step(targets)
    stance, joint = Statics([]).examine(fleet.qpos[0]), JOINTS.index("left_shoulder_roll")
    assert stance.balanced and len(stance.support) >= 4
    assert stance.load[joint] > 0.25
    assert stance.load[joint] == pytest.approx(abs(fleet.torques[0, joint]), abs=0.08)  # friction


def test_the_command_checks_a_good_file_beside_a_broken_draft(tmp_path, capsys):
    (tmp_path / "draft.yaml").write_text("kind: [")
    (good := tmp_path / "good.yaml").write_text(
        "{version: 1, kind: manual, start: standing, end: standing,"
        " keyframes: [{time: 0}, {time: 0.1}]}"
    )
    assert main(["motion", "check", str(good), "--out", str(tmp_path / "runs")]) == 0
    assert "draft.yaml" in capsys.readouterr().err
