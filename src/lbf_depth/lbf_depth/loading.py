"""Choosing a stereo back end. Each proves itself first, and none stands in for another."""

from pathlib import Path

import cv2
import numpy as np

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import write_atomic
from lbf_depth.backends import Backend, OpenCvBackend
from lbf_depth.engines import TensorRt
from lbf_depth.learned import on_onnxruntime
from lbf_depth.settings import BACKENDS, Matcher

SHIFT = 8  # px
PASS_SHARE = 0.9  # of the pixels, which must be within 1 px of it


def load_backend(matcher: Matcher) -> Backend:
    backend: Backend
    if matcher.backend == "opencv":
        if matcher.weights:
            raise InputError("opencv takes no `weights`; set `backend` to tensorrt or onnxruntime")
        backend = OpenCvBackend()
    elif matcher.backend == "onnxruntime":
        backend = on_onnxruntime(matcher.model, matcher.provider)
    elif matcher.backend == "tensorrt":
        tensorrt = TensorRt()
        if not (engine := tensorrt.engine_path(matcher.model)).exists():
            raise InputError(f"{matcher.model}: has no engine here yet; build it with `lbf engine`")
        backend = tensorrt.load(matcher.model, engine.read_bytes())
    else:
        raise InputError(unknown_name("depth backend", matcher.backend, BACKENDS))
    self_test(backend, matcher.weights or matcher.backend)
    return backend


def build_engine(model: Path, rebuild: bool = False) -> Path:
    """An engine is kept only if it works. On a Jetson, a build can take two hours."""
    tensorrt = TensorRt()
    path = tensorrt.engine_path(model)
    engine = path.read_bytes() if path.exists() and not rebuild else tensorrt.build(model)
    self_test(tensorrt.load(model, engine), str(model))
    write_atomic(path, engine)
    return path


def self_test(backend: Backend, name: str) -> None:
    """Conversion to FP16, or the wrong input scale, can give numbers that only look like depth."""
    (width, height), rng = backend.size, np.random.default_rng(0)
    noise = rng.normal(size=(height, width + SHIFT, 3)).astype(np.float32)
    pattern = sum(blur * cv2.GaussianBlur(noise, (0, 0), blur) for blur in (1, 3))
    wall = (128 + 40 * pattern / np.std(pattern)).clip(0, 255).astype(np.uint8)
    wall = wall[..., 0] if backend.encoding == "mono8" else wall
    try:
        disparity = backend.disparity(wall[:, :width].copy(), wall[:, SHIFT:].copy())
    except Exception as error:  # a network can raise anything
        raise InputError(f"{name}: failed its self-test: {error}") from error
    right = np.mean(np.abs(disparity[:, 2 * SHIFT :] - SHIFT) < 1)
    if right < PASS_SHARE:
        raise InputError(
            f"{name}: failed its self-test: of an image shifted by {SHIFT} px it measured "
            f"{right:.0%} correctly; check the export, or try it in FP32 on onnxruntime"
        )
