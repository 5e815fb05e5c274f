"""Loading the small networks that run on the CPU."""

import json
import platform
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from lbf_common.errors import InputError
from lbf_common.files import Model, validate

CPUS = Path("/sys/devices/system/cpu")
BEARS_OFFLINE_CORES = (1, 27)  # the first onnxruntime that does


def import_onnxruntime() -> Any:
    """The only way to import it: on Arm with a core offline, an old one aborts the process."""
    check_cores()
    import onnxruntime

    return onnxruntime


def check_cores() -> None:
    if platform.machine() != "aarch64":
        return
    online, present = ((CPUS / name).read_text().strip() for name in ("online", "present"))
    if online == present:
        return
    for name in ("onnxruntime", "onnxruntime-gpu"):
        for found in distributions(name=name):
            if tuple(map(int, found.version.split(".")[:2])) < BEARS_OFFLINE_CORES:
                raise InputError(
                    f"only cores {online} of {present} are online, which crashes {name} "
                    f"{found.version}; choose the power mode MAXN "
                    "(on an Orin NX: sudo nvpmodel -m 0), and reboot"
                )


def open_network(path: Path) -> Any:
    """One thread: a pool costs a small network more than it gains, and idles by spinning."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        # From bytes, so that the file cannot name others to be read as its weights.
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path}: not a usable ONNX file: {error}") from error


def read_metadata(session: Any, path: Path, key: str, model: type[Model]) -> Model:
    """The JSON that a network of ours carries under `key`."""
    try:
        stored = json.loads(session.get_modelmeta().custom_metadata_map[key])
    except (KeyError, ValueError) as error:
        what = key.replace("_", " ")
        raise InputError(f"{path}: not an {what}; make one with `lbf train`") from error
    return validate(stored, model, str(path))
