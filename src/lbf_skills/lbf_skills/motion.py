"""A motion: joint commands for each tick, and the states that go with them."""

import io
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import write_atomic

VERSION = 1


@dataclass(frozen=True)
class Motion:
    """Every array has a row a tick. Command t is the one issued in state t."""

    commands: Array  # (T, 30)
    qpos: Array  # (T, 37): torso position, quaternion (w first), joints
    qvel: Array  # (T, 36)
    soles: Array  # (T, 4, 3): in the order of EFFECTORS
    centre: Array  # (T, 3): of mass
    stride: Array  # (T, 3, 30): a gait's joint offsets per unit of forward, sideways and turn speed

    def __len__(self) -> int:
        return len(self.commands)

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, version=VERSION, **asdict(self))
        write_atomic(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Motion":
        with np.load(path, allow_pickle=False) as arrays:
            if arrays["version"] != VERSION:
                raise InputError(f"{path}: motion format {arrays['version']}; expected {VERSION}")
            return cls(*(arrays[field.name] for field in fields(cls)))
