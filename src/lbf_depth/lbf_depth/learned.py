"""Foundation Stereo and its relatives: what their exports take, whatever runs them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.networks import import_onnxruntime
from lbf_depth.backends import SIZE
from lbf_depth.settings import PROVIDERS

# The inputs' names -> what to subtract from RGB values of 0 to 255, and to divide them by.
EXPORTS: dict[tuple[str, ...], tuple[list[float], list[float]]] = {
    ("left", "right"): ([0.0] * 3, [1.0] * 3),
    ("left_image", "right_image"): ([123.675, 116.28, 103.53], [58.395, 57.12, 57.375]),
}
CACHE = Path("~/.cache/lbf")

Run = Callable[[Mapping[str, Array]], Array]  # from inputs by name to the first output


def input_shape(declared: Sequence[Any]) -> tuple[int, int, int, int]:
    """An export's own, with the paper's size where it leaves that open."""
    wanted = (1, 3, SIZE[1], SIZE[0])
    batch, channels, height, width = (
        size if isinstance(size, int) and size > 0 else default
        for size, default in zip(declared, wanted, strict=True)
    )
    return batch, channels, height, width


def checked_shape(path: Path, inputs: Mapping[str, Sequence[Any]]) -> tuple[int, int, int, int]:
    """That of both images, if these are the inputs of an export that we know."""
    shapes = {input_shape(shape) if len(shape) == 4 else (0, 0, 0, 0) for shape in inputs.values()}
    if tuple(sorted(inputs)) not in EXPORTS or len(shapes) != 1 or min(shapes)[:2] != (1, 3):
        names = " or ".join(map(" and ".join, EXPORTS))
        raise InputError(
            f"{path}: expected the inputs {names}, as [1, 3, H, W]; found {dict(inputs)}"
        )
    return min(shapes)


class LearnedBackend:
    encoding = "rgb8"

    def __init__(self, path: Path, inputs: Mapping[str, Sequence[Any]], run: Run) -> None:
        height, width = checked_shape(path, inputs)[2:]
        self._names, self._run, self.size = tuple(sorted(inputs)), run, (width, height)
        self._mean, self._spread = np.array(EXPORTS[self._names], np.float32)

    def disparity(self, left: Array, right: Array) -> Array:
        planes = [
            ((image - self._mean) / self._spread).transpose(2, 0, 1) for image in (left, right)
        ]
        batches = [np.ascontiguousarray(image[None], np.float32) for image in planes]
        output = self._run(dict(zip(self._names, batches, strict=True)))
        disparity = np.array(output, np.float32).reshape(self.size[::-1])
        disparity[np.isinf(disparity)] = np.nan  # an overflow, not something near
        return disparity


def on_onnxruntime(path: Path, provider: str) -> LearnedBackend:
    onnxruntime, name, options = import_onnxruntime(), PROVIDERS[provider], dict[str, Any]()
    if name not in onnxruntime.get_available_providers():
        raise InputError(
            f"this onnxruntime has no {name}; install onnxruntime-gpu in its place. "
            "A Jetson's comes from NVIDIA's index, not PyPI: see docs/robot.md"
        )
    if provider == "tensorrt":
        (cache := CACHE.expanduser() / "onnxruntime").mkdir(parents=True, exist_ok=True)
        options = {
            "trt_fp16_enable": True,
            "trt_engine_cache_enable": True,
            "trt_engine_cache_path": str(cache),
        }
    settings = onnxruntime.SessionOptions()
    settings.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = onnxruntime.InferenceSession(str(path), settings, [(name, options)])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path}: not a usable ONNX file: {error}") from error
    session.disable_fallback()
    if session.get_providers()[0] != name:  # with a library missing, it only logs and carries on
        raise InputError(f"{name} did not start; onnxruntime's messages above say what it lacks")
    inputs = {port.name: port.shape for port in session.get_inputs()}
    return LearnedBackend(path, inputs, lambda feeds: session.run(None, dict(feeds))[0])
