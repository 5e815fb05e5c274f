import json

import pytest

from lbf_cli.main import main


@pytest.mark.slow
def test_success_falls_off_past_the_trained_heights(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["--trials", "2", "--json", "scores.json", "--plot", "plot.png"]
    assert main(["eval", "heights", "climb_platform", *flags]) == 0
    (score,) = json.loads((tmp_path / "scores.json").read_text())["skills"]
    assert score["heights"][0] < score["trained"][0] and score["heights"][-1] > score["trained"][1]
    assert score["successes"][3] == 2 and score["successes"][-1] == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_skill_with_no_obstacle_is_refused(capsys):
    assert main(["eval", "heights", "walk"]) == 2
    assert "no `terrain`" in capsys.readouterr().err
