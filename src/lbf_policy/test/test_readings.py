import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, JointState

from lbf_description.robot import JOINTS
from lbf_policy.readings import read_sensors


def messages(rng):
    order, imu = rng.permutation(30), Imu()
    turn = imu.orientation
    turn.x, turn.y, turn.z, turn.w = quaternion = 1.05 * Rotation.random(random_state=rng).as_quat()
    names, angles = [JOINTS[i] for i in order], order / 100
    return (
        JointState(name=names, position=angles.tolist(), velocity=(-angles).tolist()),
        imu,
        quaternion,
    )


@pytest.mark.parametrize("seed", range(5))
def test_joints_are_matched_by_name_and_the_attitude_is_scipys(seed):
    joints, imu, quaternion = messages(np.random.default_rng(seed))
    sensed = read_sensors(joints, imu)
    assert (
        sensed.joints[0].tolist()
        == (-sensed.joint_speeds[0]).tolist()
        == [i / 100 for i in range(30)]
    )
    assert sensed.attitude[0] == pytest.approx(Rotation.from_quat(quaternion).as_matrix())


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("field", ["position", "velocity"])
def test_a_reading_that_is_not_finite_is_refused(field, value):
    joints, imu, _ = messages(np.random.default_rng(0))
    getattr(joints, field)[7] = value
    with pytest.raises(ValueError, match="not finite"):
        read_sensors(joints, imu)
