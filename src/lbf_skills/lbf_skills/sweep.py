"""The room that a skill's motion takes, and where it ends, from its policy's reference."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.kinematics import Kinematics
from lbf_description.robot import LINKS, RATE_HZ, Robot
from lbf_skills.control import Reference
from lbf_skills.sensed import heading, turn, wrap

EVERY = 8  # ticks between the postures that are looked at


class Sweep(NamedTuple):
    """In metres from the ground under the torso as it begins, with x ahead."""

    back: float  # the least x of any part, so negative
    front: float
    half_width: float
    height: float
    end: tuple[float, float, float]  # the torso's x, y and heading
    lands: tuple[float, float]  # the least and the greatest x at the end
    rise: float  # of the ground that it ends on
    seconds: float

    def then(self, other: "Sweep") -> "Sweep":
        """This motion and the next as one. This one ends facing ahead or behind."""
        x, y, yaw = self.end
        sign = 1 if abs(yaw) < np.pi / 2 else -1
        reach = [x + sign * other.back, x + sign * other.front, self.back, self.front]
        first, last = sorted(x + sign * along for along in other.lands)
        ahead, left = turn(np.array(other.end[:2]), yaw).tolist()
        return Sweep(
            back=min(reach),
            front=max(reach),
            half_width=max(self.half_width, other.half_width),
            height=max(self.height, self.rise + other.height),
            end=(x + ahead, y + left, float(wrap(yaw + other.end[2]))),
            lands=(first, last),
            rise=self.rise + other.rise,
            seconds=self.seconds + other.seconds,
        )


def body_corners(reference: Reference, robot: Robot) -> Array:
    """(postures, corners, 3): of every link's boxes, from the first posture to the last."""
    signs = np.indices((2, 2, 2)).reshape(3, -1).T * 2 - 1
    boxes = [(LINKS.index(name), box) for name in LINKS for box in robot.link(name).boxes]
    links = [link for link, _ in boxes]
    corners = np.array([middle + signs * half for _, (middle, half) in boxes])
    kinematics, postures = Kinematics(robot), []
    for tick in [*range(0, len(reference.joints) - 1, EVERY), -1]:
        frames = kinematics.frames(np.array(reference.joints[tick]))[links]
        in_torso = corners @ frames[:, :3, :3].transpose(0, 2, 1) + frames[:, None, :3, 3]
        attitude = Rotation.from_quat(reference.quaternions[tick], scalar_first=True)
        postures.append(attitude.apply(in_torso.reshape(-1, 3)) + reference.positions[tick])
    return np.array(postures)


def sweep_of(reference: Reference, robot: Robot) -> Sweep:
    start, end = np.array(reference.positions)[[0, -1], :2]
    x, y, z = np.moveaxis(body_corners(reference, robot) - [*start, 0], -1, 0)
    attitude = Rotation.from_quat(reference.quaternions[-1], scalar_first=True).as_matrix()
    ahead, left = (end - start).tolist()
    return Sweep(
        back=float(x.min()),
        front=float(x.max()),
        half_width=float(np.abs(y).max()),
        height=float(z.max()),
        end=(ahead, left, float(heading(attitude))),
        lands=(float(x[-1].min()), float(x[-1].max())),
        rise=float(z[-1].min() - z[0].min()),
        seconds=len(reference.joints) / RATE_HZ,
    )
