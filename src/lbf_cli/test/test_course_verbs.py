import os
import subprocess
import sys

import pytest

from lbf_cli.main import main


@pytest.mark.parametrize("verb", ["sim", "eval courses"])
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--course tall.yaml", "tall.yaml: obstacles[0].height: 40 is outside"),
        ("--course wall,chiar", "did you mean 'chair'"),
        ("--depth-rate 0", "--depth-rate: '0' is not a number from 1 to 30"),
        ("--conditions dealy=2", "did you mean 'delay'"),
        ("--goal=-1", "goal: write X,Y, such as"),
        ("--start 0,0,nan", "start: yaw_deg"),
        ("--push nan", "--push: 'nan' is not a number"),
        ("--seed 1.5", "not a whole number"),
        ("--json .", "not a plain file"),
        ("--json my/get_down.yaml", "inputs; choose another"),
    ],
)
def test_bad_input_exits_2_with_one_line(verb, flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tall.yaml").write_text("obstacles: [{type: chair, height: 40}]")
    assert main(f"{verb} {flags}".split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_only_the_cameras_need_opengl():
    script = (
        "from lbf_sim.world import Settings, World\n"
        "World(Settings(cameras='off')).step(); print('stepped'); World(Settings())"
    )
    environment = {**os.environ, "MUJOCO_GL": "disable"}
    ran = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert ran.stdout == b"stepped\n"
    assert b"InputError: the simulated cameras need OpenGL" in ran.stderr
