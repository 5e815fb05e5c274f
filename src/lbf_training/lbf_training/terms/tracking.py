"""What a robot is compared with: its motion as a path through the world, or as a gait's cycle."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_skills.motion import Motion
from lbf_skills.registry import Registry
from lbf_training.fitting import FittedMotion
from lbf_training.ranges import Share

if TYPE_CHECKING:
    from lbf_training.rollout import Rollout

tracking_term = Registry("tracking term")


@dataclass
class Errors:
    """Each robot's true state, less the reference."""

    joints: Array  # (n, 30) rad
    tilt: Array  # (n, 3): of the gravity direction
    heading: Array  # (n,) rad
    velocity: Array  # (n, 6): m/s, then rad/s
    soles: Array  # (n, 4, 3) m
    centre: Array  # (n, 3) m, of mass
    height: Array  # (n,) m, of the centre of mass, with no drift written off


class Tracking:
    """The motion's present frame, just as it is."""

    def __init__(self, motion: Motion, rollout: "Rollout") -> None:
        self._motion, self._rollout = motion, rollout
        self._fleet, self._controller = rollout.fleet, rollout.controller
        self._fitted = FittedMotion(motion, rollout.controller.spec.sizing, rollout.obstacles)

    def reset(self, ids: Array) -> None:
        """These robots have begun new episodes."""

    def update(self, errors: Errors) -> None:
        """Called once a tick, after the rewards."""

    def centre_error(self) -> Array:
        return np.asarray(self._fleet.centre - self._fitted.centre(self._controller.frame))

    def errors(self) -> Errors:
        controller, truth, centre = self._controller, self._rollout.truth, self.centre_error()
        return Errors(
            joints=truth.joints - controller.expected_joints,
            tilt=self._gravity() - controller.expected_gravity,
            heading=self._heading_error(),
            velocity=self._fleet.qvel[:, :6] - self._motion.qvel[controller.frame, :6],
            soles=self._fleet.soles - self._expected_soles(),
            centre=centre,
            height=centre[:, 2],
        )

    def _gravity(self) -> Array:
        return self._rollout.truth.gravity

    def _heading_error(self) -> Array:
        return self._controller.heading_error(self._rollout.truth.attitude)

    def _expected_soles(self) -> Array:
        return self._fitted.soles(self._controller.frame)


@tracking_term.named("path")
class PathTracking(Tracking):
    """The actor cannot sense ground that it has lost, so `drift` of that is written off a tick."""

    def __init__(
        self, motion: Motion, rollout: "Rollout", *, drift: Share = 0.03, drift_in_z: bool = False
    ) -> None:
        super().__init__(motion, rollout)
        self._rate = drift * np.array([1, 1, drift_in_z])
        self._drift = np.zeros((rollout.size, 3))

    def reset(self, ids: Array) -> None:
        self._drift[ids] = super().centre_error()[ids] * [1, 1, 0]

    def update(self, errors: Errors) -> None:
        self._drift += self._rate * errors.centre

    def centre_error(self) -> Array:
        return np.asarray(super().centre_error() - self._drift)

    def errors(self) -> Errors:
        errors = super().errors()
        errors.soles -= self._drift[:, None]
        errors.height = errors.height + self._drift[:, 2]
        return errors


@tracking_term.named("cycle")
class CycleTracking(Tracking):
    """A cycle is drawn on the spot, so only its heights and attitudes count."""

    def errors(self) -> Errors:
        errors = super().errors()
        errors.velocity[:, :2] = 0.0
        errors.velocity[:, 3:] += self._rollout.truth.gravity * self._controller.velocity[:, 2:]
        return errors

    def _heading_error(self) -> Array:
        return np.zeros(self._rollout.size)

    def _expected_soles(self) -> Array:
        rest, stepping = self._motion.soles[0], self._controller.stepping[:, None, None]
        return np.asarray(rest + stepping * (super()._expected_soles() - rest))


@tracking_term.named("cycle_on_terrain")
class TerrainCycleTracking(CycleTracking):
    """The cycle is drawn on the flat, and judged against the height and slope of the ground.

    On two feet the torso stays upright on a slope, where on all fours it leans with it.
    """

    def centre_error(self) -> Array:
        error = super().centre_error()
        error[:, 2] -= self._rollout.footing.profile.mean(axis=1)
        return error

    def _gravity(self) -> Array:
        if self._rollout.skill.start == "standing":
            return super()._gravity()
        levelling = Rotation.from_euler("y", -self._rollout.footing.slope[:, None])
        return np.asarray(levelling.apply(super()._gravity()))

    def _expected_soles(self) -> Array:
        soles = super()._expected_soles()
        soles[..., 2] += self._rollout.footing.under_soles
        return soles
