import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, JointState

from lbf_description.robot import JOINTS
from lbf_policy.readings import Readings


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
    sensed = Readings().take(joints, imu, 1)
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
        Readings().take(joints, imu, 1)


def test_a_joint_that_is_left_out_keeps_its_last_reading_for_a_while():
    joints, imu, _ = messages(np.random.default_rng(0))
    readings, left_out = Readings(), joints.name[0]
    some = JointState(name=joints.name[1:], position=[1.0] * 29, velocity=[1.0] * 29)
    with pytest.raises(ValueError, match=f"lacks {left_out}$"):
        readings.take(some, imu, np.inf)  # there is no last reading
    readings.take(joints, imu, 3)
    for age in (1, 2):
        angles = readings.take(some, imu, 3).joints[0]
        assert (angles[JOINTS.index(left_out)], readings.ages.max()) == (joints.position[0], age)
        assert (angles == 1).sum() == 29
    with pytest.raises(ValueError, match=f"lacks {left_out}$"):
        readings.take(some, imu, 3)
