"""Turns a keyframed motion into commands that really carry the robot along it.

A cross-entropy search adds offsets to the commands, on knots a few ticks apart. It looks one
window ahead, commits the first knot, and slides on.
"""

from collections.abc import Callable, Sequence

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import GROUPS, JOINTS, LINKS, load_robot, mirror_joints
from lbf_sim.fleet import FastFleet, Member
from lbf_sim.terrain import Box
from lbf_skills.motion import Motion

KNOT_TICKS = 15
WINDOW_KNOTS = 5
SAMPLES, ELITES = 64, 8
SPREAD = 0.07  # rad
ROUNDS = (3, 14)  # fewest, most
OFFSET_COST = 80.0  # per rad²; large offsets fit one robot, and leave a policy a knife's edge
GOOD_COST = 0.4  # a window this close to the keyframes needs no more rounds
LANDMARKS = ("torso", "head", "left_shin", "right_shin")  # followed along with palms and soles
GENTLE_FORCE = 55.0  # N on the whole robot: about 1.6 times its weight


def repair(
    motion: Motion,
    boxes: Sequence[Box],
    head_force: float = 0.0,
    seed: int = 0,
    report: Callable[[float], None] = lambda done: None,
    cores: int = 1,
) -> Motion:
    """New commands, with the states that they lead to. `report` is told the share that is done."""
    search = _Search(motion, boxes, head_force, np.random.default_rng(seed), cores)
    rows = []
    for knot in range(-(-len(motion) // KNOT_TICKS)):
        search.improve(knot)
        rows += search.commit(knot)
        report(min(1.0, len(rows) / len(motion)))
    commands, qpos, qvel, soles, centre = map(np.array, zip(*rows[: len(motion)], strict=True))
    return Motion(commands, qpos, qvel, soles, centre, motion.stride)


class _Search:
    def __init__(
        self,
        motion: Motion,
        boxes: Sequence[Box],
        head_force: float,
        rng: np.random.Generator,
        cores: int,
    ) -> None:
        self._head_force = head_force
        self._motion, self._rng, self._robot = motion, rng, load_robot()
        self._fleet = fleet = FastFleet([Member(self._robot, boxes)] * SAMPLES, cores)
        self._bodies = fleet.batch.bind("xpos")
        self._landmarks = [LINKS.index(name) + 1 for name in LANDMARKS]
        self._symmetric = np.allclose(motion.commands, mirror_joints(motion.commands), atol=0.03)
        self._offsets = np.zeros((len(motion) // KNOT_TICKS + WINDOW_KNOTS + 2, len(JOINTS)))

        path = []
        for qpos in motion.qpos:
            fleet.reset(np.array([0]), qpos)
            path.append(self._points()[0])
        self._path = np.array(path)
        fleet.reset(np.arange(SAMPLES), motion.qpos[0])
        self._state = fleet.batch.state[0].copy()
        self._drift: Array = np.zeros(3)
        self._in_flight = motion.qpos[0, 7:]  # the command that is one tick on its way

    def improve(self, knot: int) -> None:
        """Refine the offsets of the window that begins at `knot`, whose own is already fixed."""
        window = self._offsets[knot : knot + WINDOW_KNOTS + 1]
        mean, spread = window.copy(), np.full(window.shape, SPREAD)
        spread[0] = spread[:, GROUPS["neck"]] = 0.0
        for attempt in range(1, ROUNDS[1] + 1):
            noise = spread * self._rng.standard_normal((SAMPLES, *window.shape))
            if self._symmetric:
                noise = (noise + mirror_joints(noise)) / np.sqrt(2)
            samples = mean + noise
            samples[0], samples[1] = window, mean  # the best so far can only be bettered
            samples[2:4, 1:] = mean[1:] * [[[0.5]], [[0.0]]]  # and less may well do
            costs = self._play(knot, samples)
            elites = samples[np.argsort(costs)[:ELITES]]
            window[:], mean = elites[0], elites.mean(axis=0)
            spread = 0.6 * spread + 0.4 * elites.std(axis=0)
            if attempt >= ROUNDS[0] and costs.min() < GOOD_COST:
                break

    def commit(self, knot: int) -> list[tuple[Array, ...]]:
        """Play up to the next knot for good. Returns a row of the new motion for each tick."""
        fleet, rows = self._fleet, []
        fleet.batch.state[:] = self._state
        for command in self._commands(knot, self._offsets[None, knot : knot + 2])[:, 0]:
            fleet.batch.forward()
            state = (fleet.qpos, fleet.qvel, fleet.soles, fleet.centre)
            rows.append((command, *(values[0].copy() for values in state)))
            fleet.step(self._in_flight)
            self._in_flight = command
        self._state = fleet.batch.state[0].copy()
        # Ground lost by slipping is half written off: lunging to make it up is worse.
        frame = self._frames(knot + 1, 1)[0]
        self._drift = (self._points()[0] - self._path[frame]).mean(axis=0) * [0.5, 0.5, 0.0]
        return rows

    def _frames(self, knot: int, ticks: int) -> Array:
        """Past its end the motion holds its last frame, so it has to end at rest."""
        return np.minimum(knot * KNOT_TICKS + np.arange(ticks), len(self._motion) - 1)

    def _commands(self, knot: int, offsets: Array) -> Array:
        """(ticks, samples, 30) from offsets of shape (samples, knots, 30)."""
        frames = self._frames(knot, (offsets.shape[1] - 1) * KNOT_TICKS)
        index, share = np.divmod(np.maximum(frames / KNOT_TICKS - knot, 0), 1)
        before, after = (offsets[:, index.astype(int) + i].swapaxes(0, 1) for i in (0, 1))
        commands = self._motion.commands[frames, None] + before
        commands += share[:, None, None] * (after - before)
        return np.asarray(np.clip(commands, self._robot.lower, self._robot.upper))

    def _play(self, knot: int, offsets: Array) -> Array:
        """Each sample's mean cost over the window."""
        fleet, commands = self._fleet, self._commands(knot, offsets)
        fleet.batch.state[:] = self._state
        cost, in_flight = np.zeros(SAMPLES), self._in_flight
        for command, frame in zip(commands, self._frames(knot, len(commands) + 1)[1:], strict=True):
            fleet.step(in_flight)
            in_flight = command
            alignment = fleet.qpos[:, 3:7] @ self._motion.qpos[frame, 3:7]
            astray = self._points() - self._path[frame] - self._drift
            total, head = fleet.forces[:, :2].T
            cost += (
                (astray**2).sum(axis=2).mean(axis=1) / 0.02**2
                + 40 * (1 - alignment**2)  # about 10 times the angle squared
                + 0.02 * ((fleet.qvel[:, 3:6] - self._motion.qvel[frame, 3:6]) ** 2).sum(axis=1)
                + (np.maximum(total - GENTLE_FORCE, 0) / 15) ** 2
                + np.clip(head - self._head_force / 2, 0, 10)
            )
        return np.asarray(cost / len(commands) + OFFSET_COST * (offsets**2).mean(axis=(1, 2)))

    def _points(self) -> Array:
        return np.concatenate([self._bodies[:, self._landmarks], self._fleet.soles], axis=1)
