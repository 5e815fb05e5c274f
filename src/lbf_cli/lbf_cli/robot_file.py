"""An owner's robot.yaml, read as the launch file's nodes will read it."""

from argparse import ArgumentError, ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from lbf_cli.flags import add_flags, given
from lbf_common.errors import InputError
from lbf_common.files import parse_yaml


def configured(path: Path, node: str, settings: Any) -> dict[str, Any]:
    """The fields of `settings` that the file, if there is one, gives to that node."""
    document = parse_yaml(path) if path.exists() else None
    values, flags = _parameters(path, document or {}, "", node), []
    for field in fields(settings):
        if (value := values.get(field.name)) is None:
            continue
        if isinstance(field.default, float) and isinstance(value, int):
            raise InputError(f"{path}: {field.name}: ROS needs a decimal point; write {value}.0")
        if isinstance(value, list) and len({isinstance(item, int) for item in value}) > 1:
            raise InputError(f"{path}: {field.name}: ROS needs a decimal point in all, or in none")
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        flags.append(f"--{field.name.replace('_', '-')}={text}")
    add_flags(parser := ArgumentParser(exit_on_error=False), settings)
    try:
        return given(parser.parse_args(flags), settings)
    except ArgumentError as error:
        raise InputError(f"{path}: {error}") from error


def _parameters(path: Path, section: object, name: str, node: str) -> dict[str, Any]:
    """Those for `node` in a section, which may be a namespace with more sections in it."""
    if not isinstance(section, dict):
        raise InputError(
            f"{path}: put each parameter under a node, such as `/**/{node}:`, and under that "
            "`ros__parameters:`"
        )
    if isinstance(own := section.get("ros__parameters"), dict) and name:
        return own if name.rpartition("/")[2] in (node, "*", "**") else {}
    found = [_parameters(path, inner, key, node) for key, inner in section.items()]
    return {key: value for values in found for key, value in values.items()}
