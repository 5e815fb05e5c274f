import json
import shutil

import pytest

from lbf_cli.main import main
from lbf_eval.rates import Difference, Rate
from lbf_eval.skills import Case, SkillScore, compare
from lbf_skills.catalogue import SHIPPED


def test_each_policy_is_compared_with_the_first_of_its_skill():
    def score(name, *passed):
        return SkillScore(name, Case(name), 0, passed, Rate(0, 2), *[None] * 4)

    scores = [score("a", True, False), score("b", True, True), score("a", False, False)]
    differences = [c.difference for c in compare([*scores, score("a", True, True)])]
    assert differences == [Difference(1, 0, 2), Difference(0, 1, 2)]


@pytest.mark.slow
def test_two_files_of_one_policy_meet_the_same_trials(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("a.onnx", "b.onnx"):
        shutil.copy(SHIPPED / "get_down.onnx", name)
    flags = "--policy a.onnx --policy b.onnx --trials 3 --json scores.json"
    assert main(["eval", "skills", *flags.split()]) == 0
    document = json.loads((tmp_path / "scores.json").read_text())
    (first, second), (comparison,) = document["skills"], document["comparisons"]
    assert (first.pop("policy"), second.pop("policy")) == ("a.onnx", "b.onnx")
    assert first == second and first["peak_force"] > 30  # a median, which other trials would move
    assert (comparison["only_first"], comparison["only_second"], comparison["trials"]) == (0, 0, 3)
    assert "b.onnx against a.onnx" in capsys.readouterr().out


def test_a_policy_of_another_skill_than_the_one_named_is_refused(capsys):
    assert main(["eval", "skills", "walk", "--policy", str(SHIPPED / "crawl.onnx")]) == 2
    assert "no --policy is for walk; they are for crawl" in capsys.readouterr().err
