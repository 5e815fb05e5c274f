"""Which stereo matcher to use."""

from dataclasses import dataclass
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.settings import setting

BACKENDS = ("opencv", "onnxruntime", "tensorrt")
PROVIDERS = {
    "tensorrt": "TensorrtExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "cpu": "CPUExecutionProvider",
}


@dataclass(frozen=True)
class Matcher:
    """The depth node's parameters, and the flags of the commands that load the same."""

    backend: str = setting("opencv", "the stereo matcher", choices=BACKENDS)
    weights: str = setting("", "a stereo network's ONNX file, unless the backend is opencv")
    provider: str = setting("cuda", "what onnxruntime runs on", choices=tuple(PROVIDERS))

    @property
    def model(self) -> Path:
        if not (path := Path(self.weights).expanduser()).is_file():
            problem = f"{path}: no such file" if self.weights else f"{self.backend} needs `weights`"
            raise InputError(f"{problem}; docs/perception.md says where to get them")
        return path
