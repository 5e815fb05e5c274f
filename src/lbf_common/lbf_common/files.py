"""Reading the YAML that users write, and writing files so that an interruption loses nothing."""

import json
import os
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from lbf_common.errors import InputError, unknown_name

MAX_YAML_BYTES = 1_000_000


class Section(BaseModel):
    """A mapping in a user's file: no unknown keys, no NaN, no `yes` for a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        for key, value in data.items() if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown_name("key", key, cls.model_fields))
            if isinstance(value, bool) and cls.model_fields[key].annotation is not bool:
                raise ValueError(f"{key} cannot be {str(value).lower()}")
        return data


class _Loader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would silently drop the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} is given twice; remove one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path, model: type[Model], context: object = None) -> Model:
    """Parse and check a file, or raise an InputError that says where it is wrong."""
    return validate(parse_yaml(path), model, str(path), context)


def parse_yaml(path: Path) -> object:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_YAML_BYTES + 1)
        if len(content) > MAX_YAML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes")
        return yaml.load(content, _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}{error.problem}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not text that YAML can read; save it as UTF-8") from error


def validate(data: object, model: type[Model], source: str, context: object = None) -> Model:
    """Check parsed data, naming `source` and the field in the error."""
    if not isinstance(data, dict):
        raise InputError(f"{source}: expected keys such as {', '.join(model.model_fields)}")
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] not in ("value_error", "missing"):
            problem += f", found {first['input']!r:.60}"
        raise InputError(": ".join(filter(None, [source, place.lstrip("."), problem]))) from error


def write_atomic(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that it is never seen half written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def check_output(path: Path) -> None:
    """Make the folder, and make sure that a file can be created or replaced at `path`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a plain file; give a file's name")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        problem = f"cannot write there ({error.strerror}); choose another folder"
        raise InputError(f"{path}: {problem}") from error


def write_keeping_old(path: Path, content: bytes) -> None:
    """For what took a person's time to measure: the file before stays beside it, with its date."""
    check_output(path)
    if path.exists():
        written = datetime.fromtimestamp(path.stat().st_mtime)
        write_atomic(path.with_name(f"{path.name}.{written:%Y%m%d-%H%M%S}"), path.read_bytes())
    write_atomic(path, content)


def write_json(path: Path, document: object) -> None:
    """A report, laid out for people to read."""
    write_atomic(path, f"{json.dumps(document, indent=2)}\n".encode())
