"""One skill running on a fleet, with everything that makes the real thing harder."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import JOINTS, TICK, VARIANTS, load_robot
from lbf_motion.staging import measure
from lbf_sim.conditions import USUAL
from lbf_sim.fleet import FastFleet, FineFleet, Fleet, Member
from lbf_sim.physics import FINE_STEP, Variation
from lbf_sim.sensors import Sensors
from lbf_sim.terrain import Ground
from lbf_skills.control import Controller, PolicySpec
from lbf_skills.sensed import heading, turn, wrap, yaw_between
from lbf_skills.skill import Skill
from lbf_training.config import RolloutConfig
from lbf_training.defaults import plain_config
from lbf_training.footing import Footing
from lbf_training.states import States
from lbf_training.terms import command_term, terrain_term
from lbf_training.terms.commands import CommandSampler

Network = Callable[[Array], Array]


def random_fleet(
    skill: Skill,
    size: int,
    rng: np.random.Generator,
    fine: bool,
    threads: int = 1,
    config: RolloutConfig | None = None,
    step: float = FINE_STEP,
) -> Fleet:
    members = random_members(skill, size, rng, fine, config or plain_config(skill))
    return FineFleet(members, None, threads, step) if fine else FastFleet(members, threads)


def random_members(
    skill: Skill, size: int, rng: np.random.Generator, fine: bool, config: RolloutConfig
) -> list[Member]:
    """Both variants in turn, each robot with its own variation and obstacle."""
    randomisation, terrain = config.randomisation, terrain_term.chosen(config.terrain)
    members, conditions = [], randomisation.each_conditions()
    for i in range(size):
        afflicted = i < randomisation.conditions_share * size
        own = conditions[i // len(VARIANTS) % len(conditions)]
        variation = Variation.draw(rng, own if afflicted else USUAL, randomisation.robot)
        if not (fine or randomisation.enabled):
            members.append(Member(load_robot(), terrain(skill, None)))
            continue
        if not fine:
            stiffening = rng.uniform(*randomisation.stiffening)
            variation = replace(variation, gain=variation.gain * stiffening)
        boxes = terrain(skill, rng)
        members.append(Member(load_robot(VARIANTS[i % len(VARIANTS)]), boxes, variation))
    return members


class Rollout:
    """Each tick: `observe`, a network, then `step`."""

    def __init__(
        self,
        skill: Skill,
        spec: PolicySpec,
        fleet: Fleet,
        rng: np.random.Generator,
        config: RolloutConfig | None = None,
    ) -> None:
        config = config or plain_config(skill)
        self._randomisation = config.randomisation
        self.skill, self.ground = skill, Ground([member.boxes for member in fleet.members])
        self.fleet, self.size, self._rng = fleet, fleet.size, rng
        robots = [member.robot for member in fleet.members]
        limits = np.array([[robot.lower, robot.upper] for robot in robots])
        self.controller = Controller(spec, limits[:, 0], limits[:, 1], self.size)
        self.obstacles = np.array([measure(skill, m.boxes) for m in fleet.members if spec.sizing])
        sampler = command_term.chosen(config.commands)
        self.command_sampler: CommandSampler = sampler(skill.gait, fleet, rng)
        self._sensors = Sensors(fleet, rng)
        variations = [member.variation for member in fleet.members]
        self.conditions = np.array(
            [
                [v.friction, v.mat, v.lag, v.supply, v.payload, np.mean(v.backlash)]
                for v in variations
            ]
        )
        self._ages = np.arange(math.ceil(config.randomisation.delay_ticks[1]) + 1)[:, None, None]
        self._sent = np.zeros((len(self._ages), self.size, len(JOINTS)))  # newest first
        self._delay = np.zeros((len(self._ages), self.size, 1))  # the weight of each
        self._push_left = np.zeros(self.size, int)
        self.look()
        # Forward, sideways and turning speed, less the command: the mean of a whole cycle, in
        # which a gait's sway cancels.
        self.speed_error = np.zeros((self.size, 3))
        self._cycle = np.zeros((self.controller.length if spec.speeds else 1, self.size, 3))
        self._ticks = 0

    def look(self) -> None:
        """Take in the fleet's true state. Call whenever it has changed."""
        self.truth = self.fleet.truth()
        self.heading = heading(self.truth.attitude)
        self.footing = Footing(self.ground, self.fleet, self.heading)

    def start(self, ids: Array, states: States, frame: Array | int = 0) -> None:
        self.fleet.reset(ids, states.qpos, states.qvel)
        self.look()
        self._sensors.reset(ids)
        self.command_sampler.reset(ids)
        told = self._measured(ids) if self.controller.spec.sizing else None
        self.controller.start(ids, states.targets, self.truth.attitude[ids], frame, told)
        # Resumed part way, it steers for the motion's own heading, lest its errors add up.
        self.controller.heading[ids] = np.where(frame == 0, self.controller.heading[ids], 0.0)
        if told is None:
            offset = self._randomisation.heading_offset
            self.controller.heading[ids] += self._rng.uniform(-1, 1, len(ids)) * offset
        else:  # the planner asks for the heading that is square to the edge, as it measured that
            self.controller.heading[ids] += self.controller.obstacle[ids, 3]
        self._sent[:, ids] = states.targets
        delay = self._rng.uniform(*self._randomisation.delay_ticks, (len(ids), 1))
        self._delay[:, ids] = np.maximum(1 - np.abs(delay - self._ages), 0)
        self._push_left[ids] = self.speed_error[ids] = self._cycle[:, ids] = 0

    def observe(self) -> Array:
        self.sensed = self._sensors.read(self.truth)
        commands = self.command_sampler
        commands.advance(self.heading)
        return self.controller.observe(self.sensed, commands.velocity, commands.gaze)

    def step(self, action: Array) -> None:
        self._sent[1:] = self._sent[:-1].copy()
        self._sent[0] = self.controller.act(action)
        self._push()
        position, facing = self.fleet.qpos[:, :2].copy(), self.heading
        self.fleet.step(self._sensors.command((self._delay * self._sent).sum(axis=0)))
        self.look()
        moved = turn(self.fleet.qpos[:, :2] - position, -facing)
        speed = np.column_stack([moved, wrap(self.heading - facing)]) / TICK
        self._ticks += 1
        self._cycle[self._ticks % len(self._cycle)] = speed - self.controller.velocity
        self.speed_error = self._cycle.mean(axis=0)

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

    def _measured(self, ids: Array) -> Array:
        errors = self._randomisation.measurement
        spread = [errors.height, errors.length, errors.distance, math.radians(errors.angle_deg)]
        return np.asarray(self._rng.normal(self.obstacles[ids], spread))

    def _push(self) -> None:
        pushes = self._randomisation
        self._push_left -= 1
        self.fleet.push[self._push_left <= 0] = 0.0
        due = np.flatnonzero(self._rng.random(self.size) < 1 / pushes.push_every_ticks)
        force = np.outer(self._rng.uniform(*pushes.push_newtons, len(due)), [1, 0, 0])
        self.fleet.push[due] = turn(force, self._rng.uniform(0, 2 * np.pi, len(due)))
        self._push_left[due] = pushes.push_ticks
