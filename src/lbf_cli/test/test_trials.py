import importlib
import os
import sys

import pytest

from lbf_cli.fingerprint import fingerprint
from lbf_cli.trials import run_trials

TRIAL = """
import os
def square(job):
    if job["n"] == -9:
        os.kill(os.getpid(), 9)
    if job["n"] < 0:
        raise KeyboardInterrupt
    return [job["n"] ** 2, os.getpid()]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a trial that lives in a package named like ours."""
    (tmp_path / "lbf_example").mkdir()
    (tmp_path / "lbf_example" / "__init__.py").write_text(TRIAL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("lbf_cli.fingerprint._packages", lambda: ["lbf_example"])
    trial = importlib.import_module("lbf_example").square
    yield lambda *numbers: run_trials(
        "squares", trial, [{"n": n} for n in numbers], store=tmp_path / "store"
    )
    del sys.modules["lbf_example"]


def test_results_come_in_order_from_other_processes_and_are_kept(run):
    first = run(3, 1, 2)
    assert [square for square, _ in first] == [9, 1, 4]
    assert os.getpid() not in [pid for _, pid in first]
    assert run(3, 1, 2, 4)[:3] == first


@pytest.mark.parametrize(("last", "end"), [(-1, KeyboardInterrupt), (-9, SystemExit)])
def test_an_interruption_or_a_killed_worker_keeps_what_was_finished(run, tmp_path, last, end):
    with pytest.raises(end):
        run(*range(4 * os.cpu_count()), last)
    kept = {path: path.read_bytes() for path in (tmp_path / "store").glob("*.json")}
    assert kept
    assert run(*range(4 * os.cpu_count()))[3][0] == 9
    assert all(path.read_bytes() == content for path, content in kept.items())


def test_other_weights_or_inputs_make_other_trials(run, tmp_path):
    first = run(2)
    weights = tmp_path / "lbf_example" / "weights.onnx"
    weights.write_bytes(b"new")
    assert run(2) != first
    assert fingerprint([weights]) != fingerprint()
