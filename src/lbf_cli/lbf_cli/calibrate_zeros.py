"""Record what each servo reads with its motor at zero."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError
from lbf_driver.settings import Devices

SAMPLES = 20
STEADY = 0.01  # rad
POSE = "Set the robot in its jigs: legs straight, arms hanging, every joint at zero. Then Enter: "


def add_arguments(parser: ArgumentParser) -> None:
    text = "take them from ToddlerBot's own motors.yml, and touch no servo"
    parser.add_argument("--from", dest="source", type=Path, metavar="FILE", help=text)
    add_flags(parser, Devices, ("robot", "config", "ports", "emulated"))


def run(args: Namespace) -> int:
    import time

    import numpy as np

    from lbf_driver.devices import open_servos
    from lbf_driver.zeros import NAME, read_motors_file, write_zeros

    devices = Devices(**given(args, Devices))
    if args.source:
        zeros = read_motors_file(args.source)
    else:
        servos = open_servos(devices)
        with closing(servos.buses):
            if servos.powered():
                raise InputError("the servos' torque is on; switch their power off and on first")
            servos.configure()  # a reversed drive mode would turn the readings round
            try:
                input(POSE)
            except EOFError:
                raise InputError("nobody confirmed the pose; run this in a terminal") from None
            samples = []
            for _ in range(SAMPLES):
                samples.append(servos.encoders())
                time.sleep(0.02)
        if (moving := np.flatnonzero(np.ptp(samples, axis=0) > STEADY)).size:
            raise InputError(f"{servos.named(moving)} moved; hold the robot still, and try again")
        zeros = np.mean(samples, axis=0)
    write_zeros(devices.folder, zeros)
    print(devices.folder / NAME)
    return 0
