"""Keyframes as written, to whole-body poses."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import mink
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, SIDES, mirror_joints, other_side
from lbf_motion.ik import Goal, Solver
from lbf_skills.keyframes import Keyframe, Limb, Point
from lbf_skills.poses import attitude_of, with_angles
from lbf_skills.skill import Skill

MAX_MISS = 0.02  # m between a limb and its place; repair makes up for less
UPRIGHT = 0.05  # degrees of pitch within which yaw and roll are one angle
RECALL_DECIMALS = 4  # poses that agree this far lead to the same one
BENT_KNEE = 0.3  # rad; from a straight one, IK cannot find that bending it shortens the leg
KNEES = {f"{side}_foot": 7 + JOINTS.index(f"{side}_knee") for side in SIDES}  # places in qpos


@dataclass(frozen=True)
class Posed:
    qpos: Array
    angles: Array  # the torso's yaw, pitch and roll in degrees, as written
    placed: frozenset[str] = frozenset()  # limbs that get here in a straight line
    loose: frozenset[str] = frozenset()
    short: str = ""  # names a limb that does not reach its place


class Poser:
    """Poses the keyframes of one skill."""

    def __init__(self, skill: Skill, solver: Solver) -> None:
        self.solver, self._poses = solver, skill.known_poses
        self._solved: dict[tuple[str, bytes, frozenset[str]], Posed] = {}
        self.start = self._from_pose(skill.start, Posed(np.zeros(37), np.zeros(3)))

    def pose_all(self, keyframes: Sequence[Keyframe]) -> list[Posed]:
        posed: list[Posed] = []
        for keyframe in keyframes:
            posed.append(self.pose(keyframe, *self.origins(keyframes, posed)))
        return posed

    def origins(
        self, keyframes: Sequence[Keyframe], earlier: Sequence[Posed]
    ) -> tuple[Posed, Posed]:
        """For the keyframe that follows `earlier`: the pose that it changes, and the one before."""
        keyframe, previous = keyframes[len(earlier)], earlier[-1] if earlier else self.start
        if keyframe.pose:
            return self._from_pose(keyframe.pose, previous), previous
        if name := keyframe.like or keyframe.mirror:
            base = earlier[max(i for i in range(len(earlier)) if keyframes[i].name == name)]
            return mirrored(base) if keyframe.mirror else base, previous
        return previous, previous

    def pose(self, keyframe: Keyframe, base: Posed, previous: Posed) -> Posed:
        """Answers are kept, since an editor asks again about every keyframe after each change."""
        origins = np.r_[base.qpos, base.angles, previous.qpos].round(RECALL_DECIMALS) + 0.0
        key = keyframe.model_dump_json(exclude={"time", "name"}), origins.tobytes(), base.placed
        if key not in self._solved:
            self._solved[key] = self._solve(keyframe, base, previous)
        return self._solved[key]

    def _solve(self, keyframe: Keyframe, base: Posed, previous: Posed) -> Posed:
        torso, solver, short = keyframe.torso, self.solver, ""
        angles = _filled([torso.yaw_deg, torso.pitch_deg, torso.roll_deg], base.angles)
        qpos = np.r_[
            _filled(_xyz(torso), base.qpos[:3]),
            attitude_of(*angles).as_quat(scalar_first=True),
            with_angles(base.qpos[7:], keyframe.joints),
        ]
        repeated = bool(keyframe.like or keyframe.mirror)
        limbs, were = keyframe.limbs(), solver.limbs((base if repeated else previous).qpos)
        targets = {name: _limb_target(limb, were[name]) for name, limb in limbs.items()}
        loose = frozenset(name for name, limb in limbs.items() if limb.loose)
        if limbs:
            axes = np.array([0.02 if value is None else 1.0 for value in _xyz(torso)])
            if keyframe.balance.y is None:
                axes[1] += 3.0  # or IK escapes a tight pose sideways
            centre = _filled(_xyz(keyframe.balance), np.full(3, np.nan))
            guess, knees = qpos.copy(), [KNEES[name] for name in limbs if name in KNEES]
            guess[knees] = np.maximum(guess[knees], BENT_KNEE)
            qpos = solver.solve(Goal(qpos, axes, targets, loose, centre), guess, iterations=80)
            reached = solver.limbs(qpos)
            for name, target in targets.items():
                gap = np.linalg.norm(reached[name].translation() - target.translation())
                if gap > MAX_MISS:
                    short = f"{name} falls {gap:.3f} m short"
        elif torso.z is None and not repeated:
            qpos[2] -= solver.corners(qpos)[:, 2].min()
        placed = frozenset(limbs) | (base.placed if repeated else frozenset())
        return Posed(qpos, angles, placed, loose, short)

    def _from_pose(self, name: str, previous: Posed) -> Posed:
        """The named pose, on the floor below the previous keyframe and facing the same way."""
        pose = self._poses.by_name[name]
        angles = np.array([previous.angles[0], pose.pitch_deg, pose.roll_deg])
        quaternion = attitude_of(*angles).as_quat(scalar_first=True)
        qpos = np.r_[previous.qpos[:3], quaternion, self._poses.joints(name)]
        qpos[2] -= self.solver.corners(qpos)[:, 2].min()
        return Posed(qpos, angles)


def mirrored(posed: Posed) -> Posed:
    qpos = np.r_[posed.qpos[:7] * [1, -1, 1, 1, -1, 1, -1], mirror_joints(posed.qpos[7:])]
    placed, loose = (frozenset(map(other_side, names)) for names in (posed.placed, posed.loose))
    return Posed(qpos, posed.angles * [-1, 1, -1], placed, loose)


def angles_near(quaternion: Array, near: Array) -> Array:
    """Of the ways to write an attitude as yaw, pitch and roll, the closest to `near`."""
    with warnings.catch_warnings(action="ignore"):
        yaw, pitch, roll = Rotation.from_quat(quaternion, scalar_first=True).as_euler("ZYZ", True)
    if pitch < UPRIGHT:
        yaw, pitch, roll = yaw + roll - near[2], 0.0, near[2]
    changes = (
        np.array([[yaw, pitch, roll], [yaw + 180, -pitch, roll + 180]]) - near + 180
    ) % 360 - 180
    return np.asarray(near + changes[np.abs(changes).sum(axis=1).argmin()])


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
