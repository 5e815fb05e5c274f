"""The motion as each robot should make it, on the obstacle that it really has."""

import numpy as np

from lbf_common.arrays import Array
from lbf_skills.motion import Motion
from lbf_skills.sizing import Sizing, blend


class FittedMotion:
    """Each method takes a frame for each robot. With no `sizing`, all share the motion as it is."""

    def __init__(self, motion: Motion, sizing: Sizing | None, obstacles: Array) -> None:
        self._motion, self._sizing = motion, sizing
        if not sizing:
            return
        from lbf_motion.ik import Solver  # not at the top: scoring a skill does without mink

        solver, self._weights = Solver(), sizing.weights(obstacles)

        def places(qpos: Array) -> Array:
            soles = [limb.translation() for limb in solver.limbs(qpos).values()]
            return np.concatenate([solver.centre(qpos), *soles])

        self._qpos = motion.qpos.copy()
        self._qpos[self._qpos[:, 3] < 0, 3:7] *= -1  # as in the changes
        drawn = self._qpos[np.minimum(sizing.ticks, len(motion) - 1)]
        moved = np.apply_along_axis(places, -1, drawn + sizing.changes)
        moved = sizing.each_tick(moved - np.apply_along_axis(places, -1, drawn), len(motion))
        self._centre, self._soles = moved[..., :3].copy(), moved[..., 3:].copy()
        self._poses = sizing.each_tick(sizing.changes, len(motion))

    def centre(self, frames: Array) -> Array:
        centre: Array = self._motion.centre[frames]
        return centre + blend(self._weights, self._centre[frames]) if self._sizing else centre

    def soles(self, frames: Array) -> Array:
        soles: Array = self._motion.soles[frames]
        if self._sizing:
            soles += blend(self._weights, self._soles[frames]).reshape(soles.shape)
        return soles

    def qpos(self, frames: Array) -> Array:
        if not self._sizing:
            return np.asarray(self._motion.qpos[frames])
        qpos = self._qpos[frames] + blend(self._weights, self._poses[frames])
        qpos[:, 3:7] /= np.linalg.norm(qpos[:, 3:7], axis=1, keepdims=True)
        return np.asarray(qpos)
