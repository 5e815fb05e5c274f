import importlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from lbf_common.errors import BrokenRunError
from lbf_common.progress import progress_bar, tracked
from lbf_eval.fingerprint import fingerprint
from lbf_eval.trials import run_trials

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
    monkeypatch.setattr("lbf_eval.fingerprint._packages", lambda: ["lbf_example"])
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


@pytest.mark.parametrize(("last", "end"), [(-1, KeyboardInterrupt), (-9, BrokenRunError)])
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


@pytest.mark.parametrize("damage", [b"", b'{"version": 1, "jo', b"null", b"\0\xff"])
def test_a_damaged_result_is_made_again(run, tmp_path, monkeypatch, damage):
    monkeypatch.setattr("lbf_eval.trials.spread", lambda _, f, jobs, *__: enumerate(map(f, jobs)))
    first = run(3)
    (path,) = (tmp_path / "store").iterdir()
    whole = path.read_bytes()
    path.write_bytes(damage)
    assert (run(3), path.read_bytes()) == (first, whole)


def test_no_trial_is_lost_where_none_can_be_stored(run, tmp_path, capsys):
    (tmp_path / "store").touch()
    assert [square for square, _ in run(2, 3)] == [4, 9]
    assert capsys.readouterr().err.count("cannot write there") == 1


BUSY = """
import os, time
from lbf_eval.workers import spread
def job(_):
    print(os.getpid(), flush=True)
    time.sleep(120)
if __name__ == "__main__":
    list(spread("busy", job, [{}]))
"""


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_their_parent(tmp_path, how):
    (script := tmp_path / "busy.py").write_text(BUSY)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(how)
        try:
            parent.communicate(timeout=60)  # the pipe stays open while any worker lives
        except subprocess.TimeoutExpired:
            worker.kill()
            raise


def test_progress_reaches_a_pipe_while_the_work_goes_on(monkeypatch, capsys):
    monkeypatch.setattr("lbf_common.progress.LINE_PERIOD", 0.01)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def wait_for(line):
        printed, deadline = "", time.monotonic() + 60
        while f"{line}\n" not in (printed := printed + capsys.readouterr().err):
            assert time.monotonic() < deadline, printed
            time.sleep(0.02)

    with progress_bar("[red]walk") as report:
        report(0.25, "5 of 20")
        wait_for("[red]walk: 25% 5 of 20")
    for item in tracked("learning", "ab"):
        wait_for("learning: 0%" if item == "a" else "learning: 50% 1 of 2")
