"""A motion as a policy file has it; and such a file for playing it open loop."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from lbf_description.robot import GROUPS, JOINTS, VARIANTS, load_robot
from lbf_skills.control import PolicySpec, Reference
from lbf_skills.motion import Motion
from lbf_skills.policy_file import INPUT, METADATA_KEY, OUTPUT
from lbf_skills.skill import Skill

OPSET = 18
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


def open_loop_policy(spec: PolicySpec) -> bytes:
    """An ONNX file whose network corrects nothing."""
    widths = {INPUT: sum(width for _, width in spec.observation), OUTPUT: len(spec.residual_joints)}
    source, sink = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])
        for name, width in widths.items()
    )
    zeros = numpy_helper.from_array(np.zeros(list(widths.values()), np.float32), "zeros")
    product = helper.make_node("MatMul", [INPUT, "zeros"], [OUTPUT])
    graph = helper.make_graph([product], "open_loop", [source], [sink], [zeros])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", OPSET)])
    helper.set_model_props(model, {METADATA_KEY: spec.model_dump_json()})
    return model.SerializeToString()
