"""Observation and action: the one piece of code that both the trainer and the robot run.

The network does not command the joints by itself. It corrects a reference motion:

    target = reference command + action scale * low-passed action
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import Section
from lbf_description.robot import GROUPS, JOINTS, RATE_HZ, TICK
from lbf_skills.memory import Memory
from lbf_skills.observations import actor_term, default_terms
from lbf_skills.sensed import Sensed, wrap, yaw_between
from lbf_skills.sizing import Sizing, blend
from lbf_skills.skill import Speeds

NECK = GROUPS["neck"]
MAX_JOINT_STEP = 0.16  # rad a tick: just above the fastest servo
MAX_NECK_STEP = 0.06  # rad a tick; any faster and the images blur
BLEND = 0.88  # share of the gap to the previous skill's target that is left after each tick
ACCELERATION = np.array([0.6, 0.4, 4.0])  # m/s², m/s², rad/s²
TOPPLED = 0.9  # rad from where a skill expects gravity; past it, carrying on only thrashes
STILL_RATE = 0.35  # rad/s of the torso, above which no one-shot skill is started
STEPPING_RAMP = 0.2  # s between standing still and a full step height


class Reference(Section):
    """The motion, one row a tick."""

    commands: list[list[float]]
    joints: list[list[float]]
    positions: list[list[float]]  # the torso's, m
    quaternions: list[list[float]]  # w first
    stride: list[list[list[float]]] = []  # gaits only; see Motion


class PolicySpec(Section):
    """Everything but the network that is needed to run a skill. Stored in the ONNX file."""

    version: Literal[1, 2] = 2  # 2 adds `sizing`
    skill: str
    robots: list[str]
    joints: list[str] = list(JOINTS)
    gains: list[float]  # N·m/rad, per motor
    rate_hz: int = RATE_HZ
    speeds: Speeds | None  # None for a one-shot skill
    residual_joints: list[str]
    action_scale: float = 0.25  # rad
    action_filter: float = 0.4  # weight of the newest action
    action_limit: float = 4.0
    phase_bumps: int
    observation: list[tuple[str, int]] = []  # term and width, in order
    training_steps: int = 0
    reference: Reference
    sizing: Sizing | None = None  # None for a skill that takes no notice of a measured obstacle

    def end_pose(self, obstacle: Sequence[float] | None = None) -> tuple[float, float, float]:
        """Where the motion takes the torso: m ahead, m to the left, and rad turned to the left.

        Ahead is the heading that the skill is asked to keep, which is normally square to the edge.
        """
        reference, sizing = self.reference, self.sizing
        moved = np.subtract(reference.positions[-1], reference.positions[0])
        if sizing:
            changes = np.array(sizing.changes)[..., :3]
            moved += sizing.weights(sizing.bounded(obstacle))[0] @ (changes[:, -1] - changes[:, 0])
        ends = [reference.quaternions[-1], reference.quaternions[0]]
        yaw = yaw_between(*Rotation.from_quat(ends, scalar_first=True).as_matrix())
        return float(moved[0]), float(moved[1]), float(yaw)

    def layout(self, terms: Sequence[str] = ()) -> list[tuple[str, int]]:
        """The width of each term for this skill. The default terms are the paper's equation 1."""
        zeros = np.zeros((1, len(JOINTS)))
        controller = Controller(self, zeros, zeros)
        at_rest = Sensed(zeros, zeros, np.eye(3)[None], np.zeros((1, 3)))
        layout = []
        for name in terms or default_terms(bool(self.speeds)):
            shape = np.shape(actor_term[name](controller, at_rest))
            if len(shape) != 2 or shape[0] != 1:
                raise InputError(
                    f"observation term {name!r} gave {shape}; expected (robots, width)"
                )
            layout.append((name, shape[1]))
        return layout


class Controller:
    """Runs one skill on `size` robots. Each tick: `observe`, the network, then `act`."""

    def __init__(self, spec: PolicySpec, lower: Array, upper: Array, size: int = 1) -> None:
        self.spec, self._lower, self._upper = spec, lower, upper
        reference = spec.reference
        self._commands, self._joints = (
            np.array(reference.commands),
            np.array(reference.joints),
        )
        self._speeds = np.array(spec.speeds.bounds if spec.speeds else [])
        self._stride = np.array(reference.stride)
        self._attitudes = Rotation.from_quat(reference.quaternions, scalar_first=True).as_matrix()
        self.length = len(self._commands)
        self.phase_bumps = _phase_bumps(self.length, spec.phase_bumps, periodic=bool(spec.speeds))
        self.residual = np.array([JOINTS.index(name) for name in spec.residual_joints], int)
        self._terms = [actor_term[name] for name, _ in spec.observation]
        self._max_step = np.full(len(JOINTS), MAX_JOINT_STEP)
        self._max_step[NECK] = MAX_NECK_STEP

        self.frame: Array = np.zeros(size, int)
        self.heading = np.zeros(size)  # rad from the IMU's frame to the motion's
        self.velocity = np.zeros((size, 3))  # the command, after limits on size and change
        self.stepping: Array = np.zeros(size)  # 0 standing still, 1 in full gait
        self.action = np.zeros((size, len(self.residual)))  # low-passed
        self.targets: Array = np.zeros((size, len(JOINTS)))
        self.target_steps: Array = np.zeros_like(self.targets)  # rad, in the last tick
        self.memory = Memory(size)
        self._blend = np.zeros_like(self.targets)
        self._gaze = np.zeros((size, 2))
        self.obstacle = np.zeros((size, 4))  # as measured, less as drawn
        if sizing := spec.sizing:
            changes = sizing.each_tick(sizing.changes, self.length)
            self._joint_changes = changes[..., 7:].copy()
            self._gravity_changes = _gravity_changes(np.array(reference.quaternions), changes)
            self._weights = sizing.weights(np.tile(sizing.drawn, (size, 1)))

    def start(
        self,
        ids: Array,
        targets: Array,
        attitude: Array,
        frame: Array | int = 0,
        obstacle: Sequence[float] | Array | None = None,
    ) -> None:
        """Take over from `targets`, the last ones sent, keeping the present heading.

        `obstacle` is a `Measurement`, or one for each of `ids`.
        """
        self.frame[ids], self.targets[ids] = frame, targets
        self.velocity[ids] = self.stepping[ids] = self.action[ids] = self.target_steps[ids] = 0.0
        self.memory.rows[ids] = 0.0
        self._blend[ids] = targets - self._commands[frame]
        if sizing := self.spec.sizing:
            measured = sizing.bounded(obstacle)
            self.obstacle[ids] = measured - sizing.drawn
            self._weights[ids] = sizing.weights(measured)
            self._blend[ids] -= blend(self._weights[ids], self._joint_changes[self.frame[ids]])
        self._blend[ids, NECK] = 0.0  # the neck has its speed limit instead
        self.heading[ids] = yaw_between(attitude, self._attitudes[frame])

    def resume(
        self, ids: Array, velocity: Array, stepping: Array, action: Array, memory: Array
    ) -> None:
        """After `start`: the gait was already under way, as in training's retries."""
        self.velocity[ids], self.stepping[ids], self.action[ids] = velocity, stepping, action
        self.memory.rows[ids], self._blend[ids] = memory, 0.0

    def observe(self, sensed: Sensed, velocity: Array, gaze: Array) -> Array:
        """The network's input. A one-shot skill ignores `velocity` and `gaze`."""
        if self.spec.speeds:
            self._follow(_clip(velocity, *self._speeds))
            self._gaze[:] = gaze
        terms = [term(self, sensed) for term in self._terms]
        return np.concatenate(terms, axis=1, dtype=np.float32)

    def act(self, action: Array) -> Array:
        """Joint targets, bounded in range and in step. Moves on to the next tick."""
        spec = self.spec
        limited = _clip(action, -spec.action_limit, spec.action_limit)
        self.action += spec.action_filter * (limited - self.action)
        self._blend *= BLEND
        wanted = self._at_speed(self._commands, self.frame) + self._blend
        wanted[:, self.residual] += spec.action_scale * self.action
        if spec.speeds:
            wanted[:, NECK] = self._gaze
            self.frame = (self.frame + 1) % self.length
        else:
            self.frame = np.minimum(self.frame + 1, self.length - 1)
        step = _clip(wanted, self._lower, self._upper) - self.targets
        self.target_steps = _clip(step, -self._max_step, self._max_step)
        self.targets = self.targets + self.target_steps
        return self.targets

    @property
    def expected_joints(self) -> Array:
        return self._at_speed(self._joints, self.frame)

    @property
    def expected_gravity(self) -> Array:
        gravity = -self._attitudes[self.frame, 2]
        if self.spec.sizing:
            gravity += blend(self._weights, self._gravity_changes[self.frame])
        return np.asarray(gravity)

    def heading_error(self, attitude: Array) -> Array:
        return wrap(yaw_between(attitude, self._attitudes[self.frame]) - self.heading)

    def _follow(self, command: Array) -> None:
        self.velocity += _clip(command - self.velocity, -ACCELERATION * TICK, ACCELERATION * TICK)
        moving = (np.abs(self.velocity) > 1e-4).any(axis=1)
        self.stepping = _clip(self.stepping + np.where(moving, TICK, -TICK) / STEPPING_RAMP, 0, 1)

    def _at_speed(self, table: Array, frame: Array) -> Array:
        """A gait's rows fade to rest when it is stopped, and stride with the command.

        Those of a one-shot skill are fitted to the measured obstacle.
        """
        row = table[frame]
        if self.spec.speeds:
            rest = self._joints[0]
            row = rest + self.stepping[:, None] * (row - rest)
            row += (self.velocity[:, None] @ self._stride[frame])[:, 0]
        elif self.spec.sizing:
            row = row + blend(self._weights, self._joint_changes[frame])
        return np.asarray(row)


def _gravity_changes(quaternions: Array, changes: Array) -> Array:
    """(ticks, sizes, 3), from the changes to each tick's pose."""
    drawn = (quaternions * np.where(quaternions[:, :1] < 0, -1, 1))[:, None]
    both = np.concatenate([drawn, drawn + changes[..., 3:7]], axis=1)
    up = Rotation.from_quat(both.reshape(-1, 4), scalar_first=True).as_matrix()[:, 2]
    up = up.reshape(len(drawn), -1, 3)
    return np.asarray(up[:, :1] - up[:, 1:])


def _clip(values: Array, low: Array | float, high: Array | float) -> Array:
    """For one robot, np.clip's own overhead is several times this."""
    return np.asarray(np.minimum(np.maximum(values, low), high))


def _phase_bumps(length: int, count: int, periodic: bool) -> Array:
    """(length, count): overlapping bumps, which let a small network tell the moments apart."""
    centres = np.linspace(0, 1, count, endpoint=not periodic)
    distance = np.abs(np.arange(length)[:, None] / length - centres)
    if periodic:
        distance = np.minimum(distance, 1 - distance)
    return np.asarray(np.exp(-((distance * count) ** 2)))
