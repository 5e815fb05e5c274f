"""ToddlerBot's own motion files, as keyframes."""

import io
import pickle
from pathlib import Path
from typing import Any

import lz4.frame
import numpy as np
import yaml
from joblib.numpy_pickle import NumpyUnpickler
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import JOINTS, TICK, VARIANTS, load_robot
from lbf_motion.posing import angles_near
from lbf_skills.keyframes import MAX_SECONDS
from lbf_skills.poses import Pose, Poses, attitude_of

MAX_BYTES = 500_000_000  # unpacked; ten minutes take about 100 MB
# Such a file is a pickle, which may name any function to be called. Only these are let through.
ALLOWED = {("joblib.numpy_pickle", "NumpyArrayWrapper"), ("numpy", "ndarray"), ("numpy", "dtype")}
ALLOWED |= {(f"numpy.{core}.multiarray", "scalar") for core in ("core", "_core")}
# ToddlerBot's model has 51 coordinates. These are its motors', in the order of their bus IDs.
WIDTH = 51
MOTORS = [7, 10, 15, 16, 17, 18, 20, 21, 23, 22, 24, 25, 27, 28, 30, 29]
MOTORS += [31, 32, 33, 35, 36, 39, 40, 41, 42, 43, 45, 46, 49, 50]
TOLERANCE = 0.02  # rad, or tenths of a metre, that the keyframes may stray from the clip
LYING = 0.08  # m; the torso is about 0.03 up when it lies, and 0.13 in their lowest crawl
UPRIGHT_DEG, SWAY_DEG = 30.0, 3.0  # the most lean, and lean to one side, that is written as pitch
POSE_JOINTS = ("hip_pitch", "hip_roll", "knee", "shoulder_pitch")  # those that tell poses apart
NEW_POSE_DEG, NEW_POSE_RAD = 15.0, 0.4  # tolerances of tilt and joints for a pose from a clip


class _Unpickler(NumpyUnpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in ALLOWED:
            raise pickle.UnpicklingError(f"it asks to run {module}.{name}")
        return super().find_class(module, name)


def read_clip(path: Path) -> Array:
    """(ticks, 37): torso position, quaternion and joints, beginning over the origin."""
    variant = path.stem.rpartition("_")[2]
    if variant not in VARIANTS:
        endings = " or ".join(f"_{name}.lz4" for name in VARIANTS)
        raise InputError(f"{path}: its name says that it is for {variant!r}; expected {endings}")
    try:
        with lz4.frame.open(path) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        qpos = np.array(_Unpickler("", io.BytesIO(content), True).load()["qpos"], dtype=float)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"{path}: not a ToddlerBot motion: {error}") from error
    if qpos.shape[1:] != (WIDTH,) or not np.isfinite(qpos).all():
        raise InputError(f"{path}: expected {WIDTH} finite coordinates a frame, not {qpos.shape}")
    if (lengths := np.linalg.norm(qpos[:, 3:7], axis=1)).min(initial=1) < 0.5:
        raise InputError(f"{path}: frame {lengths.argmin()} has no attitude")
    if not 2 <= len(qpos) <= MAX_SECONDS / TICK:
        raise InputError(f"{path}: has {len(qpos)} frames; expected 2 to {MAX_SECONDS / TICK:.0f}")
    qpos[:, :2] -= qpos[0, :2].copy()
    qpos[:, 3:7] /= lengths[:, None]  # theirs are interpolated, and left short
    return np.column_stack([qpos[:, :7], qpos[:, MOTORS] @ load_robot(variant).joint_from_motor.T])


def as_skill(qpos: Array, name: str, poses: Poses) -> dict[str, Any]:
    """A skill file's content. An end of the clip that is none of `poses` becomes a new pose."""
    skill: dict[str, Any] = {"version": 1, "kind": "manual"}
    new: dict[str, Any] = {}
    for key, row in (("start", qpos[0]), ("end", qpos[-1])):
        yaw, pitch, roll = _angles(row[3:7])
        gravity, joints = -attitude_of(yaw, pitch, roll).as_matrix()[2], row[7:].round(3)
        skill[key] = poses.recognise(gravity, joints)
        if not skill[key]:
            skill[key] = f"{name}_{key}"
            new[skill[key]] = {
                "pitch_deg": pitch,
                "roll_deg": roll,
                "tilt_tolerance_deg": NEW_POSE_DEG,
                "joints": dict(zip(JOINTS, (joints + 0.0).tolist(), strict=True)),
                "joint_tolerance": dict.fromkeys(POSE_JOINTS, NEW_POSE_RAD),
            }
            poses = poses.adding({skill[key]: Pose(**new[skill[key]])})
    lying = poses.by_name[skill["start"]].fallen and qpos[0, 2] < LYING
    if lying and skill["end"] != skill["start"]:
        skill["kind"] = "recovery"
    if new:
        skill["poses"] = new
    return skill | {"interpolation": "linear", "keyframes": _keyframes(qpos)}


def as_text(skill: dict[str, Any]) -> str:
    return yaml.safe_dump(skill, sort_keys=False, default_flow_style=None, width=100)


def _angles(quaternion: Array) -> list[float]:
    """Yaw, pitch and roll in degrees, as a person would write them.

    Roll is about the spine, so near upright a slight lean to one side takes a large yaw and the
    opposite roll. Such a lean is dropped.
    """
    matrix = Rotation.from_quat(quaternion, scalar_first=True).as_matrix()
    ahead, aside, up = matrix[2]
    if up > np.cos(np.radians(UPRIGHT_DEG)) and abs(aside) < np.sin(np.radians(SWAY_DEG)):
        angles = np.degrees([np.arctan2(-matrix[0, 1], matrix[1, 1]), np.arctan2(-ahead, up), 0])
    else:
        angles = angles_near(quaternion, np.zeros(3))
    return (angles.round(2) + 0.0).tolist()


def _keyframes(qpos: Array) -> list[dict[str, Any]]:
    """Just enough of them to follow the clip."""
    matrices = Rotation.from_quat(qpos[:, 3:7], scalar_first=True).as_matrix()
    keyframes = []
    before: Array = np.full(len(JOINTS), np.nan)
    for tick in _corners(np.column_stack([10 * qpos[:, :3], matrices.reshape(-1, 9), qpos[:, 7:]])):
        joints, keys = (
            qpos[tick, 7:].round(3) + 0.0,
            ("x", "y", "z", "yaw_deg", "pitch_deg", "roll_deg"),
        )
        torso = [*qpos[tick, :3].round(4).tolist(), *_angles(qpos[tick, 3:7])]
        changed = {JOINTS[i]: float(joints[i]) for i in np.flatnonzero(joints != before)}
        time, before = round(tick * TICK, 2), joints
        keyframes.append(
            {"time": time, "torso": dict(zip(keys, torso, strict=True)), "joints": changed}
        )
    return keyframes


def _corners(rows: Array) -> list[int]:
    """Few rows, between which straight lines stay within `TOLERANCE` of all the others."""
    kept, spans = {0, len(rows) - 1}, [(0, len(rows) - 1)]
    while spans:
        first, last = spans.pop()
        line = np.linspace(rows[first], rows[last], last - first + 1)
        errors = np.abs(rows[first : last + 1] - line).max(axis=1)
        if errors.max() > TOLERANCE:
            kept.add(worst := first + int(errors.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(kept)
