import os
import pickle
from pathlib import Path

import joblib
import lz4.frame
import numpy as np
import pytest

from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_common.files import read_yaml
from lbf_motion.importing import read_clip
from lbf_motion.interpolation import interpolate
from lbf_skills.poses import load_poses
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
