"""Train skills from their keyframes, sharing out the cores; or train the classifier."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from lbf_cli.flags import add_cluster_argument, number
from lbf_cli.overrides import add_set_argument, parse_overrides
from lbf_cli.test import in_a_clone
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import check_output, lock_folder, write_atomic
from lbf_common.settings import SKILLS
from lbf_eval.workers import Job, report_progress, spread, usable_cores

if TYPE_CHECKING:
    from lbf_skills.catalogue import Catalogue
    from lbf_training.config import TaskConfig

CLASSIFIER = "classifier"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="SKILL", help=f"skills by name, or `{CLASSIFIER}`")
    add("--all", action="store_true", help="every skill; with --skills, those in that folder")
    add("--skills", type=Path, metavar="DIR", help=SKILLS)
    add("--data", type=Path, metavar="DIR", help="for the classifier: the output of `lbf dataset`")
    add(
        "--out",
        type=Path,
        default=Path("runs"),
        metavar="DIR",
        help="a run there resumes (default: runs)",
    )
    add(
        "--steps", type=number(int, 1, 10**10), metavar="N", help="default: what the skill asks for"
    )
    add_set_argument(parser, "any field of the task's config, as in ppo.learning_rate=3e-4")
    add("--seed", type=number(int, 0, 10**9), default=0, metavar="N", help="default: 0")
    add(
        "--adopt",
        action="store_true",
        help="afterwards, put the result to use: in --skills, or else in the clone",
    )
    add_cluster_argument(parser)


def run(args: Namespace) -> int:
    from lbf_skills.catalogue import load_catalogue

    catalogue, classifier = load_catalogue(args.skills), args.names == [CLASSIFIER]
    if args.all == bool(args.names):
        raise InputError(f"give --all, or `{CLASSIFIER}`, or some of: {', '.join(catalogue)}")
    if args.data and not classifier:
        raise InputError(f"--data is for `lbf train {CLASSIFIER}`")
    if args.set and classifier:
        raise InputError("--set is for skills")
    if args.adopt and not (args.skills or in_a_clone()):
        raise InputError("--adopt would write into the installation; give a folder with --skills")
    names = list(dict.fromkeys(args.names or catalogue.own or catalogue))
    for name in set() if classifier else set(names) - set(catalogue):
        raise InputError(unknown_name("skill", name, catalogue))
    for name in () if classifier else names:
        _config(catalogue, name, args)  # so that a mistake in any is named at once
    results = {name: args.out / name / f"{name}.onnx" for name in names}
    for path in results.values():
        check_output(path)

    if classifier:
        from lbf_cli.train_classifier import train_classifier

        with lock_folder(args.out / CLASSIFIER):
            train_classifier(args, catalogue, results[CLASSIFIER])
    else:
        cores = 1 if args.ray else max(1, usable_cores() // len(names))
        jobs = [{"name": name, "args": args, "cores": cores} for name in names]
        list(spread("skills", _train, jobs, args.ray, catalogue.sources()))
    for name, path in results.items():
        if args.adopt:
            write_atomic((place := _place_in_use(name, catalogue)).resolve(), path.read_bytes())
        print(f"{path}" + (f" -> {place}" if args.adopt else " (add --adopt to put it to use)"))
    return 0


def _config(catalogue: "Catalogue", name: str, args: Namespace) -> "TaskConfig":
    from lbf_training.defaults import task_config

    steps = [f"steps={args.steps}"] if args.steps else []
    return task_config(catalogue, name, parse_overrides([*steps, *args.set]))


def _place_in_use(name: str, catalogue: "Catalogue") -> Path:
    from lbf_classifier.model import SHIPPED

    if catalogue.folder:
        return catalogue.folder / f"{name}.onnx"
    return SHIPPED if name == CLASSIFIER else catalogue.policy_path(name)


def _train(job: Job) -> None:
    from lbf_skills.catalogue import load_catalogue
    from lbf_training.run import train_skill

    name, args = job["name"], job["args"]

    def report(stage: str, done: float, remark: str = "") -> None:
        report_progress(name, done, remark or stage)

    report("setting up", 0.0)
    catalogue = load_catalogue(args.skills)
    config = _config(catalogue, name, args)
    train_skill(catalogue, name, args.out / name, config, args.seed, report, job["cores"])
