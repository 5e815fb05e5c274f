import json

import pytest
from runs import lbf

# Each figure over its baseline, which the machine's speed changes little. The bounds are about half
# and twice the ratios in docs/results.md: a figure far better has probably stopped doing its work.
RATIOS = {
    "policy_round_trip": (0.8, 5.0),  # wall time, so it has more room
    "perception_rate": (0.25, 0.95),  # a rate; it includes its baseline's work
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
