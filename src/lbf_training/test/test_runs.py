"""A run's folder: what it keeps, and what it refuses."""

import json
import subprocess
import sys

import numpy as np
import psutil
import pytest

from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_common.files import lock_folder
from lbf_skills.catalogue import load_catalogue
from lbf_training import run
from lbf_training.defaults import task_config
from lbf_training.terms import reward_term

NOD = """
version: 1
kind: manual
start: standing
end: standing
training: {steps: 1000, rewards: {%s}}
keyframes: [{time: 0, pose: standing}, {time: 0.2, joints: {neck_pitch: 0.1}}]
"""
SMALL = {"ppo.num_envs": 4, "ppo.horizon": 4, "validation.trials": 2}


class EnoughError(Exception):
    pass


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A folder with one short skill, and none to hand over to it."""
    for name in load_catalogue():
        (tmp_path / f"{name}.disabled").touch()
    (tmp_path / "nod.yaml").write_text(NOD % "")
    monkeypatch.setattr(run, "SAVE_EVERY", 1)
    return tmp_path


def one_batch(mine, **overrides):
    """The stages that were gone through, and the share of the run that is then done."""
    stages, catalogue = {}, load_catalogue(mine)

    def report(stage, done, remark):
        stages[stage] = done
        if stage == "learning":
            raise EnoughError

    config = task_config(catalogue, "nod", SMALL | overrides)
    with pytest.raises(EnoughError):
        run.train_skill(catalogue, "nod", mine / "runs/nod", config, 0, report)
    return stages


def test_a_changed_weight_keeps_the_repair_and_never_joins_the_old_run(mine):
    assert one_batch(mine) == {"repairing": 1.0, "learning": 0.016}
    assert one_batch(mine, steps=2000) == {"learning": 0.016}  # the second batch of twice as many
    (mine / "nod.yaml").write_text(NOD % "impact: 4")
    with pytest.raises(InputError, match=r"impact\.weight 1\.0, not 4\.0.*delete its checkpoint"):
        one_batch(mine)
    (mine / "runs/nod/checkpoint.pt").unlink()
    assert one_batch(mine) == {"learning": 0.016}
    saved = json.loads((mine / "runs/nod/task.json").read_text())
    assert saved["rewards"]["impact"]["weight"] == 4
    assert saved["ppo"]["num_envs"] == 4
    with pytest.raises(InputError, match=r"slip\.weight unset, not 1\.0"):
        one_batch(mine, rewards={"slip": 1})


def test_a_run_of_the_first_release_goes_on(mine):
    """It kept `training` in skill.json, and wrote no task.json."""
    one_batch(mine)
    (mine / "runs/nod/task.json").unlink()
    skill = json.loads((path := mine / "runs/nod/skill.json").read_text())
    skill["training"] = {"residual": ["waist", "leg", "arm"], "rewards": {}, "randomise": True}
    path.write_text(json.dumps(skill))
    assert one_batch(mine) == {"learning": 0.032}


def test_a_truncated_checkpoint_is_named_and_left_alone(mine):
    one_batch(mine)
    whole = (path := mine / "runs/nod/checkpoint.pt").read_bytes()
    for length in (0, 3, 100, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"checkpoint\.pt: damaged.*delete it"):
            one_batch(mine)
        assert path.read_bytes() == whole[:length]
    path.unlink()
    assert one_batch(mine) == {"learning": 0.016}


def test_the_runs_other_files_are_named_when_cut_short(mine):
    one_batch(mine)
    for name in ("motion.npz", "skill.json", "task.json"):
        whole = (path := mine / "runs/nod" / name).read_bytes()
        for length in (0, 3, len(whole) // 2):
            path.write_bytes(whole[:length])
            with pytest.raises(InputError, match=f"{name}.* damaged"):
                one_batch(mine)
        path.write_bytes(whole)


def test_a_reward_that_is_not_finite_stops_the_run(mine, monkeypatch):
    monkeypatch.setitem(reward_term, "broken", lambda env: np.full(env.size, np.nan))
    with pytest.raises(InputError, match="'broken' gave a value that is not finite"):
        one_batch(mine, rewards={"broken": 1})


def test_a_second_run_on_one_output_is_refused(mine, capsys):
    with lock_folder(mine / "runs/nod"), pytest.raises(InputError, match="another lbf command"):
        one_batch(mine)
    assert not list((mine / "runs/nod").iterdir())
    with lock_folder(mine / "runs/classifier"):
        assert main(["train", "classifier", "--out", str(mine / "runs")]) == 2
    assert "another lbf command" in capsys.readouterr().err


@pytest.mark.slow
def test_a_piped_run_reports_and_when_it_is_killed_its_worker_saves_and_ends(mine):
    script = "import lbf_cli.main as m, lbf_common.progress as p; p.LINE_PERIOD = 0.1; m.main()"
    settings = [f"--set={key}={value}" for key, value in SMALL.items()]
    command = [sys.executable, "-c", script, "train", "nod", "--skills=.", "--steps=900000"]
    with subprocess.Popen([*command, *settings], cwd=mine, stderr=subprocess.PIPE) as train:
        try:
            assert any(line.startswith(b"nod: 0% reward") for line in train.stderr)
            workers = psutil.Process(train.pid).children()
            with pytest.raises(InputError, match="another lbf command"):
                one_batch(mine)
        finally:
            train.kill()
        train.communicate(timeout=120)  # the pipe closes only once every worker has ended
    assert workers
    assert one_batch(mine, steps=1000)["learning"] > 0.016


def test_an_unknown_reward_is_named_before_any_repair(mine, capsys):
    (mine / "nod.yaml").write_text(NOD % "impcat: 4")
    assert main(["train", "nod", "--skills", str(mine), "--out", str(mine / "runs")]) == 2
    problem = "nod.yaml: training: rewards: unknown reward term 'impcat' (did you mean 'impact'?)"
    assert problem in capsys.readouterr().err
    assert not (mine / "runs").exists()
