"""Turn one of ToddlerBot's own motion files into a skill file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.files import check_output, write_atomic


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as climb_wall_2xc.lz4")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new YAML file")


def run(args: Namespace) -> int:
    from lbf_motion.importing import as_skill, read_clip

    if args.out.exists():
        raise InputError(f"{args.out}: exists already; choose another name")
    skill = as_skill(read_clip(args.file))
    check_output(args.out)
    write_atomic(args.out, skill.encode())
    print(f"{args.out} (check `start` and `end`; for an obstacle, add `entry` and `terrain`)")
    return 0
