"""MuJoCo models of one robot on its terrain, and the ways in which real robots differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, TypeVar

import mujoco
import numpy as np
from pydantic import AfterValidator, Field

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import Section
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import EFFECTORS, JOINTS, Robot
from lbf_description.servos import ServoBank
from lbf_sim.conditions import USUAL, Conditions
from lbf_sim.terrain import Box, add_terrain
from lbf_skills.skill import rising

FAST_STEP = 0.01  # s; training and repair
FINE_STEP = 0.002  # s; the bridge and evaluation
COLLISION_GROUP = 3  # of the geoms in ToddlerBot's own models
TOUCHES = 24  # the strongest contacts, which are reported one by one
SLIPPERY = 0.5  # friction
MAT_GIVE = 0.055  # MuJoCo's usual impedance of 0.95, at a friction of 0.8
MAT_LOAD = 0.366  # m/s², measured: a standing foot's depth times the contact's stiffness


Number = TypeVar("Number")
Between = Annotated[tuple[Number, Number], AfterValidator(rising)]
Factor = Annotated[float, Field(ge=0.5, le=2)]


class Spread(Section):
    """The ranges from which a `Variation` is drawn."""

    friction: Between[Annotated[float, Field(ge=0.05, le=2)]] = (0.5, 1.1)
    gain: Between[Factor] = (0.85, 1.15)
    strength: Between[Annotated[float, Field(gt=0, le=1)]] = (0.9, 1.0)  # never above the real one
    drag: Between[Factor] = (0.85, 1.15)
    losses: Between[Factor] = (0.8, 1.2)
    mass: Between[Factor] = (0.95, 1.05)
    payload: Between[Annotated[float, Field(ge=-0.3, le=2)]] = (-0.1, 0.15)
    payload_shift: Between[Annotated[float, Field(ge=-0.1, le=0.1)]] = (-0.005, 0.005)
    backlash: Between[Annotated[float, Field(ge=0, le=0.2)]] = (0.004, 0.02)


USUAL_SPREAD = Spread()


@dataclass(frozen=True)
class Variation:
    """How one robot and its floor depart from the description. The defaults are nominal."""

    friction: float = 0.8
    gain: Array | float = 1.0  # factors; where arrays, one per motor
    strength: Array | float = 1.0
    drag: Array | float = 1.0
    losses: float = 1.0  # on damping, armature and friction in the joints
    mass: float = 1.0
    payload: float = 0.0  # kg on the torso
    payload_shift: Array | float = 0.0  # m, of the torso's centre of mass
    backlash: Array | float = 0.0  # rad from stop to stop, per joint
    supply: float = 1.0  # factor on the servos' speeds and braking torque
    mat: float = 0.0  # m that a standing foot sinks into the floor
    lag: int = 0  # ticks that a command takes beyond the usual one
    imu_tilt: Array | float = 0.0  # rad: the IMU's turn in the torso, as a rotation vector
    yaw_drift: float = 0.0  # rad/s

    @classmethod
    def draw(
        cls, rng: np.random.Generator, conditions: Conditions = USUAL, spread: Spread = USUAL_SPREAD
    ) -> "Variation":
        """Conditions take nothing from `rng`'s stream, so all else stays as the seed has it."""
        n = len(JOINTS)
        usual = cls(
            friction=rng.uniform(*spread.friction),
            gain=rng.uniform(*spread.gain, n),
            strength=rng.uniform(*spread.strength, n),
            drag=rng.uniform(*spread.drag, n),
            losses=rng.uniform(*spread.losses),
            mass=rng.uniform(*spread.mass),
            payload=rng.uniform(*spread.payload),
            payload_shift=rng.uniform(*spread.payload_shift, 3),
            backlash=rng.uniform(*spread.backlash, n),
        )
        return usual if conditions == USUAL else usual.under(conditions, rng.spawn(1)[0])

    def under(self, conditions: Conditions, rng: np.random.Generator) -> "Variation":
        """`rng` draws which way the IMU tilts and drifts, and what `harsh` leaves open."""
        axis, sign = rng.uniform(0, math.tau), rng.choice([-1, 1])
        c = conditions.drawn(rng)
        tilt = math.radians(c.imu_tilt_deg or 0)
        return replace(
            self,
            **{k: v for k, v in c.given().items() if k in ("friction", "payload", "backlash")},
            strength=np.minimum(self.strength, c.strength or 1.0),
            supply=c.strength or 1.0,
            mat=c.mat or 0.0,
            lag=(c.delay or 1) - 1,
            imu_tilt=tilt * np.array([math.cos(axis), math.sin(axis), 0.0]),
            yaw_drift=sign * math.radians(c.yaw_drift_deg or 0) / 60,
        )

    def servos(self, robot: Robot) -> ServoBank:
        bank = robot.servos
        return replace(
            bank,
            gain=bank.gain * self.gain,
            drag=bank.drag * self.drag,
            peak_torque=bank.peak_torque * self.strength,
            top_torque=bank.top_torque * self.strength,
            brake_torque=bank.brake_torque * self.supply,
            knee_speed=bank.knee_speed * self.supply,
            top_speed=bank.top_speed * self.supply,
        )


def fast_model(
    robot: Robot, boxes: Sequence[Box], variation: Variation, step: float = FAST_STEP
) -> mujoco.MjModel:
    """Long steps, with each servo as a position actuator that MuJoCo integrates implicitly."""
    spec = mujoco.MjSpec.from_string(robot_mjcf(robot))
    servos = variation.servos(robot)
    gains, limits = robot.reflect(servos.gain, 2), robot.reflect(servos.peak_torque, 1)
    for joint, gain, limit in zip(JOINTS, gains, limits, strict=True):
        actuator = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        actuator.set_to_position(kp=gain)
        actuator.forcerange = [-limit, limit]
    spec.option.timestep = step
    # Low friction stiffens MuJoCo's contacts; at 0.3, four iterations cannot keep a robot standing.
    spec.option.iterations = 4 if variation.friction >= SLIPPERY else 8
    spec.option.ls_iterations = 8
    model = _compile(spec, boxes, variation, EFFECTORS)
    model.dof_damping[6:] += robot.reflect(servos.drag, 2)
    return model


def fine_model(
    robot: Robot,
    boxes: Sequence[Box],
    variation: Variation,
    robot_model: Path | None = None,
    step: float = FINE_STEP,
    touches: bool = False,
) -> mujoco.MjModel:
    """Short steps and no actuators: the caller applies the whole servo law at each step.

    `touches` adds a sensor of that name: the force, place and normal of contacts with the terrain.
    """
    if robot_model:
        spec = _toddlerbot_spec(robot_model, robot)
    else:
        spec = mujoco.MjSpec.from_string(robot_mjcf(robot))
    spec.option.timestep = step
    return _compile(spec, boxes, variation, () if robot_model else EFFECTORS, touches)


def _toddlerbot_spec(path: Path, robot: Robot) -> mujoco.MjSpec:
    """ToddlerBot's own MJCF, gears and linkages included, with every link meeting the terrain."""
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        spec.compile()
    except ValueError as error:
        raise InputError(
            f"{path}: not a usable MJCF file: {' '.join(str(error).split())}"
        ) from error
    missing = [name for name in robot.motors if not spec.joint(name)]
    missing += [name for name in ("torso", "head") if not spec.body(name)]
    missing += [] if spec.key("home") else ["the keyframe home"]
    if missing:
        raise InputError(f"{path}: has no {missing[0]}; give ToddlerBot's own robot file")
    axes = [spec.joint(f"{side}_hip_roll").axis[0] for side in ("left", "right")]
    gears = [robot.joint_from_motor[JOINTS.index(f"{s}_hip_roll")].sum() for s in ("left", "right")]
    if axes[0] * axes[1] * gears[0] * gears[1] > 0:  # the one motor that the variants mount apart
        raise InputError(f"{path}: is not a {robot.variant}; name its variant with --robot")
    for geom in spec.geoms:
        geom.conaffinity = int(geom.group == COLLISION_GROUP)
    return spec


def _soften(floor: mujoco.MjsGeom, variation: Variation) -> None:
    """A critically damped spring, the same at any friction.

    MuJoCo's pyramidal contacts give way by μ²(1 + μ²), so the impedance is set to cancel that.
    """
    give = variation.friction**2 * (1 + variation.friction**2)
    impedance = give / (give + MAT_GIVE)
    stiffness = min(MAT_LOAD / variation.mat, floor.solref[0] ** -2)  # 1/s²; no harder than usual
    floor.solimp[:2] = impedance
    floor.solref = -impedance * np.array([stiffness, 2 * math.sqrt(stiffness)])


def _add_contact_sensor(spec: mujoco.MjSpec, body: str, asked: list[int], name: str = "") -> None:
    kind = mujoco.mjtObj
    spec.add_sensor(
        name=name,
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=kind.mjOBJ_BODY,
        objname="world",
        reftype=kind.mjOBJ_XBODY if body == "torso" else kind.mjOBJ_BODY,  # XBODY: the subtree
        refname=body,
        intprm=asked,
    )


def _compile(
    spec: mujoco.MjSpec,
    boxes: Sequence[Box],
    variation: Variation,
    effectors: Sequence[str],
    touches: bool = False,
) -> mujoco.MjModel:
    """Add the terrain, and sensors of its force on: the whole robot, the head, each effector."""
    for geom in add_terrain(spec, list(boxes)):
        geom.contype, geom.priority, geom.condim = 1, 1, 3
        geom.friction[0] = variation.friction
    if variation.mat:
        _soften(spec.geom("floor"), variation)
    data, strongest, net = mujoco.mjtConDataField, 2, 3
    force, place, normal = (
        1 << int(f) for f in (data.mjCONDATA_FORCE, data.mjCONDATA_POS, data.mjCONDATA_NORMAL)
    )
    for name in ("torso", "head", *effectors):
        _add_contact_sensor(spec, name, [force, net, 1])
    if touches:
        _add_contact_sensor(spec, "torso", [force | place | normal, strongest, TOUCHES], "touches")
    for body in spec.bodies:
        body.mass *= variation.mass
        body.inertia *= variation.mass
    spec.body("torso").mass += variation.payload
    spec.body("torso").ipos += variation.payload_shift
    # With no actuators, Euler's implicit damping gives the same step in a tenth less time.
    kind = mujoco.mjtIntegrator
    spec.option.integrator = kind.mjINT_IMPLICITFAST if spec.actuators else kind.mjINT_EULER
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND  # one robot is one island
    model = spec.compile()
    for field in (model.dof_damping, model.dof_armature, model.dof_frictionloss):
        field *= variation.losses
    return model
