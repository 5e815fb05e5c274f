"""Calibrate the fisheye pair from a checkerboard, or import another program's calibration."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from lbf_camera.settings import Shutter
from lbf_cli.flags import add_flags, given, number
from lbf_common.errors import InputError
from lbf_common.files import check_output, lock_folder
from lbf_common.progress import progress_bar
from lbf_common.settings import config_folder
from lbf_driver.settings import Devices

TRIES = 60  # pairs to try an imported calibration on, while the exposure settles


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "two cameras or video files, in either order (default: the two in /dev/v4l/by-path)"
    add("devices", nargs="*", type=Path, metavar="CAMERA", help=text)
    add("--corners", type=_corners, default=(9, 6), metavar="WxH", help="inner ones (default: 9x6)")
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("--square", type=number(float, 0.005, 0.3), metavar="M", help="the side of one")
    text = (
        "use no board, and import ToddlerBot's calibration.pkl, an OpenCV YAML file, "
        "or a folder from ROS's camera_calibration"
    )
    source("--from", dest="source", type=Path, metavar="FILE", help=text)
    add("--views", type=number(int, 10, 200), default=25, metavar="N", help="default: 25")
    add_flags(parser, Shutter)
    add_flags(parser, Devices, ["config"])


def run(args: Namespace) -> int:
    from lbf_camera.capture import BY_PATH, every_pair, plugged_in
    from lbf_camera.files import DEVICES, Cameras, write_cameras, write_lenses
    from lbf_camera.importing import import_lenses, left_is_first
    from lbf_depth.baseline import SAME, STOCK, baseline_of

    folder, paths = config_folder(args.config or ""), args.devices or plugged_in()
    lenses = import_lenses(args.source) if args.source else None
    if len(paths) != 2 and (args.devices or not lenses):
        where = "were named" if args.devices else f"are in {BY_PATH}"
        raise InputError(f"{len(paths)} cameras {where}; name the two of the pair")
    with lock_folder(folder):
        check_output(folder / DEVICES)
        if lenses and len(paths) != 2:
            write_lenses(folder, lenses)
            print(f"no pair of cameras to try it on, so {DEVICES} is not written; name the two")
        else:
            with closing(every_pair(paths, Shutter(**given(args, Shutter)))) as pairs:
                if lenses:
                    swapped = not left_is_first(lenses, islice(pairs, TRIES))
                else:
                    lenses, swapped = _from_board(args, pairs)
            left, right = paths[::-1] if swapped else paths
            write_cameras(folder, Cameras((left, right), lenses))
            if swapped:
                print(f"the pair was swapped: {left} is the left eye, and is saved as that")
    baseline = baseline_of(*lenses)
    print(f"{folder}: baseline {1000 * baseline:.1f} mm")
    if abs(baseline / STOCK - 1) > SAME:
        print(f"a stock robot's baseline is {1000 * STOCK:.0f} mm; check the size of the squares")
    return 0


def _from_board(args: Namespace, pairs: Iterable[Any]) -> tuple[Any, bool]:
    """The lenses, and whether the first camera is the right one."""
    from lbf_camera.checkerboard import Views

    views = Views(args.corners, args.square)
    advice = "hold the board still, near each edge and at a slant"
    # Ctrl-C ends the collecting, and what there is by then is used.
    with progress_bar(advice) as report, suppress(KeyboardInterrupt):
        for pair in pairs:
            views.offer(pair)
            report(len(views.found) / args.views, f"{len(views.found)} of {args.views}")
            if len(views.found) >= args.views:
                break
    result = views.solve()
    print(f"the fit's error is {result.error:.2f} px")
    return result.lenses, result.swapped


def _corners(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,2})\s*x\s*(\d{1,2})", text.strip().lower())
    if not match or min(map(int, match.groups())) < 3 or match[1] == match[2]:
        raise ArgumentTypeError(f"{text!r} is not two different counts of 3 or more, such as 9x6")
    return int(match[1]), int(match[2])
