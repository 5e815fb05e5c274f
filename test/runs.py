"""Starting whole runs, and the one run that the others are compared with."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
VERSION_1 = ROOT / "test" / "version1"
LBF = [sys.executable, "-m", "lbf_cli"]
SEED = 7
TIMEOUT = 300  # s; for a run on a slow and busy machine
# The checks more than double a run's time; test_graph.py runs the nodes with them.
UNCHECKED = {"ROS_PYTHON_CHECK_FIELDS": "0"}


def lbf(*arguments, cwd=None):
    command, env = [*LBF, *map(str, arguments)], os.environ | UNCHECKED
    return subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT, cwd=cwd, env=env
    )


@contextmanager
def running(command, **options):
    # A suite started in the background ignores Ctrl-C, and its children would inherit that.
    with subprocess.Popen(
        ["env", "--default-signal=INT", *command], text=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def simulate():
    """The report of `lbf sim`, with the exit code and the output added."""
    with TemporaryDirectory() as folder:
        ran = lbf("sim", "--course", "chair", "--seed", SEED, "--json", "report.json", cwd=folder)
        assert ran.stderr == ""
        report = json.loads(Path(folder, "report.json").read_text())
    return {**report, "exit_code": ran.returncode, "output": ran.stdout}


reference = cache(simulate)


def assert_same_as_reference(report):
    assert report["skills"], "no skill ran, so there is nothing to compare"
    for key in ("skills", "obstacles", "falls", "finished", "sim_seconds"):
        assert report[key] == reference()[key], key
