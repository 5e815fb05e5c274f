"""The poses in which skills begin and end, recognised from gravity and joint angles together."""

from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import unknown_name
from lbf_common.files import Section, read_yaml
from lbf_description.robot import JOINTS, SIDES
from lbf_skills.sensed import angle_between


def both_sides(angles: dict[str, float]) -> dict[str, float]:
    """`knee` stands for both knees, unless one of them is named as well."""
    spelt_out: dict[str, float] = {}
    for name, angle in angles.items():
        if abs(angle) > 2 * np.pi:
            raise ValueError(f"{name} is {angle:g}; joint angles are in radians")
        if f"left_{name}" in JOINTS:
            spelt_out |= {f"{side}_{name}": angle for side in SIDES}
        elif name not in JOINTS:
            known = dict.fromkeys(j.removeprefix("left_").removeprefix("right_") for j in JOINTS)
            raise ValueError(unknown_name("joint", name, known))
    return spelt_out | {name: angle for name, angle in angles.items() if name in JOINTS}


JointAngles = Annotated[dict[str, float], AfterValidator(both_sides)]


def with_angles(joints: Array, angles: dict[str, float]) -> Array:
    """A copy of `joints` with the named ones replaced."""
    return np.array([angles.get(name, angle) for name, angle in zip(JOINTS, joints, strict=True)])


def attitude_of(yaw_deg: float, pitch_deg: float, roll_deg: float) -> Rotation:
    """Twist about the spine by `roll`, lean forward by `pitch`, then face `yaw`.

    Roll comes first so that it turns a lying body over. No pose that we use is singular.
    """
    return Rotation.from_euler("ZYZ", [yaw_deg, pitch_deg, roll_deg], degrees=True)


class Pose(Section):
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    tilt_tolerance_deg: float = Field(gt=0, le=90)
    joints: JointAngles = {}  # rad; those left out are at zero
    joint_tolerance: JointAngles = {}  # rad; those left out may be anywhere
    fallen: bool = False  # the robot gets here only by accident


class _PoseFile(Section):
    version: Literal[1]
    poses: dict[str, Pose]


class Poses:
    def __init__(self, poses: dict[str, Pose]) -> None:
        self.by_name = poses
        self._names = np.array([*poses, ""])
        listed, anywhere = list(poses.values()), np.full(len(JOINTS), np.inf)
        up = [attitude_of(0, pose.pitch_deg, pose.roll_deg).as_matrix()[2] for pose in listed]
        self._gravity = -np.array(up)
        self._tilt_tolerance = np.radians([pose.tilt_tolerance_deg for pose in listed])
        self._joints = np.array([self.joints(name) for name in poses])
        self._tolerance = np.array([with_angles(anywhere, pose.joint_tolerance) for pose in listed])

    def adding(self, more: dict[str, Pose]) -> "Poses":
        """They come after the present ones, but before those of a fall, which fit very much."""
        both = sorted((self.by_name | more).items(), key=lambda item: item[1].fallen)
        return Poses(dict(both)) if more else self

    def check_distinct(self) -> None:
        for name, gravity, joints in zip(self.by_name, self._gravity, self._joints, strict=True):
            if (other := self.recognise(gravity, joints)) != name:
                raise ValueError(f"poses: {name} would pass for {other}; make them differ more")

    def joints(self, name: str) -> Array:
        return with_angles(np.zeros(len(JOINTS)), self.by_name[name].joints)

    def recognise(self, gravity: Array, joints: Array) -> str:
        """The first pose that fits; empty if none does."""
        fits = angle_between(gravity, self._gravity) <= self._tilt_tolerance
        fits &= (np.abs(joints - self._joints) <= self._tolerance).all(axis=1)
        return str(self._names[np.append(fits, True).argmax()])

    def fit(self, name: str, gravity: Array, joints: Array) -> Array:
        """For each of several robots, whether it is recognised to be in this pose."""
        return np.array([self.recognise(*row) == name for row in zip(gravity, joints, strict=True)])


@cache
def load_poses() -> Poses:
    return Poses(read_yaml(Path(__file__).with_name("poses.yaml"), _PoseFile).poses)
