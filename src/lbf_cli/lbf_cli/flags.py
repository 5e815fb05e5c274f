"""Command-line flags from a dataclass of settings, which has their help, types and ranges."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from typing import Any

RENAMED = {"push_time": "--push"}
WORDS = {
    **dict.fromkeys(("video", "json", "weights"), "FILE"),
    **dict.fromkeys(("config", "emulated", "skills"), "DIR"),
    **dict.fromkeys(("seed", "imus"), "N"),
    **dict.fromkeys(("time_limit", "reply_timeout", "timeout"), "S"),
    "robot_model": "MJCF",
    "depth_rate": "HZ",
    "exposure_ms": "MS",
    "push_time": "T",
}


def add_flags(parser: ArgumentParser, settings: Any, names: Iterable[str] = ()) -> None:
    """For the named fields, or else all."""
    by_name = {field.name: field for field in fields(settings)}
    for name in names or by_name:
        default, about = by_name[name].default, by_name[name].metadata
        if isinstance(default, bool):
            options: dict[str, Any] = {"action": "store_true", "default": None}
        elif about["limits"]:
            options = {"metavar": WORDS.get(name), "type": number(type(default), *about["limits"])}
        else:
            options = {"metavar": WORDS.get(name), "choices": about["choices"] or None}
        shown = "" if default is False or default == "" else f" (default: {default})"
        parser.add_argument(flag_of(name), dest=name, help=about["description"] + shown, **options)


def flag_of(name: str) -> str:
    return RENAMED.get(name, f"--{name.replace('_', '-')}")


def add_cluster_argument(parser: ArgumentParser) -> None:
    text = "run on this Ray cluster, whose machines share this folder and the installation"
    parser.add_argument("--ray", metavar="ADDRESS", help=text)


def given(args: Namespace, settings: Any, names: Iterable[str] = ()) -> dict[str, Any]:
    """Only those on the command line, so that the parameter files decide the rest."""
    values = {
        name: getattr(args, name, None) for name in names or (f.name for f in fields(settings))
    }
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
