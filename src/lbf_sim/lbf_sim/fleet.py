"""Many robots stepped at once, each with its own variation and terrain."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.figures import WAIST_ROLL_PLAY
from lbf_description.robot import JOINTS, TICK, Robot
from lbf_description.servos import ServoBank
from lbf_sim.physics import FAST_STEP, FINE_STEP, TOUCHES, Variation, fast_model, fine_model
from lbf_sim.terrain import Box
from lbf_skills.sensed import Sensed

TORSO = 1  # body id


class Member(NamedTuple):
    robot: Robot
    boxes: Sequence[Box] = ()
    variation: Variation = Variation()


class Fleet(ABC):
    """Joint targets in, true state out. Arrays have a leading axis of robots."""

    def __init__(
        self, members: Sequence[Member], models: list[mujoco.MjModel], threads: int
    ) -> None:
        self.members, self.size = members, len(members)
        self.batch = Batch(models[0], self.size, nthread=threads)
        self.batch.set_models(models)
        self.qpos, self.qvel = self.batch.bind("qpos"), self.batch.bind("qvel")
        self.push = self.batch.bind("xfrc_applied")[:, TORSO, :3]  # N, in the world's axes
        self.soles = self.batch.bind("site_xpos")  # (n, 4, 3), in the order of EFFECTORS
        self.centre = self.batch.bind("subtree_com")[:, TORSO]  # of mass
        self._contacts = self.batch.bind("sensordata")
        self._substeps = round(TICK / models[0].opt.timestep)
        waist = WAIST_ROLL_PLAY * (np.array(JOINTS) == "waist_roll")
        self._play = np.array([member.variation.backlash / 2 + waist for member in members])
        self.slack = np.zeros((self.size, len(JOINTS)))  # rad that a motor is ahead of its joint
        self.torques = np.zeros_like(self.slack)  # as a share of each servo's limit
        # N from the terrain, on: the whole robot, the head, then each of EFFECTORS.
        self.forces = np.zeros((self.size, self._contacts.shape[1] // 3))

    @property
    def joints(self) -> Array:
        return self.qpos[:, 7:]

    @property
    def joint_speeds(self) -> Array:
        return self.qvel[:, 6:]

    def truth(self) -> Sensed:
        """What perfect sensors would read."""
        attitude = Rotation.from_quat(self.qpos[:, 3:7], scalar_first=True).as_matrix()
        return Sensed(self.joints, self.joint_speeds, attitude, self.qvel[:, 3:6])

    def reset(self, ids: Array, qpos: Array, qvel: Array | float = 0.0) -> None:
        """Begin new episodes."""
        self.batch.reset(ids, stage=mujoco.mjtStage.mjSTAGE_NONE)
        self.qpos[ids], self.qvel[ids] = qpos, qvel
        self.slack[ids] = self.torques[ids] = self.forces[ids] = 0.0
        self.batch.forward(ids, stage=mujoco.mjtStage.mjSTAGE_POS)

    @abstractmethod
    def step(self, targets: Array) -> None:
        """Advance one tick."""

    def _error(self, targets: Array) -> Array:
        """How far each joint is from its target, once the backlash is taken up."""
        error = targets - self.joints
        self.slack = np.minimum(np.maximum(error, -self._play), self._play)
        return np.asarray(error - self.slack)

    def _force_sizes(self, contacts: Array) -> Array:
        return np.asarray(np.linalg.norm(contacts.reshape(*contacts.shape[:-1], -1, 3), axis=-1))


class FastFleet(Fleet):
    """The physics of training."""

    def __init__(
        self, members: Sequence[Member], threads: int = 1, step: float = FAST_STEP
    ) -> None:
        models = [fast_model(*member, step) for member in members]
        super().__init__(members, models, threads)
        self._ctrl, self._force = (
            self.batch.bind("ctrl"),
            self.batch.bind("actuator_force"),
        )
        self._limits = np.array([model.actuator_forcerange[:, 1] for model in models])
        self._gains = np.array([model.actuator_gainprm[:, 0] for model in models])
        brakes = [m.robot.reflect(m.variation.servos(m.robot).brake_torque, 1) for m in members]
        self._reserve = np.array(brakes) - self._limits
        self._applied = self.batch.bind("qfrc_applied")[:, 6:]

    def step(self, targets: Array) -> None:
        error = self._error(targets)
        self._ctrl[:] = self.joints + error
        # A servo holds back more than it can lift, and the hips need that to lower the trunk.
        braking = np.clip(self._gains * np.abs(error) - self._limits, 0.0, self._reserve)
        self._applied[:] = np.copysign(braking, error) * (error * self.joint_speeds < 0)
        self.batch.step(nstep=self._substeps)
        self.torques = self._force / self._limits
        self.forces = self._force_sizes(self._contacts)


class FineFleet(Fleet):
    """The physics of the bridge: short steps, and the whole servo law in each motor's own space."""

    def __init__(
        self,
        members: Sequence[Member],
        robot_model: Path | None = None,
        threads: int = 1,
        step: float = FINE_STEP,
        touches: bool = False,
    ) -> None:
        self.models = [fine_model(*member, robot_model, step, touches) for member in members]
        super().__init__(members, self.models, threads)
        # If asked for: the strongest contacts at each substep of the last tick, as force (in the
        # contact's frame), place and normal.
        self.touches = np.zeros((self._substeps, self.size, TOUCHES * touches, 3, 3))
        self.running: Array | None = None  # the robots that `step` moves; None is all of them
        self._net_columns = self._contacts.shape[1] - self.touches[0, 0].size
        self.forces = self.forces[:, : self._net_columns // 3]
        banks = [member.variation.servos(member.robot) for member in members]
        self._servos = self._at_full_gain = ServoBank(
            *(np.array([getattr(bank, f.name) for bank in banks]) for f in fields(ServoBank))
        )
        self._to_motor = np.array([member.robot.motor_from_joint for member in members])
        self._to_joint = np.array([member.robot.joint_from_motor for member in members])
        self._qacc, self._applied = (
            self.batch.bind("qacc"),
            self.batch.bind("qfrc_applied"),
        )
        # ToddlerBot's own model has a hinge for each motor; ours has one for each joint.
        self._geared = robot_model is not None
        hinges = members[0].robot.motors if self._geared else JOINTS
        self._dofs = np.array([self.models[0].joint(name).dofadr[0] for name in hinges])
        if self._geared:
            self._play -= WAIST_ROLL_PLAY * (np.array(JOINTS) == "waist_roll")  # it has its own

    @property
    def joints(self) -> Array:
        return self._joint_space(self.qpos[:, self._dofs + 1])

    @property
    def joint_speeds(self) -> Array:
        return self._joint_space(self.qvel[:, self._dofs])

    def step(self, targets: Array | None) -> None:
        """Advance one tick; with no targets, torque is off. `forces` holds the tick's peaks."""
        contacts = np.empty((self._substeps, *self._contacts.shape))
        self._applied[:] = self.torques[:] = self.slack[:] = 0.0
        for substep in range(self._substeps):
            if targets is not None:
                torque, speed = self._drive(targets)
            self.batch.step(self.running)
            contacts[substep] = self._contacts
        if targets is not None:
            driving = np.maximum(self._servos.drive_limit(speed), self._servos.top_torque)
            self.torques = torque / np.where(torque * speed > 0, driving, self._servos.brake_torque)
        self.forces = self._force_sizes(contacts[..., : self._net_columns]).max(axis=0)
        self.touches = contacts[..., self._net_columns :].reshape(self.touches.shape)

    def power(self, gain_shares: Array, on: Array) -> None:
        """Per motor: the share of its gain that is set, and whether its torque is on."""
        full = self._at_full_gain
        self._servos = replace(full, gain=full.gain * gain_shares * on, drag=full.drag * on)

    def _drive(self, targets: Array) -> tuple[Array, Array]:
        error = _apply(self._to_motor, self._error(targets))
        speed, acceleration = self.qvel[:, self._dofs], self._qacc[:, self._dofs]
        if not self._geared:
            speed, acceleration = (
                _apply(self._to_motor, speed),
                _apply(self._to_motor, acceleration),
            )
        torque = self._servos.torque(error, speed, acceleration)
        self._applied[:, self._dofs] = (
            torque if self._geared else _apply(self._to_motor.swapaxes(1, 2), torque)
        )
        return torque, speed

    def _joint_space(self, values: Array) -> Array:
        return _apply(self._to_joint, values) if self._geared else values


def _apply(matrices: Array, vectors: Array) -> Array:
    return np.asarray(matrices @ vectors[..., None])[..., 0]
