"""Turn one of ToddlerBot's own motion files into a skill file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.files import check_output, write_atomic


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="such as climb_wall_2xc.lz4")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new YAML file")


def run(args: Namespace) -> int:
    from lbf_motion.importing import as_skill, as_text, read_clip
    from lbf_skills.catalogue import SUFFIXES, load_around

    if args.out.exists():
        raise InputError(f"{args.out}: exists already; choose another name")
    if args.out.suffix.lower() not in SUFFIXES:
        raise InputError(f"{args.out}: a skill's file is named NAME.yaml")
    skill = as_skill(read_clip(args.file), args.out.stem, load_around(args.out)[0].poses)
    check_output(args.out)
    write_atomic(args.out, as_text(skill).encode())
    print(f"{args.out}: a {skill['kind']} skill from {skill['start']} to {skill['end']}")
    for pose in skill.get("poses", ()):
        print(f"{pose} is a new pose, taken from the clip; no other skill leads to or from it yet.")
    if skill["kind"] == "manual":
        print(
            "It runs only when asked. For an obstacle, add `entry`, `terrain` and `kind: terrain`."
        )
    return 0
