"""Check a robot's devices and files, without moving it. Each failure comes with its cure."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import closing

from lbf_camera.settings import Shutter
from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError
from lbf_common.settings import SKILLS
from lbf_depth.settings import Matcher
from lbf_driver.settings import Devices

CAMERA_PATIENCE = 3.0  # s


def add_arguments(parser: ArgumentParser) -> None:
    add_flags(parser, Devices)
    add_flags(parser, Shutter)
    add_flags(parser, Matcher)
    parser.add_argument("--skills", metavar="DIR", help=SKILLS)


def run(args: Namespace) -> int:
    from lbf_driver.devices import check_latency, find_ports
    from lbf_driver.zeros import NAME, read_zeros

    devices, matcher = Devices(**given(args, Devices)), Matcher(**given(args, Matcher))

    def latency() -> str:
        check_latency(devices)
        return "no timer holds replies back"

    ports = _check("ports", lambda: f"{len(find_ports(devices))} found")
    zeros = _check("zeros", lambda: f"{len(read_zeros(devices.folder))} in {devices.folder / NAME}")
    passed = [ports, zeros]
    if ports:
        passed += [_check("latency", latency), _check("servos", lambda: _servos(devices, zeros))]
    passed += [
        _check("imu", lambda: _imu(devices)),
        _check("cameras", lambda: _cameras(devices, Shutter(**given(args, Shutter)))),
        _check("depth", lambda: _depth(matcher)),
        _check("policies", lambda: _policies(devices, args.skills)),
    ]
    return 0 if all(passed) else 1


def _check(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"ok    {name:9}{check()}", flush=True)
    except InputError as error:
        print(f"FAIL  {name:9}{error}", flush=True)
        return False
    return True


def _servos(devices: Devices, calibrated: bool) -> str:
    from lbf_driver.devices import open_servos
    from lbf_driver.zeros import read_zeros

    servos = open_servos(devices)
    with closing(servos.buses):
        servos.examine_all()
        if problem := servos.needs_rest():
            raise InputError(f"{problem}; let it rest, or change the battery")
        if calibrated:
            servos.find_turns(read_zeros(devices.folder))
            servos.check_range(servos.read()[0])
        unset = len(servos.misconfigured())
        found = f"30 on {len(servos.buses.ports)} ports, {servos.volts.min():.1f} V, "
        found += f"{servos.celsius.max():.0f} °C"
        return found + f"; the driver will set the modes of {unset}" * bool(unset)


def _imu(devices: Devices) -> str:
    import math

    from lbf_driver.devices import open_imu

    with closing(open_imu(devices)) as imu:
        chest, _, spine = imu.read().attitude[2]
    return f"the torso leans {math.degrees(math.atan2(-chest, spine)):.0f}° forward; does it?"


def _cameras(devices: Devices, shutter: Shutter) -> str:
    import cv2

    from lbf_camera.capture import Pair
    from lbf_camera.files import read_cameras
    from lbf_depth.backends import OpenCvBackend
    from lbf_depth.stereo import Stereo

    paths, lenses = read_cameras(devices.folder)
    stereo, fault = Stereo(*lenses, OpenCvBackend()), "no two images came close together in time"
    with closing(Pair(paths, shutter)) as pair:
        deadline = time.monotonic() + CAMERA_PATIENCE  # the exposure takes a while to settle
        while (fault or pair.exposure.problem) and time.monotonic() < deadline:
            time.sleep(0.05)
            if shots := pair.newest():
                fault = stereo.depth(
                    *(cv2.cvtColor(s.image, cv2.COLOR_BGR2GRAY) for s in shots)
                ).fault
        if pair.exposure.problem:
            raise InputError(pair.exposure.problem)
        if fault:
            raise InputError(
                f"{fault}; face something textured and lit, or `lbf calibrate cameras`"
            )
    return "stereo matches" + ("" if pair.filmed else f"; exposure {pair.exposure}")


def _depth(matcher: Matcher) -> str:
    from lbf_depth.loading import load_backend

    return "{} passed its self-test at {}x{}".format(matcher.backend, *load_backend(matcher).size)


def _policies(devices: Devices, folder: str | None) -> str:
    from lbf_classifier.model import Classifier
    from lbf_description.robot import load_robot
    from lbf_policy.executor import Executor
    from lbf_skills.catalogue import load_catalogue

    catalogue = load_catalogue(folder)
    Executor(load_robot(devices.robot), catalogue)
    return (
        f"{len(catalogue)} skills, and a classifier for {len(Classifier(None, catalogue).skills)}"
    )
