"""`lbf python`: the interpreter that lbf itself runs on, for a user's scripts."""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    text = "whatever Python takes: SCRIPT and its arguments, -m MODULE, or nothing for a prompt"
    parser.add_argument("arguments", nargs=REMAINDER, help=text)
    parser.set_defaults(passed_on=[])  # Python's own options, which come first


def run(args: Namespace) -> int:
    os.execv(sys.executable, [sys.executable, *args.passed_on, *args.arguments])
