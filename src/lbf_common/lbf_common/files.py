"""Reading the YAML that users write, and writing files so that an interruption loses nothing."""

import errno
import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, get_args
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from lbf_common.errors import InputError, OutputError, unknown_name
from lbf_common.yaml_text import Numeral, load_yaml

MAX_YAML_BYTES = 1_000_000
CURES = {  # by pydantic's type of error
    "float_parsing": "; write a plain number such as 0.5, with no unit",
    "int_parsing": "; write a whole number such as 2000",
    "bool_parsing": "; write true or false",
    "string_type": "; if that is a name, put it in quotes",
}
INPUT_SUFFIXES = {".yaml", ".yml", ".onnx", ".disabled", ".stl", ".obj", ".ply", ".xml", ".lz4"}
PICTURE_SUFFIXES = {".png", ".mp4", ".mkv", ".mov"}


class Section(BaseModel):
    """A mapping in a user's file: no unknown keys, no NaN, no `true` for a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        meant = {}
        for key, value in data.items():
            if key not in cls.model_fields:
                raise ValueError(unknown_name("key", key, cls.model_fields))
            kind: Any = cls.model_fields[key].annotation
            if isinstance(value, dict) and not value and not _takes_empty(kind):
                continue  # `feet:` is `feet: {}`, but `height:` is no height
            if isinstance(value, bool | dict | list) and _takes_no_bool(kind) and _has_bool(value):
                raise ValueError(f"{key} cannot be true or false")
            is_name = isinstance(value, Numeral) and kind in (str, str | None)
            meant[key] = value.text if is_name else value
        return meant


@cache
def _takes_empty(annotation: Any) -> bool:
    try:
        TypeAdapter(annotation).validate_python({})
    except ValidationError:
        return False
    return True


@cache
def _takes_no_bool(annotation: Any) -> bool:
    """Nor a model, which checks its own."""
    is_model = hasattr(annotation, "model_fields")
    inner = all(map(_takes_no_bool, get_args(annotation)))
    return inner and not is_model and annotation not in (bool, Any, object)


def _has_bool(value: object) -> bool:
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        # A policy's reference has thousands of rows of plain numbers.
        return set(map(type, items)) != {float} and any(map(_has_bool, items))
    return isinstance(value, bool)


Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path, model: type[Model], context: object = None) -> Model:
    """Parse and check a file, or raise an InputError that says where it is wrong."""
    return validate(parse_yaml(path), model, str(path), context)


def parse_yaml(path: Path) -> object:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_YAML_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_YAML_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES:,} bytes")
    return deepcopy(_load_once(content, str(path)))


_load_once = lru_cache(maxsize=64)(load_yaml)  # a run reads its course and skills in several nodes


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
            problem += f", found {first['input']!r:.60}{CURES.get(first['type'], '')}"
        raise InputError(": ".join(filter(None, [source, place.lstrip("."), problem]))) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk, a read-only folder and the like into an OutputError that names `path`."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cure = "free some space" if full else "choose another folder"
        raise OutputError(f"{path}: cannot write there ({error.strerror}); {cure}") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a hidden file to fill, which then takes the place of `path` in one step.

    After an error or a power cut, `path` is as it was. A link is followed, and the mode is kept.
    """
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid4().hex}.partial")
    with writing(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            _sync(partial)
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
            _sync(target.parent)
        finally:
            partial.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomic(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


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


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Before the work: make the folder, and refuse an unwritable place or one of `inputs`."""
    with writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a plain file; give a file's name")
        if os.path.realpath(path) in map(os.path.realpath, inputs):
            raise InputError(f"{path}: this run already uses that file; choose another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()


def check_result(path: Path, inputs: Iterable[Path] = ()) -> None:
    """`check_output` for a report, plot or video that the user names.

    It may replace an earlier result, but never a skill, policy, course or other work of theirs.
    """
    check_output(path, inputs)
    suffixes = {name.suffix.lower() for name in (path, path.resolve())}
    for suffix in suffixes & INPUT_SUFFIXES:
        raise InputError(f"{path}: {suffix} files are lbf's inputs; choose another ending")
    with writing(path):
        if path.exists() and not suffixes <= PICTURE_SUFFIXES and not _is_report(path.read_bytes()):
            raise InputError(f"{path}: exists, and is not a report; choose another name")


def _is_report(content: bytes) -> bool:
    """An empty file counts, as from `mktemp`. A course may be written as JSON, and does not."""
    try:
        document = json.loads(content.strip() or b"{}")
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and ("obstacles" not in document or "finished" in document)


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other commands on this machine from writing in it meanwhile.

    The lock is the kernel's: it leaves no file, and ends with the process, however that dies.
    """
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            problem = "another lbf command is writing there; wait for it, or choose another folder"
            raise InputError(f"{folder}: {problem}") from None
        yield
    finally:
        os.close(descriptor)
