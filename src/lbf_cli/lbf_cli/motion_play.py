"""Play a skill's keyframes open loop and slowed down: in simulation, and then on a robot."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_cli.flags import number
from lbf_cli.skill_file import add_skill_argument, find_skill
from lbf_common.errors import InputError
from lbf_common.files import check_output, write_atomic

SUFFIX = "_open_loop"  # a name of its own, so that the planner never chooses it


def add_arguments(parser: ArgumentParser) -> None:
    add_skill_argument(parser)
    add = parser.add_argument
    add("--speed", type=number(float, 0.1, 1), default=0.5, metavar="X", help="default: 0.5")
    text = "DIR/NAME/open_loop becomes a folder of skills for the robot (default: runs)"
    add("--out", type=Path, default=Path("runs"), metavar="DIR", help=text)


def run(args: Namespace) -> int:
    name, skill = find_skill(args.skill)
    folder = args.out / name / "open_loop"
    check_output(picture := folder / f"{name}{SUFFIX}.png")

    import yaml

    from lbf_motion.filmstrip import draw_filmstrip
    from lbf_motion.interpolation import interpolate, slowed
    from lbf_motion.open_loop import play
    from lbf_motion.policies import open_loop_policy, policy_spec
    from lbf_motion.staging import stage
    from lbf_skills.keyframes import MAX_SECONDS
    from lbf_skills.skill import Skill

    if skill.keyframes[-1].time / args.speed > MAX_SECONDS:
        raise InputError(f"{name}: would last over {MAX_SECONDS:g} s; give a higher --speed")
    skill = slowed(skill, args.speed)
    motion = interpolate(skill)
    outcome = play(motion, stage(skill), skill.head_force)
    draw_filmstrip(outcome.qpos, stage(skill), picture)
    # Only what the policy node needs: no obstacle, no follower, and for a gait one cycle.
    kept = {"version", "start", "end", "poses", "keyframes"}
    alone = {**skill.model_dump(mode="json", include=kept, exclude_defaults=True), "kind": "manual"}
    spec = policy_spec(picture.stem, Skill(**alone), motion)
    write_atomic(picture.with_suffix(".onnx"), open_loop_policy(spec))
    write_atomic(picture.with_suffix(".yaml"), yaml.safe_dump(alone, sort_keys=False).encode())
    print(f"{picture}\n{name}, in simulation: {outcome.summary}")
    print(f"To play it on a robot, launch with skills:={folder} and send the goal {picture.stem}")
    return 1 if outcome.problem else 0
