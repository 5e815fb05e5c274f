"""Poses at their arrival times, to a motion with a row for every tick."""

from collections.abc import Sequence

import mink
import mujoco
import numpy as np
from scipy.interpolate import PchipInterpolator, make_interp_spline
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import EFFECTORS, JOINTS, TICK
from lbf_motion.ik import Goal, Solver
from lbf_motion.posing import Posed, Poser
from lbf_skills.motion import Motion
from lbf_skills.sensed import turn
from lbf_skills.skill import Skill, Turn

LEAD_TICKS = 2  # commands run this far ahead of the poses, for the delay and the servos' lag
SETTLE_TICKS = 10
ON_FLOOR = 0.002  # m
STRIDE_PROBE = np.array([0.1, 0.05, 0.5])  # m/s, m/s, rad/s at which a gait's stride is measured


def interpolate(skill: Skill, posed: Sequence[Posed] = ()) -> Motion:
    """The keyframes as a motion. It is only kinematic: physics has had no say yet."""
    solver = Solver()
    posed = posed or Poser(skill, solver).pose_all(skill.keyframes)
    for keyframe, pose in zip(skill.keyframes, posed, strict=True):
        if pose.short:
            raise InputError(f"keyframe at {keyframe.time:g} s: {pose.short}")
    # A cycle's last keyframe is the next cycle's first.
    ticks = round(skill.keyframes[-1].time / TICK)
    times = np.arange(ticks + (not (skill.gait or skill.turn))) * TICK
    goals = _goals(skill, posed, times, solver)
    qpos = np.array(
        [solver.solve(goal, goal.qpos, 8) if goal.limbs else goal.qpos for goal in goals]
    )
    if skill.turn:
        qpos = _turning(qpos, skill.turn, solver)

    def ahead(ticks: int) -> Array:
        rows = np.arange(len(qpos)) + ticks
        return np.asarray(rows % len(qpos) if skill.gait else np.minimum(rows, len(qpos) - 1))

    stride = _stride(qpos, solver)[ahead(1)] if skill.gait else None
    return motion_through(qpos, qpos[ahead(LEAD_TICKS), 7:], stride, solver)


def motion_through(
    qpos: Array, commands: Array, stride: Array | None = None, solver: Solver | None = None
) -> Motion:
    """With the speeds and places that these states imply. Given a `stride`, they are a cycle."""
    solver, following = solver or Solver(), np.roll(qpos, -1, axis=0)
    if stride is None:
        following[-1], stride = qpos[-1], np.zeros((len(qpos), 3, len(JOINTS)))
    qvel = np.zeros((len(qpos), solver.model.nv))
    for velocity, now, then in zip(qvel, qpos, following, strict=True):
        mujoco.mj_differentiatePos(solver.model, velocity, TICK, now, then)
    soles, centre = _soles(qpos, solver), np.array([solver.centre(q) for q in qpos])
    return Motion(commands, qpos, qvel, soles, centre, stride)


def heading_for(skill: Skill, seconds: Array | float) -> Array:
    """The keyframe that is next, or just reached, at these times."""
    arrivals = [keyframe.time for keyframe in skill.keyframes]
    return np.asarray(np.minimum(np.searchsorted(arrivals, seconds - 1e-9), len(arrivals) - 1))


def slowed(skill: Skill, speed: float) -> Skill:
    keyframes = [k.model_copy(update={"time": k.time / speed}) for k in skill.keyframes]
    return skill.model_copy(update={"keyframes": keyframes})


def _soles(qpos: Array, solver: Solver) -> Array:
    return np.array([[pose.translation() for pose in solver.limbs(q).values()] for q in qpos])


def _turning(cycle: Array, wanted: Turn, solver: Solver) -> Array:
    """The cycle, over and over, with the stride that turns it; then a moment at rest."""
    ticks = np.arange(wanted.cycles * len(cycle))
    rate = np.minimum(np.minimum(ticks, ticks[::-1]) / (len(cycle) / 2), 1.0)
    rate *= np.radians(wanted.angle_deg) / (rate.sum() * TICK)
    qpos, angle = cycle[ticks % len(cycle)], np.cumsum(rate) * TICK
    pivot = np.array([wanted.pivot, 0.0, 0.0])
    sideways = _soles(cycle[:1], solver)[0, :, 0].mean() - wanted.pivot  # m/s for each rad/s
    qpos[:, 7:] += rate[:, None] * ([0, sideways, 1] @ _stride(cycle, solver))[ticks % len(cycle)]
    qpos[:, :3] = pivot + turn(qpos[:, :3] - pivot, angle)
    attitude = Rotation.from_quat(qpos[:, 3:7], scalar_first=True)
    qpos[:, 3:7] = (Rotation.from_euler("z", angle[:, None]) * attitude).as_quat(scalar_first=True)
    return np.vstack([qpos, *[qpos[-1]] * SETTLE_TICKS])


def _goals(skill: Skill, posed: Sequence[Posed], times: Array, solver: Solver) -> list[Goal]:
    """The torso, the joints and each limb are interpolated apart; IK then reconciles them."""
    arrivals = np.array([keyframe.time for keyframe in skill.keyframes])

    def between(rows: Array, quaternion: slice) -> Array:
        turns = rows[:, quaternion]
        flips = np.sign((turns[1:] * turns[:-1]).sum(axis=1))  # q and -q are one attitude
        turns[1:] *= np.cumprod(np.where(flips < 0, -1, 1))[:, None]
        if skill.interpolation == "smooth":
            # PCHIP never overshoots a keyframe. Repeating the ends makes it start and stop at rest.
            padded = np.r_[-1.0, arrivals, arrivals[-1] + 1]
            values = PchipInterpolator(padded, np.vstack([rows[0], rows, rows[-1]]))(times)
        else:
            values = make_interp_spline(arrivals, rows, k=1)(times)
        values[:, quaternion] /= np.linalg.norm(values[:, quaternion], axis=1, keepdims=True)
        return np.asarray(values)

    qpos = between(np.array([keyframe.qpos for keyframe in posed]), slice(3, 7))
    poses = [solver.limbs(keyframe.qpos) for keyframe in posed]
    paths = {n: between(np.array([p[n].wxyz_xyz for p in poses]), slice(4)) for n in EFFECTORS}
    goals = []
    for tick, keyframe in enumerate(posed[i] for i in heading_for(skill, times)):
        limbs = {name: mink.SE3(paths[name][tick]) for name in sorted(keyframe.placed)}
        goals.append(Goal(qpos[tick], np.ones(3), limbs, keyframe.loose))
    return goals


def _stride(qpos: Array, solver: Solver) -> Array:
    """How a cycle on the spot must change to travel: planted limbs slide back under the body."""
    soles = _soles(qpos, solver)
    down = soles[..., 2] < ON_FLOOR
    stepping = np.flatnonzero(down.any(axis=0) & ~down.all(axis=0))
    pivot = soles[0, stepping].mean(axis=0)
    travel = {}  # s: a limb's displacement per unit of speed
    for i in stepping:
        # It swings forward fastest when highest, so a late lift-off does not drag it.
        swing = np.sqrt(np.maximum(soles[:, i, 2] - ON_FLOOR, 0))
        path = TICK * np.cumsum(swing / swing.mean() - 1)
        travel[i] = path - path.mean()

    def shifted(tick: int, speed: Array) -> Array:
        limbs, moved = solver.limbs(qpos[tick]), {}
        for i in stepping:
            forward, sideways, turn = speed * travel[i][tick]
            spin = mink.SO3.from_z_radians(turn)
            shift = pivot - spin.apply(pivot) + [forward, sideways, 0]
            move = mink.SE3.from_rotation_and_translation(spin, shift)
            moved[EFFECTORS[i]] = move @ limbs[EFFECTORS[i]]
        return solver.solve(Goal(qpos[tick], np.full(3, 10.0), moved), qpos[tick], 4)[7:]

    probes = np.diag(STRIDE_PROBE)
    changes = [[shifted(t, p) - shifted(t, -p) for p in probes] for t in range(len(qpos))]
    return np.asarray(np.array(changes) / (2 * STRIDE_PROBE[:, None]))
