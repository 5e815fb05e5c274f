"""What each servo's encoder reads with its motor at zero: the file `zeros.yaml`."""

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import yaml
from pydantic import AfterValidator, BaseModel, Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section, read_yaml, write_keeping_old
from lbf_description.robot import load_robot

NAME = "zeros.yaml"
Radians = Annotated[float, Field(ge=-4 * math.pi, le=4 * math.pi, allow_inf_nan=False)]


def _complete(by_motor: dict[str, object]) -> dict[str, object]:
    motors = load_robot().motors
    for name in by_motor.keys() - motors:
        raise ValueError(unknown_name("motor", name, motors))
    if missing := [name for name in motors if name not in by_motor]:
        raise ValueError(f"has no zero for {', '.join(missing)}; calibrate again")
    return by_motor


class _ZerosFile(Section):
    version: Literal[1]
    zeros: Annotated[dict[str, Radians], AfterValidator(_complete)]


class _Motor(BaseModel):
    zero_pos: Radians


class _MotorsFile(BaseModel):
    """ToddlerBot's own `motors.yml`, of which the rest is not ours to judge."""

    motors: Annotated[dict[str, _Motor], AfterValidator(_complete)]


def read_zeros(folder: Path) -> Array:
    """Radians, in the order of the bus IDs."""
    if not (folder / NAME).exists():
        raise InputError(f"{folder / NAME}: no such file; make it with `lbf calibrate zeros`")
    zeros = read_yaml(folder / NAME, _ZerosFile).zeros
    return np.array([zeros[name] for name in load_robot().motors])


def read_motors_file(path: Path) -> Array:
    motors = read_yaml(path, _MotorsFile).motors
    return np.array([motors[name].zero_pos for name in load_robot().motors])


def write_zeros(folder: Path, zeros: Array) -> None:
    by_motor = dict(zip(load_robot().motors, (zeros % math.tau).round(5).tolist(), strict=True))
    text = yaml.safe_dump({"version": 1, "zeros": by_motor}, sort_keys=False)
    write_keeping_old(folder / NAME, text.encode())
