"""The ways in which a person changes one pose."""

from collections.abc import Sequence
from dataclasses import replace

import mink
import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import EFFECTORS, JOINTS, mirror_joints, other_side
from lbf_motion.ik import Goal, Solver
from lbf_motion.posing import Posed
from lbf_motion.statics import Statics
from lbf_sim.terrain import Box, Ground
from lbf_skills.sensed import heading

TORSO = "torso"
DRAG_STEPS = 40  # of IK for each report of the pointer; the next goes on from there
FIRM, LED = 50.0, 2.0  # the torso's cost when held and when dragged, against a limb's 10
REACH_UP = 0.05  # m; a surface this far above a point is still the one under it


class Moves:
    def __init__(self, boxes: Sequence[Box], solver: Solver) -> None:
        self.statics, self._ground, self._solver = Statics(boxes), Ground([boxes]), solver

    def places(self, qpos: Array) -> dict[str, mink.SE3]:
        """Of everything that can be dragged."""
        return {TORSO: mink.SE3(np.r_[qpos[3:7], qpos[:3]]), **self._solver.limbs(qpos)}

    def planted(self, pose: Posed) -> frozenset[str]:
        """The hands and feet that touch the terrain."""
        contacts = self.statics.examine(pose.qpos).contacts
        return frozenset(c.link for c in contacts if c.link in EFFECTORS and not c.other)

    def drag(self, pose: Posed, part: str, target: mink.SE3, guess: Array) -> Posed:
        """A limb moves alone. The torso leaves placed and planted limbs where they are."""
        limbs = self._solver.limbs(pose.qpos)
        if part == TORSO:
            placed = pose.placed | self.planted(pose)
            wanted = np.r_[target.translation(), target.rotation().wxyz, pose.qpos[7:]]
            held = {name: limbs[name] for name in sorted(placed)}
            goal = Goal(wanted, np.full(3, LED), held, torso_attitude=LED)
        else:
            placed = pose.placed | {part}
            goal = Goal(pose.qpos, np.full(3, FIRM), limbs | {part: target}, torso_attitude=FIRM)
        return Posed(self._solver.solve(goal, guess, DRAG_STEPS), pose.angles, placed)

    def turn_joint(self, pose: Posed, joint: str, angle: float) -> Posed:
        qpos = pose.qpos.copy()
        index = JOINTS.index(joint)
        qpos[7 + index] = np.clip(angle, self._solver.lower[index], self._solver.upper[index])
        return replace(pose, qpos=qpos, short="")

    def toggle_line(self, pose: Posed, limb: str) -> Posed:
        """Between moving here in a straight line, and joint by joint."""
        return replace(pose, placed=pose.placed ^ {limb})

    def copy_side(self, pose: Posed, side: str) -> Posed:
        """The other arm and leg become the image of this side's."""
        other = [not joint.startswith(side) and other_side(joint) != joint for joint in JOINTS]
        joints = np.where(other, mirror_joints(pose.qpos[7:]), pose.qpos[7:])
        kept = {name for name in pose.placed if name.startswith(side)}
        return Posed(
            np.r_[pose.qpos[:7], joints], pose.angles, frozenset({*kept, *map(other_side, kept)})
        )

    def rest(self, pose: Posed) -> Posed:
        """The whole body straight up or down, until it just touches."""
        corners, qpos = self._solver.corners(pose.qpos), pose.qpos.copy()
        qpos[2] -= (corners[:, 2] - self._under(corners)).min()
        return replace(pose, qpos=qpos, short="")

    def feet_to_ground(self, pose: Posed) -> Posed:
        """Both soles flat on whatever is under them."""
        feet = {name: self._solver.limbs(pose.qpos)[name] for name in EFFECTORS[:2]}
        soles = np.array([foot.translation() for foot in feet.values()])
        qpos, under = pose.qpos.copy(), self._under(soles)
        qpos[2] -= (soles[:, 2] - under).max()
        for (name, foot), (x, y, _), z in zip(list(feet.items()), soles, under, strict=True):
            flat = mink.SO3.from_z_radians(float(heading(foot.rotation().as_matrix())))
            feet[name] = mink.SE3.from_rotation_and_translation(flat, np.array([x, y, z]))
        solved = self._solver.solve(Goal(qpos, np.array([1.0, 1.0, 0.1]), feet), qpos, 80)
        return Posed(solved, pose.angles, pose.placed | set(feet))

    def _under(self, points: Array) -> Array:
        """The height of the terrain under each point."""
        return np.asarray(self._ground.below(points[:, None, :2], points[:, 2] + REACH_UP)[:, 0])
