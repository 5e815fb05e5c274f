"""`--set FIELD=VALUE`, which changes one field of a config."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from lbf_common.errors import InputError
from lbf_common.yaml_text import load_yaml


def add_set_argument(parser: ArgumentParser, what: str) -> None:
    text = f"change {what}; may be repeated"
    parser.add_argument("--set", action="append", default=[], metavar="FIELD=VALUE", help=text)


def parse_overrides(settings: Sequence[str]) -> dict[str, Any]:
    """Each value is read as YAML, so `3e-4`, `true` and `[64, 64]` mean what they do in a file."""
    overrides: dict[str, Any] = {}
    for setting in settings:
        field, equals, text = (part.strip() for part in setting.partition("="))
        if not (field and equals):
            raise InputError(f"--set {setting}: write FIELD=VALUE, as in ppo.learning_rate=3e-4")
        if field in overrides:
            raise InputError(f"--set: {field} is given twice; remove one")
        overrides[field] = text and load_yaml(text, f"--set {field}")
    return overrides
