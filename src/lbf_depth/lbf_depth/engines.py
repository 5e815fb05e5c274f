"""TensorRT 10 and 11: building a network's engine in FP16, keeping it, and running it."""

import hashlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.learned import CACHE, LearnedBackend, checked_shape

CUDA_PYTHON = "pip install cuda-python of your CUDA's version; on JetPack 6, 'cuda-python~=12.6.2'"
CURES = {
    "tensorrt": "it comes with JetPack; elsewhere, pip install tensorrt",
    "cuda.bindings.runtime": CUDA_PYTHON,
    "modelopt.onnx.autocast": "TensorRT 11 needs it for FP16: pip install 'nvidia-modelopt[onnx]'",
}


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(f"cannot import {name} ({error}); {CURES[name]}") from error


class TensorRt:
    """This machine's GPU and libraries."""

    def __init__(self) -> None:
        self._trt, self._cuda = _library("tensorrt"), _library("cuda.bindings.runtime")
        self._version = str(self._trt.__version__)
        if int(self._version.partition(".")[0]) < 10:
            raise InputError(f"TensorRT {self._version} is too old; JetPack 6.1 and later have 10")
        self._gpu = self._call("cudaGetDeviceProperties", 0).name
        self._logger = self._trt.Logger(self._trt.Logger.WARNING)

    def engine_path(self, model: Path) -> Path:
        """An engine fits one network, GPU and version, so its name comes from all three."""
        digest = hashlib.sha256(repr((self._gpu, self._version)).encode())
        with model.open("rb") as file:
            while block := file.read(1 << 24):
                digest.update(block)
        return CACHE.expanduser() / "engines" / f"{digest.hexdigest()[:20]}.engine"

    def build(self, model: Path) -> bytes:
        trt, builder = self._trt, self._start(self._trt.Builder)
        network, config = builder.create_network(), builder.create_builder_config()
        parser = trt.OnnxParser(network, self._logger)
        with TemporaryDirectory() as folder:
            source = str(model)
            if hasattr(trt.BuilderFlag, "FP16"):
                config.set_flag(trt.BuilderFlag.FP16)
            else:  # from 11 on, the network's own types decide
                convert = _library("modelopt.onnx.autocast").convert_to_mixed_precision
                mixed = convert(onnx_path=source, low_precision_type="fp16", keep_io_types=True)
                Path(source := f"{folder}/fp16.onnx").write_bytes(mixed.SerializeToString())
            if not parser.parse_from_file(source):
                errors = "; ".join(str(parser.get_error(i)) for i in range(parser.num_errors))
                raise InputError(f"{model}: TensorRT cannot read it: {errors or 'see above'}")
            tensors = [network.get_input(i) for i in range(network.num_inputs)]
            shape = checked_shape(model, {tensor.name: tuple(tensor.shape) for tensor in tensors})
            profile = builder.create_optimization_profile()
            for tensor in tensors:
                profile.set_shape(tensor.name, shape, shape, shape)
            config.add_optimization_profile(profile)
            if (engine := builder.build_serialized_network(network, config)) is None:
                raise InputError(
                    f"{model}: TensorRT failed to build it; its messages above say why"
                )
        return bytes(engine)

    def load(self, model: Path, serialised: bytes) -> LearnedBackend:
        trt, kinds = self._trt, self._cuda.cudaMemcpyKind
        # The bindings keep a runtime alive for its engine, and an engine for its context.
        if (engine := self._start(trt.Runtime).deserialize_cuda_engine(serialised)) is None:
            raise InputError(f"{model}: its engine is damaged; run `lbf engine --rebuild`")
        if (context := engine.create_execution_context()) is None:
            raise InputError(f"{model}: TensorRT has no room to run it; free some GPU memory")
        stream = self._call("cudaStreamCreate")
        names = [engine.get_tensor_name(i) for i in range(engine.num_io_tensors)]
        inputs = [name for name in names if engine.get_tensor_mode(name) == trt.TensorIOMode.INPUT]
        size = checked_shape(model, {name: tuple(engine.get_tensor_shape(name)) for name in inputs})
        if not all(context.set_input_shape(name, size) for name in inputs):
            raise InputError(f"{model}: its engine is for another size; run `lbf engine --rebuild`")
        host, device = dict[str, Array](), dict[str, int]()
        for name in names:
            shape, kind = context.get_tensor_shape(name), trt.nptype(engine.get_tensor_dtype(name))
            host[name] = np.empty(tuple(shape), kind)
            device[name] = int(self._call("cudaMalloc", host[name].nbytes))
            context.set_tensor_address(name, device[name])
        output = next(name for name in names if name not in inputs)

        def run(feeds: Mapping[str, Array]) -> Array:
            for name, image in feeds.items():
                host[name][:] = image
                source, size = host[name].ctypes.data, host[name].nbytes
                self._call(
                    "cudaMemcpyAsync",
                    device[name],
                    source,
                    size,
                    kinds.cudaMemcpyHostToDevice,
                    stream,
                )
            if not context.execute_async_v3(int(stream)):
                raise InputError(f"{model}: TensorRT failed to run it")
            target, size = host[output].ctypes.data, host[output].nbytes
            self._call(
                "cudaMemcpyAsync",
                target,
                device[output],
                size,
                kinds.cudaMemcpyDeviceToHost,
                stream,
            )
            self._call("cudaStreamSynchronize", stream)
            return host[output]

        return LearnedBackend(model, {name: host[name].shape for name in inputs}, run)

    def _start(self, kind: Any) -> Any:
        try:
            return kind(self._logger)
        except TypeError as error:  # how the bindings report a null pointer
            raise InputError(
                f"TensorRT {self._version} did not start; its messages above say why. "
                "A Jetson needs JetPack's own, not pip's"
            ) from error

    def _call(self, function: str, *arguments: Any) -> Any:
        try:
            status, *results = getattr(self._cuda, function)(*arguments)
        except RuntimeError as error:  # no driver to load
            raise InputError(f"TensorRT needs an NVIDIA GPU and its driver: {error}") from error
        if status == self._cuda.cudaError_t.cudaErrorInsufficientDriver:
            raise InputError(f"NVIDIA's driver is absent, or older than cuda-python; {CUDA_PYTHON}")
        if status != self._cuda.cudaError_t.cudaSuccess:
            raise InputError(f"TensorRT needs a working NVIDIA GPU: {function} gave {status.name}")
        return results[0] if results else None
