"""Keyframes as written, to whole-body poses."""

from dataclasses import dataclass

import mink
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import mirror_joints, other_side
from lbf_motion.ik import Goal, Solver
from lbf_skills.keyframes import Keyframe, Limb, Point
from lbf_skills.poses import attitude_of, load_poses, with_angles

MAX_MISS = 0.02  # m between a limb and its place; repair makes up for less


@dataclass(frozen=True)
class Posed:
    time: float
    qpos: Array
    angles: Array  # the torso's yaw, pitch and roll in degrees, as written
    placed: set[str]  # limbs that get here in a straight line
    loose: set[str]


def pose_keyframes(keyframes: list[Keyframe], start: str, solver: Solver) -> list[Posed]:
    """`start` is the pose that the first keyframe changes, unless it names another."""
    previous = _from_pose(start, Posed(0.0, np.zeros(37), np.zeros(3), set(), set()), solver)
    posed = []
    by_name: dict[str, Posed] = {}
    for keyframe in keyframes:
        if keyframe.pose:
            base = _from_pose(keyframe.pose, previous, solver)
        elif keyframe.like:
            base = by_name[keyframe.like]
        elif keyframe.mirror:
            base = _mirrored(by_name[keyframe.mirror])
        else:
            base = previous
        previous = by_name[keyframe.name] = _solve(keyframe, base, previous, solver)
        posed.append(previous)
    return posed


def _solve(keyframe: Keyframe, base: Posed, previous: Posed, solver: Solver) -> Posed:
    torso = keyframe.torso
    angles = _filled([torso.yaw_deg, torso.pitch_deg, torso.roll_deg], base.angles)
    qpos = np.r_[
        _filled(_xyz(torso), base.qpos[:3]),
        attitude_of(*angles).as_quat(scalar_first=True),
        with_angles(base.qpos[7:], keyframe.joints),
    ]
    repeated = bool(keyframe.like or keyframe.mirror)
    limbs, were = keyframe.limbs(), solver.limbs((base if repeated else previous).qpos)
    targets = {name: _limb_target(limb, were[name]) for name, limb in limbs.items()}
    loose = {name for name, limb in limbs.items() if limb.loose}
    if limbs:
        axes = np.array([0.02 if value is None else 1.0 for value in _xyz(torso)])
        axes[1] += 3.0 * (keyframe.balance.y is None)  # or IK escapes a tight pose sideways
        centre = _filled(_xyz(keyframe.balance), np.full(3, np.nan))
        qpos = solver.solve(Goal(qpos, axes, targets, loose, centre), qpos, iterations=80)
        reached = solver.limbs(qpos)
        for name, target in targets.items():
            gap = np.linalg.norm(reached[name].translation() - target.translation())
            if gap > MAX_MISS:
                raise InputError(f"keyframe at {keyframe.time:g} s: {name} falls {gap:.3f} m short")
    elif torso.z is None and not repeated:
        qpos[2] -= solver.corners(qpos)[:, 2].min()
    placed = set(limbs) | (base.placed if repeated else set())
    return Posed(keyframe.time, qpos, angles, placed, loose)


def _from_pose(name: str, previous: Posed, solver: Solver) -> Posed:
    """The named pose, on the floor below the previous keyframe and facing the same way."""
    pose = load_poses().by_name[name]
    angles = np.array([previous.angles[0], pose.pitch_deg, pose.roll_deg])
    quaternion = attitude_of(*angles).as_quat(scalar_first=True)
    qpos = np.r_[previous.qpos[:3], quaternion, load_poses().joints(name)]
    qpos[2] -= solver.corners(qpos)[:, 2].min()
    return Posed(previous.time, qpos, angles, set(), set())


def _mirrored(posed: Posed) -> Posed:
    qpos = np.r_[posed.qpos[:7] * [1, -1, 1, 1, -1, 1, -1], mirror_joints(posed.qpos[7:])]
    placed, loose = ({other_side(name) for name in names} for names in (posed.placed, posed.loose))
    return Posed(posed.time, qpos, posed.angles * [-1, 1, -1], placed, loose)


def _limb_target(limb: Limb, was: mink.SE3) -> mink.SE3:
    quaternion = was.rotation().wxyz
    if limb.pitch_deg is not None:
        quaternion = Rotation.from_euler("y", limb.pitch_deg, degrees=True).as_quat(
            scalar_first=True
        )
    return mink.SE3(np.r_[quaternion, _filled(_xyz(limb), was.translation())])


def _xyz(point: Point) -> list[float | None]:
    return [point.x, point.y, point.z]


def _filled(values: list[float | None], defaults: Array) -> Array:
    return np.array([d if v is None else v for v, d in zip(values, defaults, strict=True)])
