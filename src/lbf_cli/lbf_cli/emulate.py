"""Serve an emulated robot's devices in real time, for the driver to open."""

import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from lbf_cli.flags import add_flags, given
from lbf_sim.settings import Settings

FLAGS = ("robot", "seed")
REPORT_TICKS = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder for the devices")
    add_flags(parser, Settings, FLAGS)


def run(args: Namespace) -> int:
    import numpy as np

    from lbf_common.interrupts import stop_requests
    from lbf_description.robot import TICK, load_robot
    from lbf_sim.emulated.robot import EmulatedRobot
    from lbf_sim.plant import Plant

    settings = Settings(**given(args, Settings, FLAGS))
    robot, rng = load_robot(settings.robot), np.random.default_rng(settings.seed)
    plant = Plant(robot, [], rng)
    plant.lay_down()
    with closing(EmulatedRobot(args.folder, robot, rng)) as devices, stop_requests() as stops:
        devices.show(plant.sense())
        print(
            f"ready for robot.launch.py, with cameras:=false emulated:={args.folder}",
            flush=True,
        )
        ticks, due = 0, time.monotonic()
        while not stops:
            plant.step(devices.drive(plant))
            devices.show(plant.sense())
            if (ticks := ticks + 1) % REPORT_TICKS == 0:
                on, (x, y, z) = sum(servo["torque"] for servo in devices.servos), plant.qpos[:3]
                print(f"{on} servos on; the torso is at x {x:.2f} y {y:.2f} z {z:.2f}", flush=True)
            due = max(due + TICK, time.monotonic() - TICK)
            time.sleep(max(0.0, due - time.monotonic()))
    return 0
