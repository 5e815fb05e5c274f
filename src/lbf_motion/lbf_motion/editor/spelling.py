"""A pose, written as a keyframe."""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import EFFECTORS, JOINTS, other_side
from lbf_motion.ik import Solver
from lbf_motion.posing import Posed, angles_near

SAME_ATTITUDE = 0.004  # rad


def spell(pose: Posed, previous: Posed, solver: Solver) -> dict[str, Any]:
    """The keys, time and name aside, that change `previous` into `pose`."""
    qpos, keys = pose.qpos, ("x", "y", "z", "yaw_deg", "pitch_deg", "roll_deg")
    torso = [*_rounded(qpos[:3], 4), *_rounded(angles_near(qpos[3:7], previous.angles), 2)]
    before = [*[None] * 3, *_rounded(previous.angles, 2)]
    spelt: dict[str, Any] = {
        "torso": {k: now for k, now, was in zip(keys, torso, before, strict=True) if now != was}
    }
    limbs, were = solver.limbs(qpos), solver.limbs(previous.qpos)
    for name in filter(pose.placed.__contains__, EFFECTORS):
        spelt[name] = _limb(limbs[name].wxyz_xyz, were[name].wxyz_xyz)
    rows = zip(JOINTS, _rounded(qpos[7:], 3), _rounded(previous.qpos[7:], 3), strict=True)
    changed = {joint: now for joint, now, was in rows if now != was}
    for joint, angle in changed.items():
        alike = changed.get(other_side(joint)) == angle
        name = joint.removeprefix("left_").removeprefix("right_") if alike else joint
        spelt.setdefault("joints", {})[name] = angle
    return spelt


def _limb(now: Array, was: Array) -> dict[str, Any]:
    """Both are a quaternion, then a position."""
    rows = zip("xyz", _rounded(now[4:], 4), _rounded(was[4:], 4), strict=True)
    limb: dict[str, Any] = {axis: value for axis, value, before in rows if value != before}
    attitude, before = (Rotation.from_quat(pose[:4], scalar_first=True) for pose in (now, was))
    if not attitude.approx_equal(before, SAME_ATTITUDE):
        x, y, z = attitude.as_rotvec()
        only_pitched = np.hypot(x, z) < SAME_ATTITUDE
        limb |= (
            {"pitch_deg": round(float(np.degrees(y)), 1) + 0.0} if only_pitched else {"loose": True}
        )
    return limb


def _rounded(values: Array, decimals: int) -> list[float]:
    return (values.round(decimals) + 0.0).tolist()
