"""A digest of everything that a result depends on."""

import hashlib
import pkgutil
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

LIBRARIES = ("mujoco", "numpy", "onnxruntime", "opencv", "scipy")  # those that shape an outcome


def fingerprint(inputs: Sequence[Path] = ()) -> str:
    """Changes whenever code, weights, a library or one of `inputs` does."""
    specs = filter(None, map(find_spec, _packages()))
    folders = [Path(folder) for spec in specs for folder in spec.submodule_search_locations or ()]
    files = [file for folder in folders for file in sorted(folder.rglob("*"))]
    files = [file for file in files if file.is_file() and "__pycache__" not in file.parts]
    contents = [digest(file.read_bytes()) for file in [*files, *inputs]]
    return digest(" ".join([*_libraries(), *contents]))


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


@cache
def _packages() -> list[str]:
    return sorted({found.name for found in pkgutil.iter_modules() if found.name.startswith("lbf_")})


@cache
def _libraries() -> list[str]:
    return sorted(
        {f"{d.name} {d.version}" for d in distributions() if d.name.startswith(LIBRARIES)}
    )
