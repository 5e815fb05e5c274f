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
from lbf_skills.observations import actor_term, default_terms
from lbf_skills.sensed import Sensed, wrap, yaw_between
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

    version: Literal[1] = 1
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
        self._residual = np.array([JOINTS.index(name) for name in spec.residual_joints], int)
        self._terms = [actor_term[name] for name, _ in spec.observation]
        self._max_step = np.full(len(JOINTS), MAX_JOINT_STEP)
        self._max_step[NECK] = MAX_NECK_STEP

        self.frame: Array = np.zeros(size, int)
        self.heading = np.zeros(size)  # rad from the IMU's frame to the motion's
        self.velocity = np.zeros((size, 3))  # the command, after limits on size and change
        self.stepping: Array = np.zeros(size)  # 0 standing still, 1 in full gait
        self.action = np.zeros((size, len(self._residual)))  # low-passed
        self.targets: Array = np.zeros((size, len(JOINTS)))
        self._blend = np.zeros_like(self.targets)
        self._gaze = np.zeros((size, 2))

    def start(self, ids: Array, targets: Array, attitude: Array, frame: Array | int = 0) -> None:
        """Take over from `targets`, the last ones sent, keeping the present heading."""
        self.frame[ids], self.targets[ids] = frame, targets
        self.velocity[ids] = self.stepping[ids] = self.action[ids] = 0.0
        self._blend[ids] = targets - self._commands[frame]
        self._blend[ids, NECK] = 0.0  # the neck has its speed limit instead
        self.heading[ids] = yaw_between(attitude, self._attitudes[frame])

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
        wanted[:, self._residual] += spec.action_scale * self.action
        if spec.speeds:
            wanted[:, NECK] = self._gaze
            self.frame = (self.frame + 1) % self.length
        else:
            self.frame = np.minimum(self.frame + 1, self.length - 1)
        step = _clip(wanted, self._lower, self._upper) - self.targets
        self.targets = self.targets + _clip(step, -self._max_step, self._max_step)
        return self.targets

    @property
    def expected_joints(self) -> Array:
        return self._at_speed(self._joints, self.frame)

    @property
    def expected_gravity(self) -> Array:
        return np.asarray(-self._attitudes[self.frame, 2])

    def heading_error(self, attitude: Array) -> Array:
        return wrap(yaw_between(attitude, self._attitudes[self.frame]) - self.heading)

    def _follow(self, command: Array) -> None:
        self.velocity += _clip(command - self.velocity, -ACCELERATION * TICK, ACCELERATION * TICK)
        moving = (np.abs(self.velocity) > 1e-4).any(axis=1)
        self.stepping = _clip(self.stepping + np.where(moving, TICK, -TICK) / STEPPING_RAMP, 0, 1)

    def _at_speed(self, table: Array, frame: Array) -> Array:
        """A gait's rows fade to rest when it is stopped, and stride with the command."""
        row = table[frame]
        if self.spec.speeds:
            rest = self._joints[0]
            row = rest + self.stepping[:, None] * (row - rest)
            row += (self.velocity[:, None] @ self._stride[frame])[:, 0]
        return np.asarray(row)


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
