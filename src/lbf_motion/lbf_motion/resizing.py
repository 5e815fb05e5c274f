"""Keyframes for an obstacle of another size than they were drawn for, by way of their `ties`."""

from itertools import product
from typing import Any

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import GROUPS, JOINTS, TICK
from lbf_motion.ik import Solver
from lbf_motion.posing import Posed, Poser
from lbf_motion.staging import as_drawn, ranges
from lbf_skills.keyframes import Keyframe
from lbf_skills.sizing import Measurement, Sizing
from lbf_skills.skill import Skill

TIED = Measurement._fields[:3]
GRID_STEP = 0.06  # m at most; over this, blending joint angles misplaces a limb by a few mm
DECIMALS = 4


def resized(skill: Skill, obstacle: Measurement) -> list[Keyframe]:
    """A tie holds from its keyframe on, and moves only numbers that a keyframe gives."""
    excess = dict(zip(TIED, np.nan_to_num(np.subtract(obstacle, as_drawn(skill))), strict=False))
    rates: dict[tuple[str, str, str], float] = {}
    keyframes = []
    for keyframe in skill.keyframes:
        rates |= keyframe.rates()
        parts: dict[str, Any] = {"torso": keyframe.torso, "balance": keyframe.balance}
        parts |= keyframe.limbs()
        joints = dict(keyframe.joints)
        for (measure, part, field), rate in rates.items():
            change = rate * float(excess[measure])
            if part == "joints" and field in joints:
                joints[field] += change
            elif (value := getattr(parts.get(part), field, None)) is not None:
                parts[part] = parts[part].model_copy(update={field: value + change})
        keyframes.append(keyframe.model_copy(update={**parts, "joints": joints}))
    return keyframes


def sizing(skill: Skill) -> Sizing:
    """Poses the keyframes over the whole range of each measure that they are tied to."""
    drawn, spans = as_drawn(skill), ranges(skill)
    tied = {measure for keyframe in skill.keyframes for measure in keyframe.ties}
    heights, lengths, distances = (
        np.linspace(low, high, 1 + int(np.ceil((high - low) / GRID_STEP - 1e-6))).tolist()
        if measure in tied
        else [usual]
        for measure, usual, (low, high) in zip(TIED, drawn, spans, strict=False)
    )
    poser = Poser(skill, Solver())

    like = poser.pose_all(skill.keyframes)

    def poses(obstacle: Measurement) -> Array:
        keyframes = list(map(_bent_like, resized(skill, obstacle), like))
        qpos = np.array([pose.qpos for pose in poser.pose_all(keyframes)])
        qpos[:, 3:7] *= np.sign(qpos[:, 3:4] + 1e-9)  # q and -q are one attitude
        return qpos

    sized = np.array([poses(Measurement(*size)) for size in product(heights, lengths, distances)])
    return Sizing(
        drawn=drawn,
        ranges=spans,
        grid=(heights, lengths, distances),
        ticks=[round(keyframe.time / TICK) for keyframe in skill.keyframes],
        changes=(np.round(sized - poses(drawn), DECIMALS) + 0.0).tolist(),
    )


def _bent_like(keyframe: Keyframe, drawn: Posed) -> Keyframe:
    """IK begins from the drawn pose: a blend of two elbows that bend opposite ways is no pose."""
    angles, joints = dict(zip(JOINTS, drawn.qpos[7:].tolist(), strict=True)), dict(keyframe.joints)
    for limb in keyframe.limbs():
        side, part = limb.split("_")
        group = JOINTS[GROUPS["arm" if part == "hand" else "leg"]]
        joints |= {joint: angles[joint] for joint in group if joint.startswith(side)}
    return keyframe.model_copy(update={"joints": joints})
