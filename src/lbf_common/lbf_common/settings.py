"""Settings that are written once, as a dataclass, and serve as parameters and flags alike."""

from dataclasses import field
from pathlib import Path
from typing import TypeVar

Value = TypeVar("Value", bool, int, float, str)
SKILLS = "a folder of your own skills, added to the shipped ones"
CONFIG = "the folder of this robot's calibrations; empty: ~/.config/lbf"


def setting(
    default: Value,
    description: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    listed: bool = False,
) -> Value:
    """A `listed` setting is text with commas, which a parameter file may also give as a list."""
    about = {"description": description, "limits": limits, "choices": choices, "listed": listed}
    return field(default=default, metadata=about)


def config_folder(given: str) -> Path:
    """Where a robot's own calibrations are kept."""
    return Path(given or "~/.config/lbf").expanduser()
