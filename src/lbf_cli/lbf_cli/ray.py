"""`lbf ray`: Ray's own command, in the environment that lbf's jobs need."""

import os
from argparse import REMAINDER, ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    text = "whatever Ray's command takes, such as `start --head` or `stop`"
    parser.add_argument("arguments", nargs=REMAINDER, help=text)
    parser.set_defaults(passed_on=[])  # Ray's own options, which come first


def run(args: Namespace) -> int:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    from ray.scripts.scripts import cli

    return cli([*args.passed_on, *args.arguments] or ["--help"], prog_name="lbf ray")
