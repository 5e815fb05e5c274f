"""Inverse kinematics, by mink."""

from dataclasses import dataclass, field

import mink
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import EFFECTORS, JOINTS, VARIANTS, load_robot

POSTURE_COST = 0.01  # per rad, against 1 per metre of torso position
SETTLED = 2e-4  # m or rad of a step
# The waist is weak and slack, so a pose should not lean on it.
POSTURE_WEIGHT = np.array([30.0 if j.startswith(("waist", "neck")) else 1.0 for j in JOINTS])


@dataclass
class Goal:
    """What IK aims for: limbs first, then torso and balance, then the other joints' angles."""

    qpos: Array  # the torso's pose and the joints
    torso_axes: Array  # 1 for each of x, y, z that matters
    limbs: dict[str, mink.SE3] = field(default_factory=dict)
    loose: frozenset[str] = frozenset()  # limbs whose attitude is free
    centre: Array = field(default_factory=lambda: np.full(3, np.nan))  # NaN where free
    torso_attitude: float = 0.5  # its cost


class Solver:
    """Works within the joint ranges that every variant has."""

    def __init__(self) -> None:
        robots = [load_robot(variant) for variant in VARIANTS]
        self.model = mujoco.MjModel.from_xml_string(robot_mjcf(robots[0]))
        self.lower = np.max([robot.lower for robot in robots], axis=0)
        self.upper = np.min([robot.upper for robot in robots], axis=0)
        self.model.jnt_range[1:] = np.column_stack([self.lower, self.upper])
        self._state = mink.Configuration(self.model)
        self._limits = [mink.ConfigurationLimit(self.model)]
        self._posture = mink.PostureTask(self.model, POSTURE_COST * np.r_[[0] * 6, POSTURE_WEIGHT])

    def limbs(self, qpos: Array) -> dict[str, mink.SE3]:
        self._state.update(qpos)
        return {name: self._state.get_transform_frame_to_world(name, "site") for name in EFFECTORS}

    def centre(self, qpos: Array) -> Array:
        self._state.update(qpos)
        return np.array(self._state.data.subtree_com[1])

    def corners(self, qpos: Array) -> Array:
        """(n, 3): the corners of every collision box."""
        self._state.update(qpos)
        data, signs = self._state.data, np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
        local = signs * self.model.geom_size[:, None]
        axes = data.geom_xmat.reshape(-1, 3, 3).swapaxes(1, 2)
        return np.asarray((data.geom_xpos[:, None] + local @ axes).reshape(-1, 3))

    def solve(self, goal: Goal, guess: Array, iterations: int) -> Array:
        torso = mink.FrameTask("torso", "body", 0.0, orientation_cost=goal.torso_attitude)
        torso.set_target(mink.SE3(np.r_[goal.qpos[3:7], goal.qpos[:3]]))
        self._posture.set_target(goal.qpos)
        tasks: list[mink.Task] = [self._posture]
        for name, target in goal.limbs.items():
            attitude_cost = 0.0 if name in goal.loose else 0.5
            tasks.append(task := mink.FrameTask(name, "site", 10.0, attitude_cost))
            task.set_target(target)
        if (axes := np.isfinite(goal.centre)).any():
            tasks.append(balance := mink.ComTask(3.0 * axes))
            balance.set_target(np.nan_to_num(goal.centre))
        tasks += [torso, _RootPosition(goal.qpos[:3], goal.torso_axes)]

        self._state.update(np.r_[guess[:7], np.clip(guess[7:], self.lower, self.upper)])
        for _ in range(iterations):
            step = mink.solve_ik(self._state, tasks, 1.0, "daqp", 1e-3, limits=self._limits)
            self._state.integrate_inplace(step / max(1.0, np.abs(step).max() / 0.2), 1.0)
            if np.abs(step).max() < SETTLED:
                break
        return np.array(self._state.q)


class _RootPosition(mink.Task):
    """The torso's position, weighed along the world's axes; a FrameTask uses the frame's own."""

    def __init__(self, target: Array, cost: Array) -> None:
        super().__init__(cost=cost)
        self._target = target

    def compute_error(self, configuration: mink.Configuration) -> Array:
        return np.asarray(configuration.q[:3] - self._target)

    def compute_jacobian(self, configuration: mink.Configuration) -> Array:
        return np.eye(3, configuration.nv)
