import json

import pytest
from runs import lbf


@pytest.mark.slow
def test_the_quick_figures_come_with_their_baselines(tmp_path):
    names = ["policy_round_trip", "perception_rate", "driver_tick", "editor_drag"]
    assert lbf("bench", *names, "--json", tmp_path / "bench.json").returncode == 0
    figures = json.loads((tmp_path / "bench.json").read_text())
    assert list(figures) == names
    assert all(0 < f[key] < 1e4 for f in figures.values() for key in ("value", "baseline"))
