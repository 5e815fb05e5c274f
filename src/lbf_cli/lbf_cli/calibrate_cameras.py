"""Calibrate the fisheye pair from a checkerboard that you move about in front of it."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing, suppress
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from lbf_cli.flags import add_flags, number
from lbf_common.errors import InputError
from lbf_common.files import check_output
from lbf_common.settings import config_folder
from lbf_driver.settings import Devices

BASELINE = (0.030, 0.036)  # m, on a stock robot


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "two cameras or video files, in either order (default: the two in /dev/v4l/by-path)"
    add("devices", nargs="*", type=Path, metavar="CAMERA", help=text)
    add("--corners", type=_corners, default=(9, 6), metavar="WxH", help="inner ones (default: 9x6)")
    add("--square", type=number(float, 0.005, 0.3), required=True, metavar="M", help="its side")
    add("--views", type=number(int, 10, 200), default=25, metavar="N", help="default: 25")
    add_flags(parser, Devices, ["config"])


def run(args: Namespace) -> int:
    from lbf_camera.capture import BY_PATH, every_pair, plugged_in
    from lbf_camera.checkerboard import Views
    from lbf_camera.files import DEVICES, Cameras, write_cameras

    folder, views = config_folder(args.config or ""), Views(args.corners, args.square)
    if len(paths := args.devices or plugged_in()) != 2:
        where = "were named" if args.devices else f"are in {BY_PATH}"
        raise InputError(f"{len(paths)} cameras {where}; name the two of the pair")
    check_output(folder / DEVICES)
    bar = Progress(console=Console(stderr=True))
    # Ctrl-C ends the collecting, and what there is by then is used.
    with closing(every_pair(paths)) as pairs, bar, suppress(KeyboardInterrupt):
        task = bar.add_task("hold the board still, near each edge and at a slant", total=args.views)
        for pair in pairs:
            views.offer(pair)
            bar.update(task, completed=len(views.found))
            if len(views.found) >= args.views:
                break
    result = views.solve()
    left, right = paths[::-1] if result.swapped else paths
    write_cameras(folder, Cameras((left, right), result.lenses))
    projection = result.lenses[1].projection
    baseline = -projection[0, 3] / projection[0, 0]
    if result.swapped:
        print(f"the pair was swapped: {left} is the left eye, and is saved as that")
    print(f"{folder}: error {result.error:.2f} px, baseline {1000 * baseline:.1f} mm")
    if not BASELINE[0] <= baseline <= BASELINE[1]:
        print("a stock robot's baseline is 33 mm; check --square")
    return 0


def _corners(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,2})\s*x\s*(\d{1,2})", text.strip().lower())
    if not match or min(map(int, match.groups())) < 3 or match[1] == match[2]:
        raise ArgumentTypeError(f"{text!r} is not two different counts of 3 or more, such as 9x6")
    return int(match[1]), int(match[2])
