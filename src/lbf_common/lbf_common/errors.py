"""The errors that reach a user as one line."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something the user gave is wrong. The message names the file, the field and the cure."""


class OutputError(InputError):
    """A file could not be written. Whatever was there before is unchanged."""


class BrokenRunError(Exception):
    """A worker or a node failed. That says nothing about the robot, so it is no result."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and what would have been."""
    names = list(known)
    close = get_close_matches(str(name).lower(), names, n=1)
    guess = f" (did you mean {close[0]!r}?)" if close else ""
    return f"unknown {kind} {name!r}{guess}; use one of: {', '.join(names)}"


def plain(text: str) -> str:
    """Text from another node or a file, without the characters that a terminal would act on."""
    return "".join(char if char.isprintable() else " " for char in text)
