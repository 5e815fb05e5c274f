"""A pair's calibration on disk: ROS's standard camera YAML for each eye, and where each is."""

import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import yaml
from pydantic import BaseModel, Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import Section, read_yaml, validate, write_keeping_old
from lbf_common.yaml_text import load_yaml
from lbf_depth.backends import SIZE
from lbf_depth.calibration import FISHEYE, Calibration
from lbf_depth.rectify import Rectifier
from lbf_description.robot import SIDES

DEVICES = "cameras.yaml"
MAX_BYTES = 100_000
# The file's key for each of a calibration's arrays, and its shape.
ARRAYS = {
    "camera_matrix": (3, 3),
    "distortion_coefficients": (4,),
    "rectification_matrix": (3, 3),
    "projection_matrix": (3, 4),
}


class _Matrix(BaseModel):
    data: list[Annotated[float, Field(allow_inf_nan=False)]]


class _CameraFile(BaseModel):
    """Other tools write these too, so keys that we do not use are let be."""

    image_width: int = Field(gt=0, le=10_000)
    image_height: int = Field(gt=0, le=10_000)
    distortion_model: Literal["equidistant", "fisheye"]
    camera_matrix: _Matrix
    distortion_coefficients: _Matrix
    rectification_matrix: _Matrix
    projection_matrix: _Matrix


class _DevicesFile(Section):
    version: Literal[1]
    left: str
    right: str


class Cameras(NamedTuple):
    paths: tuple[Path, Path]
    lenses: tuple[Calibration, Calibration]


def read_cameras(folder: Path) -> Cameras:
    """Refuses a calibration that depth could not use."""
    for path in (folder / name for name in (DEVICES, *(f"{side}.yaml" for side in SIDES))):
        if not path.exists():
            raise InputError(f"{path}: no such file; make it with `lbf calibrate cameras`")
    devices = read_yaml(folder / DEVICES, _DevicesFile)
    paths = [folder / Path(path).expanduser() for path in (devices.left, devices.right)]
    return Cameras((paths[0], paths[1]), read_lenses(folder))


def read_lenses(folder: Path) -> tuple[Calibration, Calibration]:
    left, right = (_read_lens(folder / f"{side}.yaml") for side in SIDES)
    return check_lenses((left, right), folder)


def check_lenses(
    lenses: tuple[Calibration, Calibration], source: Path
) -> tuple[Calibration, Calibration]:
    try:
        Rectifier(*lenses, SIZE)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    return lenses


def read_small(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path}: larger than any calibration; the limit is {MAX_BYTES:,} bytes"
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def load_any_yaml(content: bytes, path: Path) -> object:
    """OpenCV's FileStorage writes YAML but for its first line and its tags."""
    return load_yaml(re.sub(rb"%YAML[: ]1\.0|!!opencv-matrix", b"", content), str(path))


def _read_lens(path: Path) -> Calibration:
    data = load_any_yaml(read_small(path), path)
    if isinstance(data, dict) and "camera_matrix" not in data:
        raise InputError(
            f"{path}: has no camera_matrix, so it is not in ROS's format; if it holds a whole "
            "stereo calibration, import it with `lbf calibrate cameras --from`"
        )
    stored, arrays = validate(data, _CameraFile, str(path)), list[Array]()
    for key, shape in ARRAYS.items():
        if len(data := getattr(stored, key).data) != np.prod(shape):
            raise InputError(f"{path}: {key}: has {len(data)} numbers; expected {np.prod(shape)}")
        arrays.append(np.reshape(data, shape))
    return Calibration((stored.image_width, stored.image_height), *arrays)


def write_cameras(folder: Path, cameras: Cameras) -> None:
    write_lenses(folder, cameras.lenses)
    paths = {side: str(path.absolute()) for side, path in zip(SIDES, cameras.paths, strict=True)}
    _write(folder / DEVICES, {"version": 1, **paths})


def write_lenses(folder: Path, lenses: tuple[Calibration, Calibration]) -> None:
    for side, lens in zip(SIDES, lenses, strict=True):
        stored: dict[str, object] = {"image_width": lens.size[0], "image_height": lens.size[1]}
        stored |= {"camera_name": side, "distortion_model": FISHEYE}
        arrays = (lens.matrix, lens.distortion, lens.rotation, lens.projection)
        for key, array in zip(ARRAYS, map(np.atleast_2d, arrays), strict=True):
            stored[key] = {
                "rows": len(array),
                "cols": array.shape[1],
                "data": array.ravel().tolist(),
            }
        _write(folder / f"{side}.yaml", stored)


def _write(path: Path, content: dict[str, object]) -> None:
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None)
    write_keeping_old(path, text.encode())
