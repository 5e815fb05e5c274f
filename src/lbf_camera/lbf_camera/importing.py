"""A stereo calibration that another program made, and which camera it calls the left."""

import io
import pickle
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from lbf_camera.capture import SIZE
from lbf_camera.files import check_lenses, load_any_yaml, read_lenses, read_small
from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.backends import OpenCvBackend
from lbf_depth.calibration import Calibration, calibrate_either_order, is_rotation
from lbf_depth.stereo import CLEARLY_MORE, Stereo

# What cv2.fisheye.stereoCalibrate returns, by the names that it is usually saved under.
SHAPES = {"K1": (3, 3), "D1": (4,), "K2": (3, 3), "D2": (4,), "R": (3, 3), "T": (3,)}
OTHER_NAMES = {"K1": "M1", "K2": "M2"}
OFF_CENTRE = 0.15  # share of the image's size by which a lens's centre may miss its middle


def import_lenses(path: Path) -> tuple[Calibration, Calibration]:
    """Left and right, from a pickle, a YAML file, or a folder that ROS's calibrator wrote."""
    if path.is_dir():
        return read_lenses(path)
    content = read_small(path)
    pickled = content.startswith(pickle.PROTO)
    stored = _unpickle(content, path) if pickled else load_any_yaml(content, path)
    k1, d1, k2, d2, rotation, translation = (_array(stored, key, path) for key in SHAPES)
    if not is_rotation(rotation):
        raise InputError(f"{path}: R is not a rotation")
    if any(np.abs(matrix[:2, 2] / SIZE - 0.5).max() > OFF_CENTRE for matrix in (k1, k2)):
        raise InputError("{}: was not made at {}x{}, as the cameras are run".format(path, *SIZE))
    lenses, _ = calibrate_either_order(SIZE, (k1, d1), (k2, d2), rotation, translation)
    return check_lenses(lenses, path)


def left_is_first(
    lenses: tuple[Calibration, Calibration], pairs: Iterable[tuple[Array, Array]]
) -> bool:
    """Match the cameras' images both ways round. If neither works, these are not their lenses."""
    orders = {step: Stereo(*lenses, OpenCvBackend()) for step in (1, -1)}
    faults = ["no images came"]
    for pair in pairs:
        grey = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in pair]
        depths = [stereo.depth(*grey[::step]) for step, stereo in orders.items()]
        given, crossed = (np.isfinite(depth.image).mean() for depth in depths)
        if max(given, crossed) > CLEARLY_MORE * min(given, crossed):
            return bool(given > crossed)
        faults = [depth.fault or "stereo matches as well both ways round" for depth in depths]
    raise InputError(
        f"{faults[0]}; face something textured and lit, half a metre away. "
        "A calibration fits only the pair of cameras that it was made on"
    )


def _array(stored: object, key: str, path: Path) -> Array:
    found = stored if isinstance(stored, dict) else {}
    if (value := found.get(key, found.get(OTHER_NAMES.get(key, key)))) is None:
        raise InputError(
            f"{path}: has no {key}; expected {', '.join(SHAPES)}, as in ToddlerBot's "
            "calibration.pkl, or a folder with left.yaml and right.yaml"
        )
    try:
        if isinstance(value, _Pickled):
            value = value.numbers()
        array = np.array(value["data"] if isinstance(value, dict) else value, float)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path}: {key} is not an array of numbers") from error
    if array.size != (size := np.prod(SHAPES[key])) or not np.isfinite(array).all():
        model = ", of OpenCV's fisheye model" * key.startswith("D")
        raise InputError(f"{path}: {key} must be {size} finite numbers{model}")
    return array.reshape(SHAPES[key])


class _Pickled:
    """Stands in for numpy's arrays and dtypes in a pickle, and only notes what it is given."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments: Any = arguments
        self.state: Any = None

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def numbers(self) -> Array:
        if self.state:
            _, shape, dtype, fortran, data = self.state
        else:  # protocol 5
            data, dtype, shape, order = self.arguments[:4]
            fortran = order == "F"
        kind = np.dtype({"f4": "f4", "f8": "f8"}[dtype.arguments[0]]).newbyteorder(dtype.state[1])
        return np.frombuffer(data, kind).reshape(shape, order="F" if fortran else "C")


class _Unpickler(pickle.Unpickler):
    """A pickle runs code only through the names that it looks up, and here it gets none."""

    def find_class(self, module: str, name: str) -> type:
        if module.partition(".")[0] != "numpy":
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return type(name, (_Pickled,), {})  # a new class each time, since a pickle can alter it


def _unpickle(content: bytes, path: Path) -> object:
    try:
        return _Unpickler(io.BytesIO(content)).load()
    except Exception as error:  # a damaged pickle raises nearly anything
        raise InputError(f"{path}: not a pickle of plain arrays: {error}") from error
