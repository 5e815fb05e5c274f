"""`lbf test`: style, types and tests of the checkout that this file is in."""

import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from lbf_common.errors import InputError

ROOT = Path(__file__).resolve().parents[3]
SOURCES = [*map(str, sorted(ROOT.glob("src/*/lbf_*"))), "launch", "tools", "lbf"]
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy", *SOURCES])
# No more workers: several tests run a process for each node, in real time.
SUITE = ["pytest", "--numprocesses=auto", "--maxprocesses=2", "--dist=loadfile", "-mnot thorough"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Other arguments go to pytest, and leave out ruff and mypy: `lbf test -k depth`, "
        "`lbf test src/lbf_sim`, `lbf test -m 'not slow'`. The few longest tests need "
        "`lbf test -m thorough`."
    )
    parser.set_defaults(passed_on=[])


def in_a_clone() -> bool:
    return Path(__file__).resolve() == (ROOT / "src" / "lbf_cli" / "lbf_cli" / "test.py")


def run(args: Namespace) -> int:
    if not in_a_clone():
        raise InputError("the tests are not installed; run ./lbf test in a clone")
    if args.passed_on:  # paths among them are the caller's
        here = Path.cwd() if any(map(_is_path, args.passed_on)) else ROOT
        return 0 if _passes(["pytest", *args.passed_on], here) else 1
    failed = [check[0] for check in (*CHECKS, SUITE) if not _passes(check, ROOT)]
    if failed:
        print(f"lbf: failed: {', '.join(dict.fromkeys(failed))}", file=sys.stderr)
    return 1 if failed else 0


def _is_path(argument: str) -> bool:
    return Path(argument.partition("::")[0]).exists()


def _passes(command: list[str], folder: Path) -> bool:
    return subprocess.run([sys.executable, "-P", "-m", *command], cwd=folder).returncode == 0
