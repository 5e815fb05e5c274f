"""The argument that the `motion` verbs share: one skill, by its file or its name."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING

from lbf_common.errors import InputError

if TYPE_CHECKING:
    from lbf_skills.skill import Skill


def add_skill_argument(parser: ArgumentParser) -> None:
    parser.add_argument("skill", metavar="FILE", help="a skill's file, or a shipped skill's name")


def find_skill(text: str) -> tuple[str, "Skill"]:
    """Its name, and the skill with whatever it takes from the others in its folder."""
    from lbf_skills.catalogue import SUFFIXES, load_around, load_catalogue

    path = Path(text).expanduser()
    if not path.suffix and "/" not in text:
        return text, load_catalogue()[text]
    if path.suffix.lower() not in SUFFIXES or not path.is_file():
        raise InputError(f"{path}: no such skill file; expected NAME.yaml")
    catalogue, left_out = load_around(path)
    for problem in left_out:
        print("lbf: left out", *problem.splitlines(), file=sys.stderr)
    return path.stem, catalogue[path.stem]
