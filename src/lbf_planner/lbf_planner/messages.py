"""ROS's messages as the planner's inputs."""

import math
from typing import Literal

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_interfaces.msg import MapUpdate, PolicyState, SkillScores
from lbf_mapper.messages import from_message
from lbf_planner.inputs import Frame, Pose2D, RobotState, place_of

Outcome = Literal["idle", "running", "succeeded", "failed"]
OUTCOMES: dict[int, Outcome] = {
    PolicyState.IDLE: "idle",
    PolicyState.RUNNING: "running",
    PolicyState.SUCCEEDED: "succeeded",
    PolicyState.FAILED: "failed",
}
FARTHEST_GOAL = 1000.0  # m from odom's origin


def robot_state(report: PolicyState, time: float, outcome: Outcome) -> RobotState:
    position, attitude = _unpacked(report.torso)
    return RobotState(
        time=time,
        place=place_of(position, attitude),
        attitude=attitude,
        skill=report.skill,
        goal=outcome,
        pose=report.pose,
        still=report.still,
        tilt_error=report.tilt_error,
        rise=report.rise,
    )


def frame(time: float, scores: SkillScores, update: MapUpdate) -> Frame:
    finite = all(map(math.isfinite, scores.scores))
    by_skill = dict(zip(scores.skills, scores.scores, strict=False)) if finite else {}
    return Frame(time, by_skill, from_message(update), scores.nearest, scores.farthest)


def goal_in_odom(goal: PoseStamped, robot: Pose2D | None) -> Pose2D:
    """A goal in `base_link` counts from the floor under the torso, along the robot's heading."""
    place, name = place_of(*_unpacked(goal.pose)), goal.header.frame_id.lstrip("/")
    if not math.hypot(place.x, place.y) < FARTHEST_GOAL:
        raise InputError(f"a goal must be finite, and within {FARTHEST_GOAL:g} m")
    if name not in ("odom", "base_link"):
        raise InputError(f"a goal's frame_id must be odom or base_link, not {name!r:.60}")
    if name == "odom":
        return place
    if not robot:
        raise InputError("a goal in base_link needs the robot's pose, which has not come yet")
    return robot.moved(*place)


def _unpacked(pose: Pose) -> tuple[Array, Array]:
    p, q = pose.position, pose.orientation
    quaternion = [q.x, q.y, q.z, q.w]
    if not 0 < math.hypot(*quaternion) < math.inf:
        raise InputError("a pose's orientation must be a quaternion, such as w: 1")
    return np.array([p.x, p.y, p.z]), Rotation.from_quat(quaternion).as_matrix()
