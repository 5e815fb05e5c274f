import json

import pytest
from runs import lbf

# Each figure over its baseline, which the machine's speed changes little. The bounds are about half
# and twice the ratios in docs/results.md: a figure far better has probably stopped doing its work.
RATIOS = {
    "policy_round_trip": (0.8, 5.0),  # wall time, so it has more room
    "perception_rate": (0.17, 0.7),  # a rate; it includes its baseline's work
    "route_time": (2.0, 14.0),  # it includes a search, and judging the map costs more than that
    "driver_tick": (0.0, 3.0),  # the SDK spins while it waits, so a busy machine lowers it
    "editor_drag": (1.5, 8.0),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RATIOS)
def test_a_quick_figure_keeps_its_ratio_to_its_baseline(name, tmp_path):
    assert lbf("bench", name, "--json", tmp_path / "bench.json").returncode == 0
    figure = json.loads((tmp_path / "bench.json").read_text())[name]
    low, high = RATIOS[name]
    assert low < figure["value"] / figure["baseline"] < high


def test_route_time_refuses_a_course_with_no_goal():
    run = lbf("bench", "route_time", "--course", "paper1")
    assert run.returncode == 2 and "needs a course with a goal" in run.stderr


@pytest.mark.slow
@pytest.mark.thorough
def test_reading_to_command_keeps_its_ratio_to_an_echo(tmp_path):
    """By the medians, since on a busy machine both tails are the scheduler's."""
    run = lbf("bench", "reading_to_command", "--minutes", 0.1, "--json", tmp_path / "bench.json")
    assert run.returncode == 0, run.stderr
    figure = json.loads((tmp_path / "bench.json").read_text())["reading_to_command"]
    low, high = RATIOS["policy_round_trip"]
    assert low < figure["median"] / figure["baseline_median"] < high
    assert figure["median"] <= figure["value"] <= figure["worst"]
