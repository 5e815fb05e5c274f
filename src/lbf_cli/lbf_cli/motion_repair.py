"""Find the commands that carry the robot along a skill's keyframes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli.flags import number
from lbf_cli.skill_file import add_skill_argument, find_skill
from lbf_common.errors import InputError
from lbf_common.files import check_output
from lbf_common.progress import progress_bar
from lbf_eval.workers import usable_cores


def add_arguments(parser: ArgumentParser) -> None:
    add_skill_argument(parser)
    text = "the result goes in DIR/NAME, where `lbf train` takes it up (default: runs)"
    parser.add_argument("--out", type=Path, default=Path("runs"), metavar="DIR", help=text)
    parser.add_argument("--seed", type=number(int, 0, 10**9), default=0, metavar="N")


def run(args: Namespace) -> int:
    name, skill = find_skill(args.skill)
    if skill.gait:
        raise InputError(f"{name}: a gait is steered, so it has no one path to repair; train it")
    check_output(picture := args.out / name / "repaired.png")

    from lbf_motion.filmstrip import draw_filmstrip
    from lbf_motion.interpolation import interpolate
    from lbf_motion.open_loop import compare
    from lbf_motion.preparing import prepare
    from lbf_motion.staging import stage

    with progress_bar("repairing") as report:
        motion = prepare(skill, picture.parent, args.seed, report, usable_cores())
    draw_filmstrip(motion.qpos, stage(skill), picture)
    outcome = compare(motion, interpolate(skill))
    print(f"{picture}\n{name}: {outcome.summary}")
    return 1 if outcome.problem else 0
