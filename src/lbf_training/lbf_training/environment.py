"""The one task that every skill trains on: follow the motion, and do not fall."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_sim.referee import HEAD_FORCE
from lbf_skills.catalogue import Skill
from lbf_skills.motion import Motion
from lbf_skills.sensed import angle_between, heading, turn
from lbf_training import rewards
from lbf_training.rollout import Rollout, States

GAIT_EPISODE_TICKS = 500
END_HOLD_TICKS = 25  # a one-shot skill must stay in its last pose
FROM_THE_START = 0.4  # share of one-shot episodes; the others begin anywhere along the motion
RETRY_SHARE = 0.7  # of failures go back a little and try again, so practice goes where it is needed
REWIND_TICKS = 50  # by once to twice this
DRIFT = 0.03  # a tick, at which ground lost is written off: the actor cannot sense it
MAX_TILT_ERROR = 0.7  # rad
MAX_HEIGHT_ERROR = 0.07  # m


class Outcome(NamedTuple):
    terms: dict[str, Array]  # weighted rewards
    failed: Array
    timed_out: Array


class Environment:
    """Episodes that restart by themselves. Each tick: `observe`, the network, then `step`."""

    def __init__(
        self,
        skill: Skill,
        motion: Motion,
        rollout: Rollout,
        starts: States,
        rng: np.random.Generator,
    ) -> None:
        self.rollout, self._motion, self._starts, self._rng = rollout, motion, starts, rng
        self._skill, self._weights = skill, rewards.weights(skill)
        self._fleet, self._controller = rollout.fleet, rollout.controller
        self._ticks_left: Array = np.zeros(rollout.size, int)
        self._action: Array = np.zeros_like(self._controller.action)
        self._drift = np.zeros((rollout.size, 3))
        # Two recent moments of each episode, the older first, and their frames.
        self._recent = [starts.pick(np.zeros(rollout.size, int)) for _ in range(2)]
        self._recent_frames = np.zeros((2, rollout.size), int)
        self._restart(np.arange(rollout.size), np.zeros(rollout.size, bool))
        if skill.gait:
            self._ticks_left = rng.integers(1, GAIT_EPISODE_TICKS, rollout.size)

    def observe(self) -> tuple[Array, Array]:
        """What the actor sees; and what only the critic does: the true state."""
        seen = self.rollout.observe()
        fleet, truth = self._fleet, self.rollout.truth
        facing = heading(truth.attitude)
        centre_error = self._centre_error()
        hidden = [
            turn(fleet.qvel[:, :3], -facing),
            turn(fleet.push, -facing),
            truth.gravity,
            fleet.soles[..., 2],
            np.minimum(fleet.forces, 100),
            centre_error[:, 2:] if self._skill.gait else centre_error,
            self.rollout.speed_error,
        ]
        return seen, np.concatenate(hidden, axis=1, dtype=np.float32)

    def step(self, action: Array) -> Outcome:
        soles = self._fleet.soles.copy()
        self.rollout.step(action)
        tick = self._measure(action, soles)
        self._action = action.copy()
        terms = {name: TICK * w * rewards.TERMS[name](tick) for name, w in self._weights.items()}

        failed = angle_between(self.rollout.truth.gravity, self._controller.expected_gravity)
        failed = (failed > MAX_TILT_ERROR) | ~(np.abs(tick.centre_error[:, 2]) < MAX_HEIGHT_ERROR)
        if self._skill.kind == "recovery":  # it begins far from its reference, and cannot fall
            failed &= self._controller.frame > self._controller.length // 3
        else:
            failed |= tick.forces[:, 1] > HEAD_FORCE
        self._drift[:, :2] += DRIFT * tick.centre_error[:, :2]
        self._ticks_left -= 1
        self._remember(np.flatnonzero((self._ticks_left % REWIND_TICKS == 0) & ~failed))
        timed_out = (self._ticks_left <= 0) & ~failed
        if len(ended := np.flatnonzero(failed | timed_out)):
            self._restart(ended, failed[ended])
        return Outcome(terms, failed, timed_out)

    def _centre_error(self) -> Array:
        expected = self._motion.centre[self._controller.frame] + self._drift
        return np.asarray(self._fleet.centre - expected)

    def _remember(self, ids: Array) -> None:
        now = States(self._fleet.qpos, self._fleet.qvel, self._controller.targets)
        self._recent[0].put(ids, self._recent[1].pick(ids))
        self._recent[1].put(ids, now.pick(ids))
        self._recent_frames[:, ids] = self._recent_frames[1, ids], self._controller.frame[ids]

    def _measure(self, action: Array, soles_before: Array) -> rewards.Tick:
        fleet, controller, truth = self._fleet, self._controller, self.rollout.truth
        soles, velocity = self._motion.soles[controller.frame], self._motion.qvel[controller.frame]
        velocity_error = fleet.qvel[:, :6] - velocity[:, :6]
        heading_error = controller.heading_error(truth.attitude)
        if self._skill.gait:
            rest = self._motion.soles[0]
            soles = rest + controller.stepping[:, None, None] * (soles - rest)
            heading_error[:] = velocity_error[:, :2] = 0.0
            velocity_error[:, 3:] += truth.gravity * controller.velocity[:, 2:]
        return rewards.Tick(
            joint_error=truth.joints - controller.expected_joints,
            tilt_error=truth.gravity - controller.expected_gravity,
            heading_error=heading_error,
            velocity_error=velocity_error,
            sole_error=fleet.soles - soles - self._drift[:, None],
            centre_error=self._centre_error(),
            speed_error=self.rollout.speed_error,
            sole_speed=np.linalg.norm((fleet.soles - soles_before)[..., :2], axis=2) / TICK,
            joint_speeds=truth.joint_speeds,
            torques=fleet.torques,
            forces=fleet.forces,
            action=action,
            action_change=action - self._action,
            resting=1.0 * (controller.stepping == 0),
        )

    def _restart(self, ids: Array, failed: Array) -> None:
        rng, motion, count = self._rng, self._motion, len(ids)
        states = self._starts.pick(rng.integers(len(self._starts.qpos), size=count))
        frame = np.zeros(count, int)
        if self._skill.gait:
            self._ticks_left[ids] = GAIT_EPISODE_TICKS
        else:
            midway = rng.random(count) > FROM_THE_START
            frame[midway] = rows = rng.integers(len(motion), size=midway.sum())
            states.qpos[midway] = self._scattered(motion.qpos[rows])
            states.qvel[midway] = motion.qvel[rows] + rng.normal(0, 0.03, (len(rows), 36))
            states.targets[midway] = motion.commands[rows]
            again = failed & (rng.random(count) < RETRY_SHARE)
            states.put(again, self._recent[0].pick(ids[again]))
            frame[again] = self._recent_frames[0, ids[again]]
            self._ticks_left[ids] = len(motion) - frame + END_HOLD_TICKS
        self._action[ids] = 0.0
        self.rollout.start(ids, states, frame)
        self._drift[ids, :2] = (self._fleet.centre[ids] - motion.centre[frame])[:, :2]
        self._recent_frames[:, ids] = frame
        for recent in self._recent:
            recent.put(ids, states)

    def _scattered(self, qpos: Array) -> Array:
        if len(qpos):
            tilt = Rotation.from_rotvec(self._rng.normal(0, 0.015, (len(qpos), 3)))
            attitude = tilt * Rotation.from_quat(qpos[:, 3:7], scalar_first=True)
            qpos[:, 3:7] = attitude.as_quat(scalar_first=True)
            qpos[:, 2] += 0.002
            qpos[:, 7:] += self._rng.normal(0, 0.015, qpos[:, 7:].shape)
        return qpos
