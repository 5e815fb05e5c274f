import os
import pickle
from pathlib import Path

import joblib
import lz4.frame
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_common.files import read_yaml
from lbf_description.robot import load_robot
from lbf_motion.importing import MOTORS, read_clip
from lbf_motion.interpolation import interpolate
from lbf_skills.catalogue import load_catalogue
from lbf_skills.poses import attitude_of, load_poses, with_angles
from lbf_skills.skill import Skill

SAMPLES = Path(__file__).resolve().parents[4] / "shared" / "reference" / "motions"


def assert_imports(clip, out):
    assert main(["motion", "import", str(clip), "--out", str(out)]) == 0
    skill, qpos = read_yaml(out, Skill), read_clip(clip)
    played = interpolate(skill).qpos
    assert played[:, 7:] == pytest.approx(qpos[:, 7:], abs=0.021)
    assert played[:, :3] == pytest.approx(qpos[:, :3], abs=0.003)
    assert np.abs((played[:, 3:7] * qpos[:, 3:7]).sum(axis=1)).min() > 0.999
    return skill, qpos


def test_a_clip_becomes_few_keyframes_and_no_file_is_overwritten(tmp_path):
    qpos = np.tile(np.r_[1.0, 2.0, 0.31, 1.0, np.zeros(47)], (101, 1))
    qpos[:, 21] = -np.interp(np.arange(101), [0, 40, 100], [0, 1, 0])  # the left knee's motor
    joblib.dump(
        {"qpos": qpos.astype(np.float32)}, clip := tmp_path / "kick_2xc.lz4", compress="lz4"
    )
    skill, _ = assert_imports(clip, out := tmp_path / "kick.yaml")
    assert [k.time for k in skill.keyframes] == [0, 0.8, 2]
    assert skill.keyframes[1].joints == {"left_knee": 1.0}
    assert main(["motion", "import", str(clip), "--out", str(out)]) == 2


def imported(folder, name, attitudes, heights, last_joints):
    """The skill from a clip that goes evenly from the home pose to `last_joints`."""
    robot, qpos = load_robot(), np.zeros((len(attitudes), 51))
    qpos[:, 2], qpos[:, 3:7] = (
        np.linspace(*heights, len(qpos)),
        attitudes.as_quat(scalar_first=True),
    )
    joints = np.linspace(robot.home, with_angles(robot.home, last_joints), len(qpos))
    qpos[:, MOTORS] = joints @ np.linalg.inv(robot.joint_from_motor).T
    joblib.dump({"qpos": qpos}, clip := folder / f"{name}_2xc.lz4", compress="lz4")
    assert_imports(clip, folder / f"{name}.yaml")
    return load_catalogue(folder)[name]


def test_an_unknown_end_becomes_a_pose_and_an_upright_torso_is_written_so(tmp_path):
    swaying = Rotation.from_euler("xy", np.linspace((0.1, -0.1), (1.5, -6), 30), degrees=True)
    kneeling = {"left_knee": 2.0, "right_knee": 2.0}
    skill = imported(tmp_path, "kneel", swaying, (0.31, 0.19), kneeling)
    assert (skill.kind, skill.start, skill.end) == ("manual", "standing", "kneel_end")
    assert skill.poses["kneel_end"].joints["left_knee"] == 2.0
    angles = [(k.torso.yaw_deg, k.torso.pitch_deg, k.torso.roll_deg) for k in skill.keyframes]
    assert np.array(angles)[[0, -1]].ravel() == pytest.approx([0, -0.1, 0, 0, -6, 0], abs=0.2)
    assert imported(tmp_path, "again", swaying, (0.31, 0.19), kneeling).end == "kneel_end"
    assert load_catalogue(tmp_path).starting_in("standing", "transition") == "get_down"


@pytest.mark.parametrize(("height", "kind"), [(0.03, "recovery"), (0.3, "manual")])
def test_a_roll_from_lying_is_a_recovery(tmp_path, height, kind):
    rolling = Rotation.concatenate([attitude_of(0, -90, roll) for roll in range(0, 181, 6)])
    skill = imported(tmp_path, "roll", rolling, (height, height), {})
    assert (skill.kind, skill.start, skill.end) == (kind, "supine", "prone")


@pytest.mark.skipif(not SAMPLES.exists(), reason="ToddlerBot's own motions are not here")
@pytest.mark.parametrize("name", ["climb_wall", "crawl_down_stairs", "crawl_only", "get_up_prone"])
def test_toddlerbots_own_motions_import(tmp_path, name):
    _, qpos = assert_imports(SAMPLES / f"{name}_2xc.lz4", tmp_path / "skill.yaml")
    if name == "climb_wall":
        assert qpos[0, 9:] == pytest.approx(load_poses().joints("standing")[2:], abs=1e-3)


class Trap:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("wrap", [lambda trap: trap, lambda trap: np.array([trap], dtype=object)])
def test_a_file_cannot_run_code(tmp_path, wrap):
    joblib.dump(
        {"qpos": wrap(Trap(tmp_path / "ran"))}, clip := tmp_path / "a_2xc.lz4", compress="lz4"
    )
    with pytest.raises(InputError, match="asks to run"):
        read_clip(clip)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("walk_g1.lz4", b"", "for 'g1'"),
        ("walk_2xc.lz4", b"text", "not a ToddlerBot motion"),
        (
            "walk_2xc.lz4",
            lz4.frame.compress(pickle.dumps({"qpos": [[0.0] * 36] * 9})),
            "expected 51",
        ),
    ],
    ids=["robot", "format", "width"],
)
def test_other_files_are_refused(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        read_clip(tmp_path / name)
