"""The one robot that the bridge simulates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import TICK, Robot
from lbf_sim.bumps import Touches
from lbf_sim.conditions import USUAL, Conditions
from lbf_sim.fleet import FineFleet, Member
from lbf_sim.physics import Variation
from lbf_sim.sensors import Sensors
from lbf_sim.start_pose import placed
from lbf_sim.terrain import Box
from lbf_skills.poses import attitude_of
from lbf_skills.sensed import Sensed

LYING_HEIGHT = 0.065  # m: of the torso, with the hands just off the floor
GRAVITY = np.array([0.0, 0.0, -9.81])
ACCELEROMETER_NOISE = 0.1  # m/s²
SUPPORTING = 0.7  # the upward part of the normal of what can be stood on: slopes to 45°
INSIDE = 0.005  # m of overlap, more than a sole that rests on the floor has


class Plant:
    """A randomised robot on its terrain, with the full servo law and noisy sensors."""

    def __init__(
        self,
        robot: Robot,
        boxes: Sequence[Box],
        rng: np.random.Generator,
        robot_model: Path | None = None,
        conditions: Conditions = USUAL,
    ) -> None:
        self._rng = rng
        self._fleet = FineFleet(
            [Member(robot, boxes, Variation.draw(rng, conditions))], robot_model, touches=True
        )
        self._sensors = Sensors(self._fleet, rng)
        if robot_model:
            self._standing = self._fleet.models[0].key("home").qpos.copy()
        else:
            self._standing = np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, robot.home]
        self.acceleration = -GRAVITY  # specific force in the torso's frame
        self._on: Array = np.ones(len(robot.motors))
        self.place(0.0, 0.0, 0.0)

    def place(
        self, x: float, y: float, heading: float, posture: Array | None = None, level: float = 0.0
    ) -> None:
        """Put the robot at its start, standing unless told. The IMU's yaw counts from here."""
        qpos = placed(self._standing if posture is None else posture, x, y, heading)
        qpos[2] += level
        self._fleet.reset(np.array([0]), qpos)
        self._imu_from_world = Rotation.from_euler("z", -heading).as_matrix()
        self._truth = self._fleet.truth()

    def inside_terrain(self) -> bool:
        model = self._fleet.models[0]
        data = mujoco.MjData(model)
        data.qpos = self._fleet.qpos[0]
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        with_terrain = (model.geom_bodyid[data.contact.geom] == 0).any(axis=1)
        return bool((data.contact.dist[with_terrain] < -INSIDE).any())

    def lay_down(self) -> None:
        """Begin face down instead, as a robot with no torque must."""
        qpos = self._standing.copy()
        qpos[2], qpos[3:7] = LYING_HEIGHT, attitude_of(0, 90, 0).as_quat(scalar_first=True)
        self._fleet.reset(np.array([0]), qpos)
        self._truth = self._fleet.truth()

    def step(self, targets: Array | None, push: Array | None = None) -> None:
        """Advance one tick. With no targets, torque is off. `push` is N on the torso."""
        velocity = self._fleet.qvel[0, :3].copy()
        self._fleet.push[0] = 0.0 if push is None else push
        if targets is None:
            self._sensors.drop_commands(0)
        self._fleet.step(None if targets is None else self._sensors.command(targets))
        self._truth = self._fleet.truth()
        specific_force = (self._fleet.qvel[0, :3] - velocity) / TICK - GRAVITY
        noise = self._rng.normal(0, ACCELEROMETER_NOISE, 3)
        self.acceleration = specific_force @ self.attitude @ self._sensors.imu_mount[0] + noise

    def power(self, gain_shares: Array, on: Array) -> None:
        if (on > self._on).any():  # a servo comes on holding its place, whatever its goal was
            self._sensors.drop_commands(0)
        self._on = on
        self._fleet.power(gain_shares, on)

    def sense(self) -> Sensed:
        """Call once a tick."""
        attitude = self._imu_from_world @ self._truth.attitude
        return self._sensors.read(replace(self._truth, attitude=attitude))

    @property
    def qpos(self) -> Array:
        """The true state: position, quaternion (w first), then `JOINTS`."""
        return np.concatenate([self._fleet.qpos[0, :7], self._truth.joints[0]])

    @property
    def attitude(self) -> Array:
        return np.asarray(self._truth.attitude[0])

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self._fleet.qvel[0, :3]))

    @property
    def force(self) -> float:
        """N from the terrain on the whole robot: the peak of the last tick."""
        return float(self._fleet.forces[0, 0])

    @property
    def touches(self) -> Touches | None:
        force, point, normal = np.moveaxis(self._fleet.touches[:, 0], 2, 0)
        chosen = (force[..., 0] > 0) & (normal[..., 2] < SUPPORTING)
        if not chosen.any():
            return None
        return Touches(chosen.nonzero()[0], point[chosen], np.linalg.norm(force[chosen], axis=1))

    @property
    def head_force(self) -> float:
        """N from the terrain: the peak of the last tick."""
        return float(self._fleet.forces[0, 1])
