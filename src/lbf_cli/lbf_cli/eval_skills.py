"""Score each skill on its own, beside a plain replay of its motion."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lbf_cli.flags import add_cluster_argument, number
from lbf_cli.overrides import add_set_argument, parse_overrides
from lbf_cli.tables import print_table, rate_text
from lbf_common.errors import InputError
from lbf_common.files import check_output, check_result, write_json
from lbf_common.settings import SKILLS

if TYPE_CHECKING:
    from lbf_eval.skills import Comparison, Setup, SkillScore
    from lbf_skills.skill import Skill

VERSION = 1
HEADINGS = (
    *("skill", "trials", "passed", "replay", "steps"),
    *("peak\nN", "s at\nlimit", "m/s\noff", "rad/s\noff"),
)


def add_trial_arguments(parser: ArgumentParser, trials: int, subject: str) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="SKILL", help=f"default: {subject}")
    add("--skills", type=Path, metavar="DIR", help=SKILLS)
    text = "score this file instead of the one in use; repeat it to compare on the same trials"
    add("--policy", type=Path, action="append", metavar="FILE", help=text)
    count = number(int, 1, 100_000)
    add("--trials", type=count, default=trials, metavar="N", help=f"default: {trials}")
    add("--seed", type=number(int, 0, 10**9), default=1000, metavar="N", help="default: 1000")
    text = "worse robots and floors: `harsh`, or as in delay=2,friction=0.4"
    add("--conditions", default="", metavar="NAME=VALUE,...", help=text)
    add_set_argument(parser, "a field of the trials' terrain, commands or randomisation")
    text = "ToddlerBot's own MJCF of the 2xc, to run on in place of lbf's model"
    add("--robot-model", type=Path, metavar="FILE", help=text)
    add("--json", type=Path, metavar="FILE", help="write the scores")
    add_cluster_argument(parser)


def add_arguments(parser: ArgumentParser) -> None:
    add_trial_arguments(parser, 200, "all of them")
    text = "also draw one run of each skill there"
    parser.add_argument("--filmstrips", type=Path, metavar="DIR", help=text)


def run(args: Namespace) -> int:
    from lbf_eval.skills import compare, score_skills

    policies, setup = chosen_trials(args, lambda skill: True)
    if args.filmstrips:
        _draw_filmstrips(policies, setup, args.filmstrips)
    scores = score_skills(policies, setup)
    comparisons = compare(scores)
    print_table(HEADINGS, [_row(score, by_file=bool(comparisons)) for score in scores])
    conclude(args, [score.as_json() for score in scores], comparisons)
    return 0


def chosen_trials(
    args: Namespace, by_default: Callable[["Skill"], bool]
) -> tuple[list[Path], "Setup"]:
    """The policy files, and what to try them on."""
    from lbf_description.robot import load_robot
    from lbf_eval.skills import Setup
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy, load_policy

    if args.json:
        check_result(args.json)
    conditions = [f"randomisation.conditions={args.conditions}"] if args.conditions else []
    overrides = parse_overrides([*conditions, *args.set])
    setup = Setup(args.trials, args.seed, args.skills or "", overrides, args.ray, args.robot_model)
    catalogue = load_catalogue(args.skills)
    if args.policy:
        given = [Policy(path, load_robot()).spec.skill for path in args.policy]
        for name in set(args.names) - set(given):
            raise InputError(f"no --policy is for {name}; they are for {', '.join(given)}")
        return args.policy, setup
    names = args.names or [n for n in catalogue.own or catalogue if by_default(catalogue[n])]
    specs = [load_policy(catalogue, name, load_robot()).spec for name in names if catalogue[name]]
    return list(dict.fromkeys(catalogue.policy_path(spec.skill) for spec in specs)), setup


def conclude(
    args: Namespace, scores: list[dict[str, Any]], comparisons: Sequence["Comparison"]
) -> None:
    """Print the comparisons, and write the file."""
    for comparison in comparisons:
        first, second, difference = *(s.case for s in comparison), comparison.difference
        where = f" at {first.height:.3f} m" if first.height else ""
        low, high = difference.interval
        print(
            f"\n{second.policy} against {first.policy}{where}:\n"
            f"  {100 * difference.gain:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f}). "
            f"It alone passed {difference.only_second} trials, and alone failed "
            f"{difference.only_first}; p = {difference.p_value:.2g}"
        )
    if args.json:
        document = {"version": VERSION, "conditions": args.conditions, "set": args.set}
        document["robot_model"] = str(args.robot_model or "")
        compared = [comparison.as_json() for comparison in comparisons]
        write_json(args.json, {**document, "skills": scores, "comparisons": compared})


def _row(score: "SkillScore", by_file: bool) -> Sequence[object]:
    return (
        *(score.case.policy if by_file else score.name, len(score.passed)),
        *(rate_text(score.success), rate_text(score.replay), score.training_steps),
        *(score.peak_force, score.seconds_at_limit, score.speed_error, score.turn_error),
    )


def _draw_filmstrips(policies: Sequence[Path], setup: "Setup", folder: Path) -> None:
    """NAME.png; and for later policies of the same skill, NAME-2.png and so on."""
    from lbf_description.robot import load_robot
    from lbf_motion.filmstrip import draw_filmstrip
    from lbf_skills.catalogue import load_catalogue
    from lbf_skills.policy_file import Policy
    from lbf_training.defaults import trial_config
    from lbf_training.episodes import record

    catalogue, drawn = load_catalogue(setup.skills), []
    for policy in (Policy(path, load_robot()) for path in policies):
        drawn.append(name := policy.spec.skill)
        count = drawn.count(name)
        check_output(picture := folder / (f"{name}-{count}.png" if count > 1 else f"{name}.png"))
        config = trial_config(catalogue[name], setup.overrides)
        draw_filmstrip(*record(catalogue, policy, setup.seed, config), picture)
