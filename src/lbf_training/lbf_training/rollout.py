"""One skill running on a fleet, with everything that makes the real thing harder."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, TICK, VARIANTS, load_robot
from lbf_motion.staging import stage
from lbf_sim.fleet import FastFleet, FineFleet, Fleet, Member
from lbf_sim.physics import Variation
from lbf_sim.sensors import Sensors
from lbf_sim.terrain import Box, Ground
from lbf_skills.control import Controller, PolicySpec
from lbf_skills.landing import rise
from lbf_skills.sensed import heading, turn, wrap, yaw_between
from lbf_skills.skill import Skill
from lbf_training.driving import CrossingDriver, RandomDriver

Network = Callable[[Array], Array]

DELAY_TICKS = (0.3, 1.5)  # from reading the sensors to the servos' new goal
PUSH_NEWTONS, PUSH_TICKS, PUSH_EVERY_TICKS = (1.0, 3.0), 10, 120
HEADING_OFFSET = 0.07  # rad either way that a one-shot skill is asked to correct
# The fast model lacks the gearbox's stiffening under load, so it trains on stiffer servos too.
STIFFENING = (1.0, 1.5)


class States(NamedTuple):
    """Moments from which episodes can begin."""

    qpos: Array
    qvel: Array
    targets: Array  # the last ones sent

    @classmethod
    def join(cls, parts: Sequence["States"]) -> "States":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def pick(self, rows: Array) -> "States":
        return States(*(column[rows] for column in self))

    def put(self, rows: Array, others: "States") -> None:
        for column, values in zip(self, others, strict=True):
            column[rows] = values


def random_fleet(
    skill: Skill,
    size: int,
    rng: np.random.Generator,
    fine: bool,
    terrains: Sequence[Sequence[Box]] = (),
    threads: int = 1,
) -> Fleet:
    """Both variants in turn, each robot with its own variation and obstacle."""
    members = []
    for i in range(size):
        variation = Variation.draw(rng)
        if not (fine or skill.training.randomise):
            members.append(Member(load_robot(), stage(skill)))
            continue
        if not fine:
            variation = replace(variation, gain=variation.gain * rng.uniform(*STIFFENING))
        boxes = terrains[i] if terrains else stage(skill, rng)
        members.append(Member(load_robot(VARIANTS[i % len(VARIANTS)]), boxes, variation))
    return FineFleet(members, threads=threads) if fine else FastFleet(members, threads)


class Rollout:
    """Each tick: `observe`, a network, then `step`."""

    def __init__(
        self, skill: Skill, spec: PolicySpec, fleet: Fleet, rng: np.random.Generator
    ) -> None:
        self.skill, self.ground = skill, Ground([member.boxes for member in fleet.members])
        self.fleet, self.size, self._rng = fleet, fleet.size, rng
        robots = [member.robot for member in fleet.members]
        limits = np.array([[robot.lower, robot.upper] for robot in robots])
        self.controller = Controller(spec, limits[:, 0], limits[:, 1], self.size)
        driver = CrossingDriver if skill.gait and skill.gait.until else RandomDriver
        self.driver = driver(skill.gait, fleet, rng)
        self._sensors = Sensors(fleet, rng)
        self._sent = np.zeros((3, self.size, len(JOINTS)))  # newest first
        self._delay = np.zeros((3, self.size, 1))  # the weight of each
        self._push_left = np.zeros(self.size, int)
        self.truth = fleet.truth()
        # Forward, sideways and turning speed, less the command: the mean of a whole cycle, in
        # which a gait's sway cancels.
        self.speed_error = np.zeros((self.size, 3))
        self._cycle = np.zeros((self.controller.length if spec.speeds else 1, self.size, 3))
        self._ticks = 0

    def start(self, ids: Array, states: States, frame: Array | int = 0) -> None:
        self.fleet.reset(ids, states.qpos, states.qvel)
        self.truth = self.fleet.truth()
        self._sensors.reset(ids)
        self.driver.reset(ids)
        self.controller.start(ids, states.targets, self.truth.attitude[ids], frame)
        # Resumed part way, it steers for the motion's own heading, lest its errors add up.
        self.controller.heading[ids] *= np.equal(frame, 0)
        self.controller.heading[ids] += self._rng.uniform(-1, 1, len(ids)) * HEADING_OFFSET
        self._sent[:, ids] = states.targets
        delay = self._rng.uniform(*DELAY_TICKS, (len(ids), 1))
        self._delay[:, ids] = np.maximum(1 - np.abs(delay - np.arange(3)[:, None, None]), 0)
        self._push_left[ids] = self.speed_error[ids] = self._cycle[:, ids] = 0

    def observe(self) -> Array:
        self.sensed = self._sensors.read(self.truth)
        self.driver.advance(heading(self.truth.attitude))
        return self.controller.observe(self.sensed, self.driver.velocity, self.driver.gaze)

    def step(self, action: Array) -> None:
        self._sent[1:] = self._sent[:2].copy()
        self._sent[0] = self.controller.act(action)
        self._push()
        position, facing = self.fleet.qpos[:, :2].copy(), heading(self.truth.attitude)
        self.fleet.step(self._sensors.command((self._delay * self._sent).sum(axis=0)))
        self.truth = self.fleet.truth()
        moved = turn(self.fleet.qpos[:, :2] - position, -facing)
        speed = np.column_stack([moved, wrap(heading(self.truth.attitude) - facing)]) / TICK
        self._ticks += 1
        self._cycle[self._ticks % len(self._cycle)] = speed - self.controller.velocity
        self.speed_error = self._cycle.mean(axis=0)

    def felt_rise(self) -> Array:
        """Of the hands above the feet, as the IMU makes it out."""
        seen = self.truth.attitude @ self.sensed.attitude.swapaxes(1, 2)
        return rise(self.fleet.soles @ seen)

    def present(self) -> States:
        return States(
            self.fleet.qpos.copy(), self.fleet.qvel.copy(), self.controller.targets.copy()
        )

    def states(self, like: Array) -> States:
        """The present, moved to the floor at the origin, and facing as attitude `like` does."""
        facing = yaw_between(self.truth.attitude, like)
        qpos, qvel, targets = self.present()
        upright = Rotation.from_euler("z", -facing[:, None]) * Rotation.from_matrix(
            self.truth.attitude
        )
        qpos[:, 2] -= self.ground.below(qpos[:, None, :2], qpos[:, 2])[:, 0]
        qpos[:, :2], qpos[:, 3:7] = 0.0, upright.as_quat(scalar_first=True)
        qvel[:, :3] = turn(qvel[:, :3], -facing)
        return States(qpos, qvel, targets)

    def _push(self) -> None:
        self._push_left -= 1
        self.fleet.push[self._push_left <= 0] = 0.0
        due = np.flatnonzero(self._rng.random(self.size) < 1 / PUSH_EVERY_TICKS)
        force = np.outer(self._rng.uniform(*PUSH_NEWTONS, len(due)), [1, 0, 0])
        self.fleet.push[due] = turn(force, self._rng.uniform(0, 2 * np.pi, len(due)))
        self._push_left[due] = PUSH_TICKS
