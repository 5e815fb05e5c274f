"""A pose, written into a keyframe by as few changes as give that pose.

A key that already has the right effect is left alone, whatever it says and whether or not the
editor knows it.
"""

from collections.abc import Callable
from typing import Any

import mink
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, other_side
from lbf_motion.ik import Solver
from lbf_motion.posing import Posed, angles_near
from lbf_skills.poses import attitude_of

Keys = dict[str, Any]
SAME_PLACE, SAME_ANGLE = 5e-4, 4e-3  # m, rad; a slider's step is 0.01 rad
# rad. Near upright, the least tilt sideways takes a large yaw and roll, which later keyframes
# would inherit. So a turn that is this close to a pure pitch is written as one.
NEARLY_PITCH = 0.015
UPRIGHT = 0.3  # the sine of the torso's pitch
ROUNDS = 4  # IK answers each change by moving something else a little
BOTH = {"hands": ("left_hand", "right_hand"), "feet": ("left_foot", "right_foot")}
ANGLES = ("yaw_deg", "pitch_deg", "roll_deg")


def keys_for_pose(
    keys: Keys, wanted: Posed, pose_of: Callable[[Keys], Posed], solver: Solver
) -> Keys:
    limbs = _limbs(keys)
    if (now := pose_of(keys).placed) != wanted.placed:
        limbs = {name: limbs.get(name, {}) for name in wanted.placed - (now - limbs.keys())}
        keys = _with_limbs(keys, limbs)
        if pose_of(keys).placed != wanted.placed:  # a limb is placed by the keyframe that it copies
            return keys_for_pose(without(keys, "like", "mirror"), wanted, pose_of, solver)
    for _ in range(ROUNDS):
        keys = _move_limbs(keys, solver.limbs(wanted.qpos), solver.limbs(pose_of(keys).qpos))
        keys = _move_torso(keys, wanted, pose_of(keys))
        keys = _turn_joints(keys, wanted.qpos[7:], pose_of(keys).qpos[7:])
    return keys


def without(keys: Keys, *names: str) -> Keys:
    return {key: value for key, value in keys.items() if key not in names}


def _move_limbs(keys: Keys, wanted: dict[str, mink.SE3], got: dict[str, mink.SE3]) -> Keys:
    limbs = _limbs(keys)
    for name, limb in limbs.items():
        limb = limb | _moved(wanted[name].translation(), got[name].translation())
        attitude, now = (_rotation(poses[name].rotation().wxyz) for poses in (wanted, got))
        if not (limb.get("loose") or attitude.approx_equal(now, NEARLY_PITCH)):
            x, y, z = attitude.as_rotvec()
            pitched = np.hypot(x, z) < NEARLY_PITCH
            limb |= {"pitch_deg": _rounded(np.degrees(y), 1)} if pitched else {"loose": True}
        limbs[name] = limb
    return _with_limbs(keys, limbs)


def _move_torso(keys: Keys, wanted: Posed, got: Posed) -> Keys:
    if changes := _moved(wanted.qpos[:3], got.qpos[:3]):
        keys = without(keys, "balance")  # which would pull it back
    if not _rotation(wanted.qpos[3:7]).approx_equal(_rotation(got.qpos[3:7]), SAME_ANGLE):
        rows = zip(ANGLES, _angles(wanted), got.angles, strict=True)
        changes |= {key: _rounded(new, 1) for key, new, old in rows if abs(new - old) > 0.1}
    return keys | {"torso": keys.get("torso", {}) | changes} if changes else keys


def _angles(pose: Posed) -> Array:
    """The yaw, pitch and roll of a pose's true attitude, near those that it was written with."""
    turn = _rotation(pose.qpos[3:7]) * attitude_of(*pose.angles).inv()
    x, y, z = attitude_of(-pose.angles[0], 0, 0).apply(turn.as_rotvec())
    if np.hypot(x, z) < NEARLY_PITCH and abs(np.sin(np.radians(pose.angles[1]))) < UPRIGHT:
        return pose.angles + np.degrees([0, y, 0])
    return angles_near(pose.qpos[3:7], pose.angles)


def _turn_joints(keys: Keys, wanted: Array, got: Array) -> Keys:
    turned = np.flatnonzero(np.abs(wanted - got) > SAME_ANGLE)
    changes, joints = {JOINTS[i]: _rounded(wanted[i], 3) for i in turned}, keys.get("joints", {})
    for joint, angle in changes.items():
        sides = {joint, other_side(joint)}
        if changes.get(other_side(joint)) == angle and not sides & joints.keys():
            joint = joint.removeprefix("left_").removeprefix("right_")
        joints = joints | {joint: angle}
    return keys | {"joints": joints} if changes else keys


def _limbs(keys: Keys) -> dict[str, Keys]:
    """The keys of each limb that is named, by itself or as one of a pair."""
    limbs: dict[str, Keys] = {}
    for both, (left, right) in BOTH.items():
        if keys.get(both) is not None:
            limbs |= {left: keys[both], right: _image(keys[both])}
        limbs |= {name: keys[name] for name in (left, right) if keys.get(name) is not None}
    return limbs


def _with_limbs(keys: Keys, limbs: dict[str, Keys]) -> Keys:
    before = _limbs(keys)
    for both, (left, right) in BOTH.items():
        pair = {name: limbs[name] for name in (left, right) if name in limbs}
        if pair != {name: before[name] for name in (left, right) if name in before}:
            if len(pair) == 2 and pair[right] == _image(pair[left]):
                pair = {both: pair[left]}
            keys = without(keys, *{both, left, right} - pair.keys()) | pair
    return keys


def _image(limb: Keys) -> Keys:
    return limb | {"y": -float(limb["y"])} if limb.get("y") else limb


def _moved(wanted: Array, got: Array) -> Keys:
    rows = zip("xyz", wanted, got, strict=True)
    return {axis: _rounded(new, 4) for axis, new, old in rows if abs(new - old) > SAME_PLACE}


def _rotation(quaternion: Array) -> Rotation:
    return Rotation.from_quat(quaternion, scalar_first=True)


def _rounded(value: float, decimals: int) -> float:
    return round(float(value), decimals) + 0.0
