"""A pair's calibration on disk: ROS's standard camera YAML for each eye, and where each is."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import yaml
from pydantic import BaseModel, Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import Section, read_yaml, write_keeping_old
from lbf_depth.backends import SIZE
from lbf_depth.calibration import FISHEYE, Calibration
from lbf_depth.rectify import Rectifier
from lbf_description.robot import SIDES

DEVICES = "cameras.yaml"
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
    left, right = (_read_lens(folder / f"{side}.yaml") for side in SIDES)
    try:
        Rectifier(left, right, SIZE)
    except InputError as error:
        raise InputError(f"{folder}: {error}") from error
    paths = [folder / Path(path).expanduser() for path in (devices.left, devices.right)]
    return Cameras((paths[0], paths[1]), (left, right))


def _read_lens(path: Path) -> Calibration:
    stored, arrays = read_yaml(path, _CameraFile), list[Array]()
    for key, shape in ARRAYS.items():
        if len(data := getattr(stored, key).data) != np.prod(shape):
            raise InputError(f"{path}: {key}: has {len(data)} numbers; expected {np.prod(shape)}")
        arrays.append(np.reshape(data, shape))
    return Calibration((stored.image_width, stored.image_height), *arrays)


def write_cameras(folder: Path, cameras: Cameras) -> None:
    files: dict[str, dict[str, object]] = {DEVICES: {"version": 1}}
    for side, path, lens in zip(SIDES, *cameras, strict=True):
        files[DEVICES][side] = str(path.absolute())
        stored = files.setdefault(f"{side}.yaml", {})
        stored |= {"image_width": lens.size[0], "image_height": lens.size[1]}
        stored |= {"camera_name": side, "distortion_model": FISHEYE}
        arrays = (lens.matrix, lens.distortion, lens.rotation, lens.projection)
        for key, array in zip(ARRAYS, map(np.atleast_2d, arrays), strict=True):
            stored[key] = {
                "rows": len(array),
                "cols": array.shape[1],
                "data": array.ravel().tolist(),
            }
    for name, content in files.items():
        text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None)
        write_keeping_old(folder / name, text.encode())
