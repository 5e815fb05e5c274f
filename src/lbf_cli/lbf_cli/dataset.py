"""Turn recordings into labelled depth, for the classifier."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError
from lbf_common.files import check_output, lock_folder
from lbf_common.progress import progress_bar
from lbf_common.settings import SKILLS
from lbf_depth.settings import Matcher


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bags", nargs="+", type=Path, metavar="BAG", help="a bag's folder, or its .mcap or .db3")
    text = "gets a folder for each bag (default: dataset)"
    add("--out", type=Path, default=Path("dataset"), metavar="DIR", help=text)
    add("--skills", metavar="DIR", help=SKILLS)
    add_flags(parser, Matcher)


def run(args: Namespace) -> int:
    from lbf_common.bags import Bag
    from lbf_skills.catalogue import load_catalogue
    from lbf_training.dataset.converting import convert

    catalogue, matcher = load_catalogue(args.skills), Matcher(**given(args, Matcher))
    bags = {bag.name: bag for bag in map(Bag, args.bags)}
    if len(bags) < len(args.bags):
        raise InputError("two of the bags have the same name; rename one")
    with lock_folder(args.out):
        check_output(args.out / ".run")
        for name, bag in bags.items():
            if (folder := args.out / name).exists():
                print(f"{folder}: is there already; delete it to convert the bag again")
                continue
            with progress_bar("depth") as report:
                counts = convert(bag, folder, catalogue, matcher, report)
            print(f"{folder}: " + ", ".join(f"{n} {skill}" for skill, n in counts.items()))
            if bag.damage:
                print(f"  {bag.damage}; these are the frames before that")
    return 0
