"""From a motion and a network to a policy file."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from lbf_common.files import write_atomic
from lbf_description.robot import GROUPS, JOINTS, VARIANTS, load_robot
from lbf_skills.catalogue import Skill
from lbf_skills.control import PolicySpec, Reference
from lbf_skills.motion import Motion
from lbf_skills.policy_file import INPUT, METADATA_KEY, OUTPUT

GAIT_BUMPS, ONE_SHOT_BUMPS = 8, 24
DECIMALS = 5  # training runs on the rounded reference too, so the file loses nothing


def policy_spec(name: str, skill: Skill, motion: Motion) -> PolicySpec:
    qpos = np.round(motion.qpos, DECIMALS)
    spec = PolicySpec(
        skill=name,
        robots=list(VARIANTS),
        gains=load_robot().servos.gain.tolist(),
        speeds=skill.gait.speeds if skill.gait else None,
        residual_joints=[j for group in skill.training.residual for j in JOINTS[GROUPS[group]]],
        phase_bumps=GAIT_BUMPS if skill.gait else ONE_SHOT_BUMPS,
        reference=Reference(
            commands=np.round(motion.commands, DECIMALS).tolist(),
            joints=qpos[:, 7:].tolist(),
            positions=qpos[:, :3].tolist(),
            quaternions=qpos[:, 3:7].tolist(),
            stride=np.round(motion.stride, DECIMALS).tolist() if skill.gait else [],
        ),
    )
    return spec.model_copy(update={"observation": spec.layout()})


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
            network.eval(),
            (example,),
            input_names=ports[:1],
            output_names=ports[1:],
            dynamic_shapes=({0: "batch"},),
            opset_version=18,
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
