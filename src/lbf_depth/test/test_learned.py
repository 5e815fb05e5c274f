"""Learned stereo, on small networks with Foundation Stereo's signatures that really match images.

There is no GPU here. TensorRT and CUDA are stood in for, with the calls of their manuals.
"""

import ctypes
import sys
from enum import IntEnum
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest
from test_depth import LEFT, RIGHT, plane

from lbf_common.errors import InputError
from lbf_depth.loading import build_engine, load_backend, self_test
from lbf_depth.settings import Matcher
from lbf_depth.stereo import Stereo

onnx = pytest.importorskip("onnx", reason="the networks are built with onnx")
RAW, NORMALISED = ("left", "right"), ("left_image", "right_image")
MEAN, SPREAD = [123.675, 116.28, 103.53], [58.395, 57.12, 57.375]


def network(path, names=RAW, normalised=False, size=(192, 256), ending=""):
    """Block matching. Like a trained network, it saturates outside its inputs' range."""
    scale, shift = (SPREAD, MEAN) if normalised else ([1.0] * 3, [0.0] * 3)
    lines = [
        f"scale = Constant<value = float[3,1,1] {{{str(scale)[1:-1]}}}>()",
        f"shift = Constant<value = float[3,1,1] {{{str(shift)[1:-1]}}}>()",
        "low = Constant<value = float {16.0}>()",
        "high = Constant<value = float {255.0}>()",
        "nan = Sqrt(minus)",
    ]
    lines.insert(-1, "minus = Neg(high)")
    for eye, name in zip("lr", names, strict=True):
        lines += [
            f"{eye}1 = Mul({name}, scale)",
            f"{eye}2 = Add({eye}1, shift)",
            f"{eye} = Clip({eye}2, low, high)",
        ]
    for d in range(24):
        lines += [
            f"pads{d} = Constant<value = int64[8] {{0, 0, 0, {d}, 0, 0, 0, {-d}}}>()",
            f"moved{d} = Pad(r, pads{d})",
            f"gap{d} = Sub(l, moved{d})",
            f"cost{d} = ReduceL1<axes = [1]>(gap{d})",
        ]
    lines += [
        f"costs = Concat<axis = 1>({', '.join(f'cost{d}' for d in range(24))})",
        "blocks = AveragePool<kernel_shape = [7, 7], pads = [3, 3, 3, 3]>(costs)",
        "best = ArgMin<axis = 1>(blocks)",
        "found = Cast<to = 1>(best)",
        ending or "disp = Identity(found)",
    ]
    ports = ", ".join(f"float[N, 3, {size[0]}, {size[1]}] {name}" for name in names)
    body = "\n".join(lines)
    text = '<ir_version: 8, opset_import: ["" : 16]>'
    text += f"stereo ({ports}) => (float[N, 1, ?, ?] disp) {{{body}}}"
    onnx.save(onnx.parser.parse_model(text), path)
    return path


def on_cpu(path):
    return load_backend(Matcher("onnxruntime", str(path), "cpu"))


def assert_measures_a_plane(backend):
    pair = [np.dstack([image] * 3) for image in plane(0.396)]
    depth, fault, _ = Stereo(LEFT, RIGHT, backend).depth(*pair)
    assert not fault and depth.shape == backend.size[::-1]
    assert np.nanmedian(depth) == pytest.approx(0.396, abs=0.02)


@pytest.mark.parametrize(
    ("names", "size", "used"),
    [
        (RAW, (192, 256), (256, 192)),
        (NORMALISED, ("H", "W"), (256, 192)),
        (NORMALISED, (96, 128), (128, 96)),
    ],
)
def test_both_exports_give_depth_at_their_own_size(tmp_path, names, size, used):
    backend = on_cpu(network(tmp_path / "net.onnx", names, names == NORMALISED, size))
    assert backend.size == used
    assert_measures_a_plane(backend)


@pytest.mark.parametrize(
    "flaw",
    [
        {"ending": "disp = Mul(found, nan)"},
        {"ending": "disp = RandomUniformLike<high = 20.0>(found)"},
        {"names": RAW, "normalised": True},
        {"names": NORMALISED, "normalised": False},
    ],
    ids=["NaN", "noise", "wants normalised", "wants raw"],
)
def test_the_self_test_rejects_wrong_output(tmp_path, flaw):
    with pytest.raises(InputError, match="failed its self-test"):
        on_cpu(network(tmp_path / "net.onnx", **flaw))


def test_the_block_matcher_passes_the_self_test_but_not_with_its_eyes_crossed():
    backend = load_backend(Matcher())
    match, backend.disparity = backend.disparity, lambda left, right: match(right, left)
    with pytest.raises(InputError, match="failed its self-test"):
        self_test(backend, "crossed")


def test_nothing_falls_back(tmp_path, monkeypatch):
    path = str(network(tmp_path / "net.onnx"))
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    for matcher, problem in [
        (Matcher("tensorrt", path), "cannot import tensorrt"),
        (Matcher("opencv", path), "takes no `weights`"),
        (Matcher("onnxruntime"), "needs `weights`"),
        (
            Matcher("onnxruntime", str(network(tmp_path / "odd.onnx", ("a", "b"))), "cpu"),
            "expected the inputs",
        ),
    ]:
        with pytest.raises(InputError, match=problem):
            load_backend(matcher)


def test_a_provider_that_is_listed_but_does_not_start_is_refused(tmp_path, monkeypatch):
    session = onnxruntime.InferenceSession(
        path := str(network(tmp_path / "net.onnx")), providers=["CPUExecutionProvider"]
    )
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_: session)
    with pytest.raises(InputError, match="CUDAExecutionProvider did not start"):
        load_backend(Matcher("onnxruntime", path, "cuda"))


CUDA_ERRORS = {"cudaSuccess": 0, "cudaErrorInsufficientDriver": 35, "cudaErrorNoDevice": 100}


class FakeGpu:
    """An engine is the ONNX file itself, and device memory is ordinary memory.

    Names, arguments and results are those of TensorRT 10.3, 10.16 and 11.4, and cuda-python 12, 13.
    """

    def __init__(self, monkeypatch, version, status="cudaSuccess"):
        self.fp16, self.builds, self.memory, self.addresses = False, 0, [], {}
        space, errors = SimpleNamespace, IntEnum("cudaError_t", CUDA_ERRORS)
        ok, status = errors.cudaSuccess, errors[status]
        logger = type("Logger", (), {"WARNING": 2, "__init__": lambda self, level: None})
        modules = {
            "tensorrt": space(
                __version__=version,
                Logger=logger,
                BuilderFlag=space(FP16="FP16") if version < "11" else space(),
                TensorIOMode=space(INPUT=True),
                nptype=lambda kind: kind,
                Builder=lambda logger: self,
                OnnxParser=lambda network, logger: self,
                Runtime=lambda logger: self,
            ),
            "cuda.bindings.runtime": space(
                cudaError_t=errors,
                cudaMemcpyKind=space(cudaMemcpyHostToDevice=1, cudaMemcpyDeviceToHost=2),
                cudaGetDeviceProperties=lambda device: (
                    status,
                    None if status else space(name=b"Orin"),
                ),
                cudaStreamCreate=lambda: (ok, 1),
                cudaStreamSynchronize=lambda stream: (ok,),
                cudaMalloc=lambda size: (ok, self.allocate(size)),
                cudaMemcpyAsync=lambda to, source, size, *_: (
                    ctypes.memmove(to, source, size) and ok,
                ),
            ),
            "modelopt.onnx.autocast": space(convert_to_mixed_precision=self.convert),
        }
        for name, module in modules.items():
            monkeypatch.setitem(sys.modules, name, module)
        self.num_inputs, self.num_io_tensors, self.shapes = 2, 3, {}
        self.create_network = self.create_builder_config = lambda: self
        self.create_optimization_profile = self.create_execution_context = lambda: self
        self.add_optimization_profile = lambda profile: 0
        self.set_shape = lambda name, least, best, most: None
        self.set_input_shape = lambda name, shape: self.shapes.update({name: shape}) or True
        self.set_tensor_address = lambda name, at: self.addresses.update({name: at}) or True
        self.get_input = lambda i: space(name=RAW[i], shape=(-1, 3, 192, 256))
        self.get_tensor_name = [*RAW, "disp"].__getitem__
        self.get_tensor_mode, self.get_tensor_dtype = RAW.__contains__, lambda name: np.float32

    def allocate(self, size):
        self.memory.append(np.zeros(size // 4, np.float32))
        return self.memory[-1].ctypes.data

    def set_flag(self, flag):
        self.fp16 = flag == "FP16"

    def convert(self, onnx_path, low_precision_type, keep_io_types):
        self.fp16 = low_precision_type == "fp16" and keep_io_types
        return onnx.load(onnx_path)

    def parse_from_file(self, path):
        self.parsed = onnx.load(path).SerializeToString()
        return True

    def build_serialized_network(self, network, config):
        self.builds += 1
        return self.parsed

    def deserialize_cuda_engine(self, engine):
        self.session = onnxruntime.InferenceSession(engine, providers=["CPUExecutionProvider"])
        return self

    def get_tensor_shape(self, name):
        return self.shapes.get(name, (-1, 3, 192, 256)) if name in RAW else (1, 1, 192, 256)

    def execute_async_v3(self, stream):
        at = {
            name: next(m for m in self.memory if m.ctypes.data == a)
            for name, a in self.addresses.items()
        }
        at["disp"][:] = self.session.run(None, {n: at[n].reshape(self.shapes[n]) for n in RAW})[
            0
        ].ravel()
        return True


@pytest.mark.parametrize("version", ["10.3.0", "11.4.0"])
def test_an_engine_is_built_once_in_fp16_and_never_at_start_up(tmp_path, monkeypatch, version):
    monkeypatch.setenv("HOME", str(tmp_path))
    gpu, path = FakeGpu(monkeypatch, version), network(tmp_path / "net.onnx")
    with pytest.raises(InputError, match="build it with `lbf engine`"):
        load_backend(Matcher("tensorrt", str(path)))
    assert build_engine(path) == build_engine(path)
    assert (gpu.fp16, gpu.builds) == (True, 1)
    assert_measures_a_plane(load_backend(Matcher("tensorrt", str(path))))

    FakeGpu(monkeypatch, f"{version}.1")
    with pytest.raises(InputError, match="build it with `lbf engine`"):
        load_backend(Matcher("tensorrt", str(path)))


def test_an_engine_that_gives_nan_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    FakeGpu(monkeypatch, "10.3.0")
    with pytest.raises(InputError, match="self-test"):
        build_engine(network(tmp_path / "net.onnx", ending="disp = Mul(found, nan)"))
    assert not list(tmp_path.rglob("*.engine"))


@pytest.mark.parametrize(
    ("status", "cure"),
    [("cudaErrorNoDevice", "working NVIDIA GPU"), ("cudaErrorInsufficientDriver", "cuda-python~=")],
)
def test_tensorrt_with_no_gpu_says_so(tmp_path, monkeypatch, status, cure):
    FakeGpu(monkeypatch, "10.3.0", status)
    with pytest.raises(InputError, match=cure):
        load_backend(Matcher("tensorrt", str(network(tmp_path / "net.onnx"))))


def null_pointer(logger):
    raise TypeError("pybind11::init(): factory function returned nullptr")


@pytest.mark.parametrize(
    ("name", "failure", "cure", "builds"),
    [
        ("Builder", null_pointer, "did not start", 0),
        ("Runtime", null_pointer, "did not start", 1),
        ("get_input", lambda i: SimpleNamespace(name="obs", shape=(1, 9)), "expected the", 0),
        ("create_execution_context", lambda: None, "GPU memory", 1),
        ("set_input_shape", lambda *_: False, "another size", 1),
    ],
)
def test_each_way_that_the_bindings_fail_is_named(
    tmp_path, monkeypatch, name, failure, cure, builds
):
    monkeypatch.setenv("HOME", str(tmp_path))
    gpu = FakeGpu(monkeypatch, "10.3.0")
    setattr(gpu if hasattr(gpu, name) else sys.modules["tensorrt"], name, failure)
    with pytest.raises(InputError, match=cure):
        build_engine(network(tmp_path / "net.onnx"))
    assert gpu.builds == builds
