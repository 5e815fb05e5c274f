"""Check a robot's devices and files, without moving it. Each failure comes with its cure."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from lbf_camera.settings import Shutter
from lbf_cli import computer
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
    parser.add_argument(
        "--poses",
        nargs="+",
        choices=("upright", "face_down", "face_up"),
        default=["upright"],
        help="how the torso is held, to check the IMUs; it waits for each of several",
    )


def run(args: Namespace) -> int:
    from lbf_cli.robot_file import configured
    from lbf_driver.devices import check_latency
    from lbf_driver.zeros import NAME, read_zeros

    file = Devices(**given(args, Devices)).folder / "robot.yaml"
    devices = Devices(**configured(file, "driver", Devices) | given(args, Devices))
    devices = replace(devices, config=str(file.parent))  # as the launch file does
    shutter = Shutter(**configured(file, "camera", Shutter) | given(args, Shutter))
    matcher = Matcher(**configured(file, "depth", Matcher) | given(args, Matcher))

    def latency() -> str:
        check_latency(devices)
        return "no timer holds replies back"

    cores, ros = _check("cores", computer.check_cores), _check("ros", computer.check_ros)
    ports = _check("ports", lambda: _ports(devices))
    zeros = _check("zeros", lambda: f"{len(read_zeros(devices.folder))} in {devices.folder / NAME}")
    passed = [cores, ros, ports, zeros]
    if ports:
        passed += [_check("latency", latency), _check("servos", lambda: _servos(devices, zeros))]
    passed += [
        _check("imu", lambda: _imu(devices, args.poses)),
        _check("gamepad", computer.check_gamepad),
        _check("cameras", lambda: _cameras(devices, shutter)),
        _check("depth", lambda: _depth(matcher)),
    ]
    if cores:
        passed.append(_check("policies", lambda: _policies(devices, args.skills)))
    return 0 if all(passed) else 1


def _check(name: str, check: Callable[[], str]) -> bool:
    try:
        print(f"ok    {name:9}{check()}", flush=True)
    except InputError as error:
        print(f"FAIL  {name:9}{error}", flush=True)
        return False
    return True


def _ports(devices: Devices) -> str:
    from lbf_driver.devices import find_ports

    try:
        return f"{len(find_ports(devices))} found"
    except InputError:
        computer.check_serial_driver()
        raise


def _servos(devices: Devices, calibrated: bool) -> str:
    from lbf_driver.devices import open_servos
    from lbf_driver.zeros import read_zeros

    servos = open_servos(devices)
    with closing(servos.buses):
        servos.examine_all()
        if problem := servos.needs_rest():
            raise InputError(f"{problem}; let it rest, or check the battery")
        if calibrated:
            servos.find_turns(read_zeros(devices.folder))
            servos.check_range(servos.read()[0])
        unset = len(servos.misconfigured())
        found = f"30 on {len(servos.buses.ports)} ports, {servos.celsius.max():.0f} °C, "
        found += f"{servos.volts.min():.1f} V after the regulators (the battery is not measured)"
        return found + f"; the driver will set the modes of {unset}" * bool(unset)


def _imu(devices: Devices, poses: list[str]) -> str:
    import numpy as np

    from lbf_driver.devices import open_imu
    from lbf_driver.mounting import check_mounts, shows_every_turn

    ups = []
    with closing(open_imu(replace(devices, imu_turn_deg=Devices.imu_turn_deg))) as imu:
        for pose in poses:
            if len(poses) > 1:
                _wait_for(pose)
            ups.append(imu.ups())
    tilt = check_mounts(np.swapaxes(ups, 0, 1), poses, devices.imu_turns)
    found = f"within {tilt:.0f}° of {' and '.join(poses)}"
    if shows_every_turn(poses):
        return found
    return f"{found}; to check for a turn about the vertical, add --poses upright face_down"


def _wait_for(pose: str) -> None:
    try:
        input(f"Hold the torso {pose.replace('_', ' ')} and still, then press Enter. ")
    except EOFError as error:
        raise InputError("several --poses need a terminal, to wait for each") from error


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
