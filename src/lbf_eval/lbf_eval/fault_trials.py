"""One lasting fault at a chosen moment of a run, and how hard the robot then comes down."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lbf_common.errors import InputError
from lbf_common.modes import Mode
from lbf_description.robot import RATE_HZ
from lbf_eval.runner import Graph
from lbf_eval.simulation import open_simulation
from lbf_eval.workers import Job
from lbf_sim.faults import MOTORS, Fault

LOWERS = ("policy_late", "imu_frozen", "servo_silent", "servo_hot", "ctrl_c")
LASTS = 60 * RATE_HZ
CLOCK_STEP = 5 * RATE_HZ
WATCH = {True: LASTS, False: 3 * RATE_HZ}  # ticks at most, by whether the fault lowers the robot
AT_THE_WALL = 0.09  # m
DEPTH_RATE = 5.0  # Hz; rendering is most of a trial's time


class Situation(NamedTuple):
    course: str
    skill: str  # that has begun
    after: tuple[float, float]  # s since then, at which the fault comes


SITUATIONS = {
    "standing": Situation("chair", "walk", (0.2, 0.4)),
    "crawling": Situation("chair", "crawl", (0.8, 2.0)),
    "before_wall": Situation("wall", "walk", (0.3, 0.6)),  # counted from when it has stopped there
    "walking": Situation("wall", "walk", (1.2, 2.2)),
    "chair": Situation("chair", "get_down", (0.0, 10.5)),
    "wall": Situation("wall", "climb_wall", (0.0, 10.0)),
    "platform": Situation("platform", "climb_platform", (0.0, 17.0)),
    "stairs": Situation("stairs", "get_down", (0.0, 17.0)),
}


def lasting_trial(job: Job) -> dict[str, Any]:
    """Peak newtons from the fault on, and how the robot ends."""
    name, kind, seed = job["situation"], job["kind"], job["seed"]
    situation, rng = SITUATIONS[name], np.random.default_rng(seed)
    settings = {"course": situation.course, "seed": seed, "depth_rate": DEPTH_RATE, "quiet": True}
    settings["fault"] = "dead_man@99999+1"  # it never comes, but makes this a run with faults
    with open_simulation(settings, through_driver=True) as graph:
        bridge = graph.nodes["bridge"]
        world, driver = bridge.world, graph.nodes["driver"].driver
        _until(graph, lambda: bridge.skill == situation.skill, job)
        if name == "before_wall":
            wall, executor = world.referee.crossings[0], graph.nodes["policy"].skills
            _until(graph, lambda: -wall.along < AT_THE_WALL and not executor.stepping, job)
            if kind in LOWERS:  # or it would be on the wall by then
                world.faults.append(Fault("dead_man", range(world.tick + 1, world.tick + LASTS)))
        start = world.tick + 2 + round(rng.uniform(*situation.after) * RATE_HZ)
        servo = job.get("servo", int(rng.integers(len(MOTORS))))
        length = CLOCK_STEP if kind == "clock_back" else LASTS
        _until(graph, lambda: world.tick >= start - 1 or bridge.report, job)
        world.faults.append(Fault(kind, range(world.tick + 1, world.tick + 1 + length), servo))
        skill, peaks, end = bridge.skill, np.zeros(2), start + WATCH[kind in LOWERS]
        while world.tick < end and not bridge.report:
            tick = world.tick
            if world.frames and driver.mode is Mode.LOWERING:  # nothing looks at them any more
                world.frames.close()
                world.frames = None
            graph.spin_until(lambda: world.tick > tick or bool(bridge.report))  # noqa: B023
            np.maximum(peaks, [world.plant.head_force, world.plant.force], out=peaks)
        return {
            "skill": skill,
            "servo": MOTORS[servo] if kind.startswith("servo") else "",
            "head_newtons": round(float(peaks[0]), 1),
            "body_newtons": round(float(peaks[1]), 1),
            "mode": driver.mode.value,
            "torso_height": round(float(world.qpos[2]), 3),
        }


def _until(graph: Graph, done: Callable[[], Any], job: Job) -> None:
    bridge = graph.nodes["bridge"]
    graph.spin_until(lambda: done() or bridge.report)
    if not done():
        raise InputError(f"{dict(job)}: the run ended first: {bridge.report['ending']}")
