"""What a user sees of `lbf`: help, exit codes and Ctrl-C."""

import json
import signal
import subprocess
import sys

import pytest
from runs import LBF, ROOT, lbf, running

from lbf_cli.main import VERBS, main


@pytest.mark.parametrize("verb", ["eval", *VERBS])
def test_every_verb_has_help(verb, capsys):
    with pytest.raises(SystemExit) as stop:
        main([*verb.split(), "--help"])
    assert stop.value.code == 0
    assert capsys.readouterr().out.startswith(f"usage: lbf {verb}")


def test_the_list_of_verbs_needs_no_library(tmp_path):
    (tmp_path / "argparse.py").write_text("raise SystemExit('imported from the working folder')")
    ran = subprocess.run([sys.executable, ROOT / "lbf"], cwd=tmp_path, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert b"sim" in ran.stdout
    bare = subprocess.run([sys.executable, "-S", *LBF[1:], "--help"], capture_output=True)
    assert (bare.returncode, bare.stdout) == (0, ran.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("smi", "invalid choice: 'smi'"),
        ("eval", "SUBJECT"),
        ("sim --cuorse chair", "unrecognized arguments: --cuorse"),
        ("sim --course misspelt.yaml", "did you mean 'height'"),
        ("sim --course absent.yaml", "absent.yaml"),
    ],
)
def test_bad_input_exits_2_with_one_line(arguments, cause, tmp_path):
    (tmp_path / "misspelt.yaml").write_text("obstacles: [{type: chair, hieght: 0.4}]")
    ran = lbf(*arguments.split(), cwd=tmp_path)
    (line,) = ran.stderr.splitlines()
    assert (ran.returncode, ran.stdout) == (2, "")
    assert cause in line


@pytest.mark.slow
def test_ray_is_rays_own_command():
    ran = lbf("ray", "start", "--help")
    assert ran.returncode == 0 and "lbf ray start" in ran.stdout and "--head" in ran.stdout


@pytest.mark.slow
def test_an_unfinished_run_exits_1():
    ran = lbf("sim", "--time-limit", 0.5)
    assert (ran.returncode, ran.stderr) == (1, "")
    assert "time limit" in ran.stdout


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_its_report(stop, tmp_path):
    report, pipe = tmp_path / "report.json", subprocess.PIPE
    with running([*LBF, "sim", "--realtime", "--json", report], stdout=pipe, stderr=pipe) as run:
        assert "walk" in run.stdout.readline()
        run.send_signal(stop)
        assert run.communicate(timeout=30)[1] == "lbf: interrupted\n"
    assert run.returncode == 130
    assert json.loads(report.read_text())["ending"] == "interrupted"
