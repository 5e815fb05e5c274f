"""Loading the small networks that run on the CPU."""

import json
from pathlib import Path

import onnxruntime

from lbf_common.errors import InputError
from lbf_common.files import Model, validate


def open_network(path: Path) -> onnxruntime.InferenceSession:
    """One thread: a pool costs a small network more than it gains, and idles by spinning."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        # From bytes, so that the file cannot name others to be read as its weights.
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path}: not a usable ONNX file: {error}") from error


def read_metadata(
    session: onnxruntime.InferenceSession, path: Path, key: str, model: type[Model]
) -> Model:
    """The JSON that a network of ours carries under `key`."""
    try:
        stored = json.loads(session.get_modelmeta().custom_metadata_map[key])
    except (KeyError, ValueError) as error:
        what = key.replace("_", " ")
        raise InputError(f"{path}: not an {what}; make one with `lbf train`") from error
    return validate(stored, model, str(path))
