"""Control steps a second on one core, for robots that stand and bob."""

import time
from argparse import Namespace

import numpy as np

from lbf_cli.benchmarks import Figure, figure
from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, TICK, load_robot
from lbf_sim.fleet import FastFleet, FineFleet, Fleet, Member
from lbf_skills.poses import with_angles

ROBOTS, TICKS = 64, 150
THEIR_STEP = 0.005  # s
SQUAT = {"hip_pitch": -0.1, "knee": 0.2, "ankle_pitch": -0.1}  # rad


def measure(args: Namespace) -> Figure:
    robot = load_robot()
    members, standing = (
        [Member(robot)] * ROBOTS,
        np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, robot.home],
    )
    ours, at_their_step = (
        _rate(f, standing) for f in (FastFleet(members), FastFleet(members, 1, THEIR_STEP))
    )
    theirs = None
    if args.robot_model:
        fleet = FineFleet(members, args.robot_model, 1, THEIR_STEP)
        theirs = _rate(fleet, fleet.models[0].key("home").qpos)
    return figure(ours, "steps/s", theirs, at_5_ms=at_their_step)


def _rate(fleet: Fleet, standing: Array) -> float:
    fleet.reset(np.arange(fleet.size), standing)
    angles = {
        f"{side}_{joint}": angle for side in ("left", "right") for joint, angle in SQUAT.items()
    }
    squat, began = with_angles(np.zeros(len(JOINTS)), angles), time.process_time()
    for tick in range(TICKS):
        fleet.step(load_robot().home + squat * np.sin(4 * tick * TICK))
    seconds = time.process_time() - began
    if fleet.qpos[:, 2].min() < 0.8 * standing[2]:
        raise SystemExit("lbf: a robot fell in the benchmark, so the rates do not compare")
    return fleet.size * TICKS / seconds
