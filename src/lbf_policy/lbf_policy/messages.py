"""Between the policy node's logic and ROS's messages."""

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import Imu

from lbf_common.arrays import Array
from lbf_common.node import to_nanoseconds, to_stamp
from lbf_common.timeline import Timeline
from lbf_interfaces.msg import PlannerState, PolicyState
from lbf_policy.arbiter import Advice, Wish
from lbf_policy.executor import Executor
from lbf_policy.odometry import TWIST_VARIANCES, Odometry
from lbf_policy.skill_server import Request
from lbf_skills.control import NECK
from lbf_skills.sensed import Sensed

STATUS = {None: PolicyState.RUNNING, True: PolicyState.SUCCEEDED, False: PolicyState.FAILED}


def velocity_of(twist: Twist) -> Array:
    return np.array([twist.linear.x, twist.linear.y, twist.angular.z])


def advice_of(plan: PlannerState, timeline: Timeline) -> Advice:
    said = timeline.time_of(to_nanoseconds(plan.header.stamp))
    wish = Wish(said, velocity_of(plan.velocity), np.array(plan.gaze))
    # One that was kept for late joiners may be from before the clock stepped back.
    wish = wish if said <= timeline.now else Wish()
    ground = tuple(plan.fitting), tuple(plan.obstacle)
    return Advice(wish, plan.autonomous, plan.proposal, plan.reason, *ground)


def policy_state(
    executor: Executor, latest: Request, odometry: Odometry, imu: Imu, sensed: Sensed
) -> PolicyState:
    """All but `room_ahead`."""
    state = PolicyState(
        skill=executor.skill,
        progress=executor.progress,
        goal=to_stamp(latest.stamp),
        status=STATUS[latest.goal.success] if latest.goal.skill else PolicyState.IDLE,
        pose=executor.pose,
        still=executor.still,
        stepping=executor.stepping,
        tilt_error=executor.tilt_error,
        held=bool(executor.refusal),
        height=odometry.height,
        rise=odometry.rise,
        neck=sensed.joints[0, NECK],
    )
    state.header.stamp, state.header.frame_id = imu.header.stamp, "odom"
    position = state.torso.position
    position.x, position.y, position.z = odometry.position.tolist()
    state.torso.orientation = imu.orientation
    return state


def odom(state: PolicyState, odometry: Odometry, imu: Imu, sensed: Sensed) -> OdometryMessage:
    message = OdometryMessage(header=state.header, child_frame_id="base_link")
    message.pose.pose, message.twist.twist.angular = state.torso, imu.angular_velocity
    message.pose.covariance[::7] = odometry.pose_variances()
    message.twist.covariance[::7] = TWIST_VARIANCES
    linear = message.twist.twist.linear
    linear.x, linear.y, linear.z = (odometry.velocity @ sensed.attitude[0]).tolist()
    return message
