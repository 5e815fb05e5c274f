"""The files that training writes: checkpoints, and networks as ONNX."""

import io
import logging
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch

from lbf_common.errors import InputError
from lbf_common.files import write_atomic
from lbf_motion.policies import OPSET
from lbf_skills.control import PolicySpec
from lbf_skills.policy_file import INPUT, METADATA_KEY, OUTPUT
from lbf_training.devices import learning_device


def save_checkpoint(state: dict[str, Any], path: Path) -> None:
    buffer = io.BytesIO()
    torch.save(state, buffer)
    write_atomic(path, buffer.getvalue())


def load_checkpoint(path: Path) -> dict[str, Any] | None:
    """None if there is none."""
    if not path.exists():
        return None
    try:
        state: dict[str, Any] = torch.load(path, learning_device(), weights_only=True)
    except Exception as error:  # which one depends on where the file is cut
        cure = "delete it to learn from the start; the rest of the folder is kept and used"
        raise InputError(f"{path}: damaged, or not a checkpoint; {cure}") from error
    return state


def export_policy(network: torch.nn.Module, spec: PolicySpec, path: Path) -> None:
    example = torch.zeros(2, sum(width for _, width in spec.observation))
    write_onnx(network, example, (INPUT, OUTPUT), {METADATA_KEY: spec.model_dump_json()}, path)


def write_onnx(
    network: torch.nn.Module,
    example: torch.Tensor,
    ports: tuple[str, str],
    metadata: dict[str, str],
    path: Path,
) -> None:
    """One self-contained file that takes a batch of any size."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        program = torch.onnx.export(
            network.cpu().eval(),
            (example,),
            input_names=ports[:1],
            output_names=ports[1:],
            dynamic_shapes=({0: "batch"},),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    # The exporter notes source files and lines on each part: the paths of the trainer's machine.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    for initializer in graph.initializer:
        initializer.ClearField("metadata_props")
    onnx.helper.set_model_props(model, metadata)
    write_atomic(path, model.SerializeToString())
