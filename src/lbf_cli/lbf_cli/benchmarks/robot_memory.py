"""Memory of the robot's nodes, while an emulated robot gets up and walks by itself."""

import time
from argparse import Namespace
from collections import defaultdict
from contextlib import ExitStack

import psutil

from lbf_cli.benchmarks import Figure, figure
from lbf_cli.benchmarks.processes import ECHO, Rig
from lbf_cli.benchmarks.whole_robot import WholeRobot

SAMPLES = 30


def measure(args: Namespace) -> Figure:
    seconds = 60 * args.minutes
    with ExitStack() as stack:
        echo = psutil.Process(Rig(stack).start(ECHO).pid)
        robot = WholeRobot(stack, seconds)
        rig, nodes = robot.rig, [psutil.Process(child.pid) for child in robot.nodes]
        samples, began = [], time.monotonic()
        for sample in range(1, SAMPLES + 1):
            rig.until(lambda: False, began + sample * seconds / SAMPLES - time.monotonic())
            rig.check_alive()
            samples.append(_megabytes(nodes))
        baseline, summed = _megabytes([echo]), sum(_megabytes([node]) for node in nodes)
    growth = samples[-1] - samples[SAMPLES // 10]
    return figure(
        max(samples),
        "MB",
        baseline,
        counted_apart=summed,
        growth=growth,
        walking_share=robot.walking_share,
    )


def _megabytes(processes: list[psutil.Process]) -> float:
    """Resident memory, in which a library or a segment that they share counts once."""
    own, files = 0, defaultdict[str, int](int)
    for part in (part for process in processes for part in process.memory_maps()):
        own += part.anonymous
        files[part.path] = max(files[part.path], part.rss - part.anonymous)
    return (own + sum(files.values())) / 1e6
