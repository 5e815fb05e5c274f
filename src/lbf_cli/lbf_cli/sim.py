"""Run the robot through a simulated course."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from typing import Any

from lbf_sim.settings import Settings

# The bridge's parameter behind each flag, and the word for its value.
FLAGS = {
    "--course": ("course", "COURSE"),
    "--seed": ("seed", "N"),
    "--view": ("view", None),
    "--video": ("video", "FILE"),
    "--json": ("json", "FILE"),
    "--robot": ("robot", None),
    "--robot-model": ("robot_model", "MJCF"),
    "--depth-rate": ("depth_rate", "HZ"),
    "--push": ("push_time", "T"),
    "--cameras": ("cameras", None),
    "--time-limit": ("time_limit", "S"),
    "--realtime": ("realtime", None),
}
SETTINGS = {setting.name: setting for setting in fields(Settings)}


def add_arguments(parser: ArgumentParser) -> None:
    add_flags(parser, FLAGS)


def run(args: Namespace) -> int:
    from lbf_sim.course import load_course

    given = given_settings(args, FLAGS)
    settings = Settings(**given)
    load_course(settings.course)  # mistakes are reported before the slow imports
    settings.check_outputs()

    return 0 if simulate(given)["finished"] else 1


def simulate(settings: dict[str, Any]) -> dict[str, Any]:
    """One run's report. The runner's graph is cut off from any robot, so it need not listen."""
    from lbf_cli.runner import run_graph

    return run_graph({"bridge": {**settings, "listen": 0.0}})


def add_flags(parser: ArgumentParser, flags: Iterable[str]) -> None:
    """Help, type and range come from the bridge's own settings."""
    for flag in flags:
        name, word = FLAGS[flag]
        default, about = SETTINGS[name].default, SETTINGS[name].metadata
        if isinstance(default, bool):
            options: dict[str, Any] = {"action": "store_true", "default": None}
        elif about["limits"]:
            options = {"metavar": word, "type": number(type(default), *about["limits"])}
        else:
            options = {"metavar": word, "choices": about["choices"] or None}
        shown = "" if default is False or default == "" else f" (default: {default})"
        parser.add_argument(flag, dest=name, help=about["description"] + shown, **options)


def given_settings(args: Namespace, flags: Iterable[str]) -> dict[str, Any]:
    """Only those on the command line, so that the parameter files decide the rest."""
    values = {FLAGS[flag][0]: getattr(args, FLAGS[flag][0]) for flag in flags}
    return {name: value for name, value in values.items() if value is not None}


def number(kind: type, low: float, high: float) -> Callable[[str], Any]:
    """An argparse type for a number within limits."""

    def parse(text: str) -> Any:
        with suppress(ValueError):
            if low <= kind(text) <= high:
                return kind(text)
        wanted = "a whole number" if kind is int else "a number"
        raise ArgumentTypeError(f"{text!r} is not {wanted} from {low:.10g} to {high:.10g}")

    return parse
