import json
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest

from lbf_cli.eval_courses import show
from lbf_cli.main import main, parse
from lbf_common.errors import InputError
from lbf_eval.course_runs import Run, Trouble
from lbf_eval.courses import CourseScore, Route, score_courses, together
from lbf_eval.drift import Drift
from lbf_eval.rates import Rate


def run_of(seed, seconds=None, events=(), ending="the time limit of 70 s ran out", **settings):
    kinds = [kind for kind, _ in events]
    report = {
        "finished": bool(seconds),
        "falls": kinds.count("fall"),
        "bumps": kinds.count("bump"),
        "sim_seconds": 2 * (seconds or 35),
        "ending": ending,
        "obstacles": [{"type": "chair", "cleared": bool(seconds), "seconds": seconds}],
        "skills": [{"name": "walk"}, {"name": "crawl"}],
        "events": [
            {"time": 3.0 + i, "kind": kind, "place": [1, -2, 0], "cause": cause}
            for i, (kind, cause) in enumerate(events)
        ],
        "path": [[0, 0, 0, 0.3], [70, 0.5, 0.25, 0.3]],
    }
    return Run({"course": "chair", **settings, "seed": seed}, False, report)


def test_a_failed_run_counts_as_infinitely_long():
    runs = [run_of(1, 10, [("bump", "")]), run_of(2, 14, [("fall", "")]), run_of(3)]
    score = CourseScore("chair", runs).as_json()
    counts = {key: value for key, value in score.items() if key in score["intervals"]}
    assert counts == {
        "finished": 2,
        "finished_without_falls": 1,
        "finished_without_bumps": 1,
        "finished_without_either": 0,
        "with_falls": 1,
        "with_bumps": 1,
    }
    assert score["median_seconds"] == 28
    assert CourseScore("chair", runs).obstacles == [("chair", Rate(2, 3), 14)]
    assert CourseScore("chair", runs[1:]).median_seconds is None


def test_failures_are_grouped_by_cause_and_each_command_repeats_its_run(capsys):
    odd = {"course": "my room's.yaml", "goal": "-1,2", "push_time": 3.5}
    runs = [
        *(run_of(seed, 10, [("bump", "9 N against a box")]) for seed in range(3)),
        run_of(3, ending="the planner halted: [b]an edge at -0.31 m\x1b"),
        run_of(4, ending="the planner halted: [b]an edge at 0.5 m\x1b", **odd),
        run_of(5, None, [("bump", ""), ("fall", "it toppled"), ("fall", "again")]),
        run_of(6, 10),
    ]
    show([CourseScore("chair", runs)])
    _, halted, fell, bumped = (text.splitlines() for text in capsys.readouterr().out.split("\n\n"))
    assert halted[0] == "2 of 7: the planner halted: [b]an edge at N m ; the last skill was crawl"
    assert fell == [
        "1 of 7: fell: it toppled",
        "  4.0 s, at 1.00,-2.00: ./lbf sim --course=chair --seed=5",
    ]
    assert len(bumped) == 4
    where, _, command = halted[2].partition(": ./lbf ")
    assert where == "  70.0 s, at 0.50,0.25"
    assert (odd | {"seed": 4}).items() <= vars(parse(shlex.split(command))).items()


@pytest.fixture
def not_run(monkeypatch, tmp_path):
    """The cases are made, and each ends at once."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "lbf_eval.courses.run_courses", lambda _, cases, *__: [run_of(**case) for case in cases]
    )


def test_a_folder_stands_for_its_files_and_corridor_for_every_kind(not_run, tmp_path):
    for name in ("b.yaml", "a.YML", "._a.yaml", "README.md"):
        for folder in ("barn", "wall"):
            (tmp_path / folder).mkdir(exist_ok=True)
            (tmp_path / folder / name).touch()
    scores = score_courses(["barn", "wall", "corridor", "corridor:rug"], trials=5)
    assert [s.name for s in scores[:4]] == ["barn/a.YML", "barn/b.yaml", "wall", "corridor:rug"]
    assert together(scores[3:]).succeeded == Rate(0, 60)
    with pytest.raises(InputError, match="holds no course"):
        score_courses([tmp_path])


def test_starts_and_goals_pair_up(not_run, capsys):
    assert main(["eval", "courses", "--start=-1,0,90", "--goal=1,1", "--goal=-2,2"]) == 0
    printed = capsys.readouterr().out
    assert "paper1 from -1,0,90 to 1,1 " in printed and "paper1 from -1,0,90 to -2,2 " in printed
    assert main(["eval", "courses", *["--start=0,0,0"] * 2, *["--goal=1,1"] * 3]) == 2
    assert "in pairs" in capsys.readouterr().err
    [score] = score_courses(["wall"], trials=1, routes=[Route(goal="1,1")])
    assert score.runs[0].settings == {"course": "wall", "goal": "1,1", "seed": 1000}


def test_sway_does_not_lengthen_the_path():
    x = np.linspace(0, 4, 1001)
    true = np.column_stack([x, 0.02 * np.sin(x * np.pi / 0.05)])
    error = np.outer(np.interp(x, [0, 2, 4], [0, 0.2, 0.08]), [0.6, 0.8])
    assert Drift.between(true + error, true).shares == pytest.approx((0.02, 0.05), rel=0.02)
    assert Drift.between(true[:50], true[:50]).shares is None


@pytest.mark.slow
def test_a_run_from_a_turned_start_is_scored_with_its_odometry(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "open.yaml").write_text(
        "start: {at: [5, 5], yaw_deg: 120}\ngoal: {at: [4.5, 5.87]}\nobstacles: []"
    )
    flags = "--course open.yaml --trials 1 --cameras truth --time-limit 20 --json scores.json"
    assert main(["eval", "courses", *flags.split()]) == 0
    (score,) = json.loads((tmp_path / "scores.json").read_text())["courses"]
    (run,) = score["runs"]
    assert (score["finished_without_either"], run["seed"]) == (1, 1000)
    assert 0.7 < run["odometry"]["path"] < 1.5
    assert 0 < run["odometry"]["end"] <= run["odometry"]["worst"] < 0.15
    assert "1 (20-100%)" in capsys.readouterr().out
    assert not list(tmp_path.glob("runs/logs/*"))


@pytest.mark.slow
def test_a_failed_trial_can_be_replayed_while_its_log_lasts(tmp_path, monkeypatch, capsys):
    def last_command():
        assert main(shlex.split("eval courses --trials 1 --cameras off --time-limit 0.5")) == 0
        return shlex.split(capsys.readouterr().out.splitlines()[-1].partition("./lbf ")[2])

    monkeypatch.chdir(tmp_path)
    verb, log = last_command()
    assert main([verb, log, "--summary"]) == 0
    assert "time limit" in capsys.readouterr().out
    shutil.rmtree(log)
    assert last_command()[:2] == ["sim", "--course=paper1"]


def test_a_run_that_got_stuck_is_told_from_one_that_was_slow():
    slow, stuck = run_of(1), replace(run_of(2), stalled=Trouble("stuck", 12.0, (1.0, 2.0)))
    assert len(CourseScore("chair", [slow, stuck]).troubles) == 2
    assert stuck.trouble == (f"stuck, and {slow.trouble.cause}", 12.0, (1.0, 2.0))


def test_time_is_compared_with_the_best_route_where_there_is_one(capsys):
    timed = [(run_of(1, 10), 20), (run_of(2, 15), 20), (run_of(3), 20), (run_of(4), None)]
    show([CourseScore("room", [replace(run, best_seconds=best) for run, best in timed])])
    printed = capsys.readouterr().out
    assert "took 1.5 times as long" in printed and "for 3 of 4 runs" in printed
