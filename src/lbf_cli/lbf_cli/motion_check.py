"""Check a skill's keyframes, and draw them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli.skill_file import add_skill_argument, find_skill
from lbf_common.files import check_output
from lbf_common.progress import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    add_skill_argument(parser)
    text = "the filmstrips go in DIR/NAME (default: runs)"
    parser.add_argument("--out", type=Path, default=Path("runs"), metavar="DIR", help=text)


def run(args: Namespace) -> int:
    name, skill = find_skill(args.skill)
    pictures = [args.out / name / f"{kind}.png" for kind in ("keyframes", "open_loop")]
    check_output(pictures[0])

    from lbf_common.errors import plain
    from lbf_motion.checks import check, summarise
    from lbf_motion.filmstrip import draw_filmstrip
    from lbf_motion.staging import stage

    with progress_bar("checking") as report:
        verdict = check(skill, report)
    for line in summarise(skill, verdict.findings):
        print(plain(line))
    pictures[1].unlink(missing_ok=True)
    for qpos, picture in zip((verdict.drawn, verdict.played), pictures, strict=True):
        if qpos is not None:
            times = [key.time for key in skill.keyframes] if verdict.played is None else []
            draw_filmstrip(qpos, stage(skill), picture, times)
            print(picture)
    faults = sum(finding.fault for finding in verdict.findings)
    print(f"{name}: faults: {faults}; notes: {len(verdict.findings) - faults}")
    return 1 if faults else 0
