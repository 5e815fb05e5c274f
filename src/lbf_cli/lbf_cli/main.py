"""Parses the command line and runs a verb. Only the chosen verb's module is imported."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from lbf_bringup.environment import default_environment
from lbf_common.errors import BrokenRunError, InputError

# The words of a command -> its summary. Its code is the module that joins the words with "_".
VERBS = {
    "sim": "run a course in simulation",
    "replay": "show a recorded run on the web page, or say why it failed",
    "train": "train a skill, or the classifier",
    "eval skills": "score each skill on its own",
    "eval courses": "score whole runs over many seeds",
    "eval faults": "score how the robot bears passing and lasting faults",
    "eval falls": "score bracing for a fall, and getting up under or beside things",
    "eval classifier": "score the classifier on scenes that it has not seen",
    "eval heights": "plot each skill's success against the height of its obstacle",
    "eval depth": "score a stereo back end against simulated truth",
    "motion edit": "edit a skill's keyframes in the browser",
    "motion check": "name what is wrong with each keyframe, and draw the motion",
    "motion play": "play keyframes open loop and slowed down, before any training",
    "motion repair": "find the commands that carry the robot along the keyframes",
    "motion import": "turn one of ToddlerBot's own motion files into a skill file",
    "dataset": "turn recordings into labelled depth, for the classifier",
    "calibrate zeros": "record what each servo reads with its motor at zero",
    "calibrate cameras": "calibrate the fisheye pair from a checkerboard",
    "doctor": "check a robot's devices and files, without moving it",
    "engine": "build a stereo network's TensorRT engine",
    "emulate": "serve an emulated robot's devices, for the driver to open",
    "python": "run a script of yours, with lbf and its libraries importable",
    "ray": "install Ray, and start or stop this machine's part of a cluster",
    "bench": "measure the speed figures",
    "test": "check style and types, and run the tests",
}
GROUPS = {
    "eval": "score skills, courses, the classifier or depth on held-out seeds",
    "calibrate": "measure what is particular to one robot",
    "motion": "work on keyframes",
}
INTERRUPTED = 130  # the shell's code for Ctrl-C


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def build_parser(arguments: Sequence[str]) -> Parser:
    parser = Parser(prog="lbf", description="Whole-body locomotion for the ToddlerBot humanoid.")
    verbs = parser.add_subparsers(required=True, metavar="VERB", title="verbs")
    groups = {"": verbs}
    for name, summary in GROUPS.items():
        subjects = verbs.add_parser(name, help=summary, description=summary)
        groups[name] = subjects.add_subparsers(required=True, metavar="SUBJECT")
    for command, summary in VERBS.items():
        group, _, name = command.rpartition(" ")
        verb = groups[group].add_parser(name, help=summary, description=summary)
        words = command.split()
        if list(arguments[: len(words)]) == words:
            module = import_module(f"lbf_cli.{'_'.join(words)}")
            module.add_arguments(verb)
            verb.set_defaults(run=module.run)
    return parser


def parse(arguments: Sequence[str]) -> Namespace:
    """A verb that sets a default for `passed_on` gets the arguments that it does not know."""
    parser = build_parser(arguments)
    args, unknown = parser.parse_known_args(arguments)
    if unknown and "passed_on" not in args:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    args.passed_on = unknown
    return args


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0: done; 1: ran and failed; 2: bad input."""
    arguments = sys.argv[1:] if arguments is None else arguments
    os.environ.update(default_environment())
    try:
        args = parse(arguments or ["--help"])
        return int(args.run(args))
    except InputError as error:
        print("lbf:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenRunError as error:
        print(f"lbf: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:  # pip leaves out the large libraries unless asked
        print(f"lbf: {error}; docs/install.md says what this command needs", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("lbf: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`; Python would fail again on flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
