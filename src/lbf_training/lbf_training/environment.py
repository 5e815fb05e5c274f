"""The one task that every skill trains on: follow the motion, and do not fall."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_sim.referee import HEAD_FORCE
from lbf_skills.motion import Motion
from lbf_skills.sensed import heading, turn
from lbf_training import rewards
from lbf_training.driving import CROSSING_SLACK, CrossingDriver
from lbf_training.rollout import Rollout, States

GAIT_EPISODE_TICKS = 500
END_HOLD_TICKS = 25  # a one-shot skill must stay in its last pose
FROM_THE_START = 0.4  # share of one-shot episodes; the others begin at a waypoint
RETRY_SHARE = 0.6  # of failures go back a little and try again, so practice goes where it is needed
WAYPOINT_TICKS = 20
REWIND = (2, 6)  # waypoints
DRIFT = 0.03  # a tick, at which ground lost is written off: the actor cannot sense it
MAX_TILT_ERROR = 0.7  # rad
MAX_HEIGHT_ERROR = 0.07  # m
MAX_LIMB_ERROR = 0.15  # m, on an obstacle: it has been left behind
PROFILE = np.linspace(-0.16, 0.16, 9)  # m ahead of the torso at which the ground is sampled


class Outcome(NamedTuple):
    terms: dict[str, Array]  # weighted rewards
    failed: Array
    timed_out: Array


class Environment:
    """Episodes that restart by themselves. Each tick: `observe`, the network, then `step`."""

    def __init__(
        self, motion: Motion, rollout: Rollout, starts: States, rng: np.random.Generator
    ) -> None:
        self.rollout, self._motion, self._starts, self._rng = rollout, motion, starts, rng
        self._skill, self._weights = rollout.skill, rewards.weights(rollout.skill)
        self._fleet, self._controller = rollout.fleet, rollout.controller
        self._crossing = rollout.driver if isinstance(rollout.driver, CrossingDriver) else None
        self._ticks_left: Array = np.zeros(rollout.size, int)
        self._action: Array = np.zeros_like(self._controller.action)
        self._drift = np.zeros((rollout.size, 3))
        # Each robot's own latest state at every few frames, since the motion's do not fit an
        # obstacle of another size. Until it has got that far, the motion's stand in.
        frames = np.arange(0, len(motion), WAYPOINT_TICKS)
        self._stops = len(frames)
        self._waypoints = States(motion.qpos, motion.qvel, motion.commands).pick(
            np.tile(frames, rollout.size)
        )
        self._restart(np.arange(rollout.size), np.zeros(rollout.size, bool))
        if self._skill.gait:
            self._ticks_left = rng.integers(1, GAIT_EPISODE_TICKS, rollout.size)

    def observe(self) -> tuple[Array, Array]:
        """What the actor sees; and what only the critic does: the true state."""
        seen = self.rollout.observe()
        fleet, truth = self._fleet, self.rollout.truth
        facing = heading(truth.attitude)
        centre_error, heights = self._centre_error(), fleet.soles[..., 2]
        terrain = []
        if self._crossing:
            under = self._under_soles()
            heights, terrain = heights - under, [self._profile() - fleet.centre[:, 2:]]
            terrain += [self._under_soles(ahead) - under for ahead in (-0.05, 0.05, 0.09)]
        hidden = [
            turn(fleet.qvel[:, :3], -facing),
            turn(fleet.push, -facing),
            truth.gravity,
            heights,
            np.minimum(fleet.forces, 100),
            centre_error[:, 2:] if self._skill.gait else centre_error,
            self.rollout.speed_error,
            *terrain,
        ]
        return seen, np.concatenate(hidden, axis=1, dtype=np.float32)

    def step(self, action: Array) -> Outcome:
        soles = self._fleet.soles.copy()
        self.rollout.step(action)
        tick = self._measure(action, soles)
        self._action = action.copy()
        terms = {name: TICK * w * rewards.TERMS[name](tick) for name, w in self._weights.items()}

        failed = np.linalg.norm(tick.tilt_error, axis=1) > 2 * np.sin(MAX_TILT_ERROR / 2)
        failed |= ~(np.abs(tick.centre_error[:, 2] + self._drift[:, 2]) < MAX_HEIGHT_ERROR)
        if self._skill.kind == "recovery":  # it begins far from its reference, and cannot fall
            failed &= self._controller.frame > self._controller.length // 3
        else:
            failed |= tick.forces[:, 1] > HEAD_FORCE
        self._ticks_left -= 1
        if self._crossing:
            self._ticks_left[self._crossing.past_end > CROSSING_SLACK] = 0
        elif not self._skill.gait:
            on_terrain = self._skill.kind == "terrain"
            failed |= on_terrain & (np.abs(tick.sole_error).max(axis=(1, 2)) > MAX_LIMB_ERROR)
            self._drift += DRIFT * tick.centre_error * [1, 1, on_terrain]
            self._remember(~failed & (self._ticks_left > END_HOLD_TICKS))
        timed_out = (self._ticks_left <= 0) & ~failed
        if len(ended := np.flatnonzero(failed | timed_out)):
            self._restart(ended, failed[ended])
        return Outcome(terms, failed, timed_out)

    def _ground(self, xy: Array, ahead: Array | float) -> Array:
        facing = heading(self.rollout.truth.attitude)[:, None]
        shift = np.stack([ahead * np.cos(facing), ahead * np.sin(facing)], axis=-1)
        return self.rollout.ground.below(xy + shift, self._fleet.qpos[:, 2])

    def _under_soles(self, ahead: float = 0.0) -> Array:
        return self._ground(self._fleet.soles[..., :2], ahead)

    def _profile(self) -> Array:
        return self._ground(self._fleet.qpos[:, None, :2], PROFILE)

    def _centre_error(self) -> Array:
        error = self._fleet.centre - self._motion.centre[self._controller.frame] - self._drift
        if self._crossing:
            error[:, 2] -= self._profile().mean(axis=1)
        return np.asarray(error)

    def _remember(self, going_well: Array) -> None:
        stop, late = np.divmod(self._controller.frame, WAYPOINT_TICKS)
        ids = np.flatnonzero(going_well & (late == 0))
        self._waypoints.put(ids * self._stops + stop[ids], self.rollout.present().pick(ids))

    def _measure(self, action: Array, soles_before: Array) -> rewards.Tick:
        fleet, controller, truth = self._fleet, self._controller, self.rollout.truth
        soles, velocity = self._motion.soles[controller.frame], self._motion.qvel[controller.frame]
        velocity_error = fleet.qvel[:, :6] - velocity[:, :6]
        heading_error, gravity = controller.heading_error(truth.attitude), truth.gravity
        if self._skill.gait:
            rest = self._motion.soles[0]
            soles = rest + controller.stepping[:, None, None] * (soles - rest)
            heading_error[:] = velocity_error[:, :2] = 0.0
            velocity_error[:, 3:] += truth.gravity * controller.velocity[:, 2:]
        if self._crossing:  # its keyframes are on the flat, and it is judged against the slope
            soles[..., 2] += self._under_soles()
            slope = np.arctan(self._profile() @ PROFILE / (PROFILE @ PROFILE))
            gravity = Rotation.from_euler("y", -slope[:, None]).apply(gravity)
        return rewards.Tick(
            joint_error=truth.joints - controller.expected_joints,
            tilt_error=gravity - controller.expected_gravity,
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
        any_start = rng.integers(len(self._starts.qpos), size=count)
        states = self._starts.pick(ids if self._skill.begins_midway else any_start)
        frame: Array = np.zeros(count, int)
        if self._skill.gait:
            self._ticks_left[ids] = GAIT_EPISODE_TICKS * (2 if self._crossing else 1)
        else:
            stop = rng.integers(self._stops, size=count) * (rng.random(count) > FROM_THE_START)
            back = self._controller.frame[ids] // WAYPOINT_TICKS - rng.integers(*REWIND, count)
            stop = np.where(failed & (rng.random(count) < RETRY_SHARE), back.clip(0), stop)
            states.put(stop > 0, self._waypoints.pick((ids * self._stops + stop)[stop > 0]))
            frame = stop * WAYPOINT_TICKS
            self._ticks_left[ids] = len(motion) - frame + END_HOLD_TICKS
        self._action[ids] = 0.0
        self.rollout.start(ids, states, frame)
        if not self._skill.gait:
            self._drift[ids, :2] = (self._fleet.centre[ids] - motion.centre[frame])[:, :2]
            self._drift[ids, 2] = 0.0
