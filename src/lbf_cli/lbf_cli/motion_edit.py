"""Edit a skill's keyframes in the browser."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from lbf_cli.skill_file import find_skill
from lbf_common.errors import InputError
from lbf_common.files import check_output, write_atomic
from lbf_common.interrupts import stop_requests

NEW_SKILL = b"""version: 1
kind: manual
start: standing
end: standing

keyframes:
  - {time: 0.0, name: rest, pose: standing}
  - {time: 1.0, pose: standing, feet: {}}
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="NAME.yaml; it is made if it is new"
    )
    text = "begin the new file as a copy of this shipped skill, or this file"
    parser.add_argument("--like", metavar="SKILL", help=text)


def run(args: Namespace) -> int:
    from lbf_skills.catalogue import SUFFIXES, load_catalogue

    path = args.file.expanduser()
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: expected NAME.yaml; for a shipped skill, add --like SKILL")
    if args.like and path.exists():
        raise InputError(f"{path}: exists already; leave out --like, or choose another name")
    check_output(path)
    if args.like:
        name, _ = find_skill(args.like)
        source = load_catalogue().files[name] if name == args.like else Path(args.like).expanduser()
        write_atomic(path, source.read_bytes())
    elif not path.exists():
        write_atomic(path, NEW_SKILL)
    _, skill = find_skill(str(path))

    from lbf_motion.editor.app import Editor
    from lbf_motion.editor.editing import Editing

    editing = Editing(path, skill)
    with stop_requests() as stops, closing(Editor(editing)) as editor:
        print(f"Editing {path} at {editor.scene.url}; Ctrl-C ends it.", flush=True)
        while not stops:
            editor.step()
    if editing.unsaved:
        print(f"Unsaved changes are kept, and come back when you edit {path} again.")
    return 0
