"""`lbf sim` with its defaults: headless, with stereo at 10 Hz, on the paper's first course."""

import json
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from lbf_cli.benchmarks import Figure, figure


def measure(args: Namespace) -> Figure:
    with TemporaryDirectory() as folder:
        path, began = Path(folder, "report.json"), time.perf_counter()
        command = [sys.executable, "-uPm", "lbf_cli", "sim", "--json", str(path)]
        command += ["--course", args.course] if args.course else []
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            assert run.stdout
            run.stdout.readline()  # the first skill has begun
            starting = time.perf_counter() - began
            run.communicate()
        report = json.loads(path.read_text())
    speed = report["sim_seconds"] / report["wall_seconds"]
    return figure(speed, "x real time", 1.0, seconds_to_start=starting)
