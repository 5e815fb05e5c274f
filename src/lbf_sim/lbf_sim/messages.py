"""The world's readings as ROS messages."""

from array import array
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from cv_bridge import CvBridge
from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header

from lbf_common.arrays import Array
from lbf_common.node import NANOSECONDS, to_stamp
from lbf_depth.calibration import Calibration
from lbf_depth.messages import DepthMessages, stereo_messages
from lbf_description.robot import JOINTS, RATE_HZ
from lbf_sim.frames import Frame
from lbf_sim.true_depth import Measured
from lbf_sim.world import World

TICK_NS = NANOSECONDS // RATE_HZ
IMAGES = CvBridge()


def header(tick: int, frame_id: str = "") -> Header:
    return Header(stamp=to_stamp(tick * TICK_NS), frame_id=frame_id)


class Readings:
    """The messages of a tick. They are filled in place, since building one costs more."""

    def __init__(self) -> None:
        self.joints = JointState(name=list(JOINTS))
        self.imu = Imu(header=Header(frame_id="imu_link"))  # zero covariances: unknown

    def fill(self, world: World) -> None:
        sensed, imu, quat = world.sensed, self.imu, np.empty(4)
        self.joints.header.stamp = imu.header.stamp = to_stamp(world.tick * TICK_NS)
        self.joints.position = array("d", sensed.joints[0].tolist())
        self.joints.velocity = array("d", sensed.joint_speeds[0].tolist())
        mujoco.mju_mat2Quat(quat, sensed.attitude[0].ravel())
        turn, rate, force = imu.orientation, imu.angular_velocity, imu.linear_acceleration
        turn.w, turn.x, turn.y, turn.z = quat.tolist()
        rate.x, rate.y, rate.z = sensed.body_rate[0].tolist()
        force.x, force.y, force.z = world.plant.acceleration.tolist()


class FrameMessages:
    """What the bridge publishes for each frame in turn, by topic."""

    def __init__(self) -> None:
        self._depth = DepthMessages()

    def __call__(self, frame: Frame, lenses: Sequence[Calibration], tick: int) -> dict[str, Any]:
        if isinstance(frame.images, Measured):
            return self._depth(header(tick, "camera_left_optical"), *frame.images)
        return stereo_messages(frame.images, lenses, header(tick).stamp)


def true_pose(world: World) -> PoseStamped:
    message = PoseStamped(header=header(world.clock, "world"))
    place, turn = message.pose.position, message.pose.orientation
    place.x, place.y, place.z, turn.w, turn.x, turn.y, turn.z = world.qpos[:7].tolist()
    return message


def goal_pose(xy: Array) -> PoseStamped:
    message = PoseStamped(header=header(1, "odom"))
    message.pose.position.x, message.pose.position.y = xy.tolist()
    return message


def true_joints(world: World) -> JointState:
    angles = world.qpos[7:].tolist()
    return JointState(header=header(world.clock), name=list(JOINTS), position=angles)
