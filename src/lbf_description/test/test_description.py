from pathlib import Path

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_description.cameras import CAMERA_MOUNTS, OPTICAL, camera_in_torso
from lbf_description.kinematics import Kinematics
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import (
    EFFECTORS,
    JOINTS,
    LINKS,
    VARIANTS,
    load_robot,
    mirror_joints,
    other_side,
)
from lbf_description.servos import ServoBank
from lbf_description.urdf import robot_urdf

REFERENCE = Path(__file__).resolve().parents[4] / "shared" / "reference"


@pytest.fixture
def mujoco():
    return pytest.importorskip("mujoco")


def random_poses(robot, count=50):
    return np.random.default_rng(0).uniform(robot.lower, robot.upper, (count, len(JOINTS)))


def posed(mujoco, model, angles):
    data = mujoco.MjData(model)
    for name, angle in angles.items():
        data.joint(name).qpos = angle
    mujoco.mj_forward(model, data)
    return data


def in_torso(data, point):
    return point - data.body("torso").xpos


@pytest.mark.parametrize("variant", VARIANTS)
def test_matches_toddlerbots_own_model(mujoco, variant):
    path = REFERENCE / f"toddlerbot_{variant}.xml"
    if not path.exists():
        pytest.skip("ToddlerBot's own model is not beside this checkout")
    robot = load_robot(variant)
    ours = mujoco.MjModel.from_xml_string(robot_mjcf(robot))
    theirs = mujoco.MjModel.from_xml_path(str(path))
    assert ours.body_mass.sum() == pytest.approx(theirs.body_mass.sum(), rel=0.01)
    assert robot.motors == tuple(theirs.actuator(i).name for i in range(theirs.nu))
    assert robot.motor_from_joint @ robot.home == pytest.approx(theirs.key("home").ctrl, abs=1e-6)

    for joints in random_poses(robot):
        # Their passive joints follow from their own constraints, not from our gear table.
        angles = dict(zip(robot.motors, robot.motor_from_joint @ joints, strict=True))
        for i in np.flatnonzero(theirs.eq_type == mujoco.mjtEq.mjEQ_JOINT):
            driven, drive = (theirs.joint(j[i]).name for j in (theirs.eq_obj1id, theirs.eq_obj2id))
            angles[driven] = theirs.eq_data[i, 1] * angles[drive]
        for start, count in zip(theirs.tendon_adr, theirs.tendon_num, strict=True):
            *drives, driven = (theirs.joint(j).name for j in theirs.wrap_objid[start:][:count])
            angles[driven] = -theirs.wrap_prm[start:][:2] @ [angles[name] for name in drives]
        angles["neck_pitch"] = angles["neck_pitch_act"]
        angles["neck_pitch_front"] = angles["neck_pitch_back"] = -angles["neck_pitch"]
        a = posed(mujoco, ours, dict(zip(JOINTS, joints, strict=True)))
        b = posed(mujoco, theirs, angles)

        points = [(a.subtree_com[0], b.subtree_com[0])]
        points += [(a.geom("head").xpos, b.geom("head_collision").xpos)]
        for name in EFFECTORS:
            # Their foot sites lie 2 mm above the sole; ours are on it.
            lift = 0.002 * a.site(name).xmat[2::3] * name.endswith("foot")
            points.append((a.site(name).xpos + lift, b.site(f"{name}_center").xpos))
        for mine, reference in points:
            assert np.linalg.norm(in_torso(a, mine) - in_torso(b, reference)) < 0.002


def test_numpy_kinematics_mjcf_and_urdf_agree(mujoco):
    robot = load_robot()
    models = [mujoco.MjModel.from_xml_string(text(robot)) for text in (robot_mjcf, robot_urdf)]
    for joints in random_poses(robot, 5):
        frames = Kinematics(robot).frames(joints)
        for model, height in zip(models, (robot.standing_height, 0), strict=True):
            data = posed(mujoco, model, dict(zip(JOINTS, joints, strict=True)))
            for name, frame in zip(LINKS[1:], frames[1:], strict=True):
                assert data.body(name).xpos - [0, 0, height] == pytest.approx(
                    frame[:3, 3], abs=1e-7
                )
                assert data.body(name).xmat == pytest.approx(frame[:3, :3].ravel(), abs=1e-7)


def test_the_home_pose_stands_flat_on_the_floor():
    robot = load_robot()
    foot = Kinematics(robot).frames(robot.home)[LINKS.index("left_foot")]
    assert foot[:3, :3] == pytest.approx(np.eye(3), abs=1e-5)
    sole = foot[:3, 3] + robot.link("left_foot").sole
    assert sole[2] == pytest.approx(-robot.standing_height, abs=2e-4)


def test_mirrored_joints_give_the_mirror_image():
    robot = load_robot()
    kinematics = Kinematics(robot)
    partners = [LINKS.index(other_side(name)) for name in LINKS]
    for joints in random_poses(robot, 10):
        image = kinematics.frames(mirror_joints(joints))[partners, :3, 3] * [1, -1, 1]
        assert image == pytest.approx(kinematics.frames(joints)[:, :3, 3])


def test_cameras_follow_the_head():
    robot = load_robot()
    for joints in random_poses(robot, 5):
        head = Kinematics(robot).frames(joints)[LINKS.index("head")]
        position, rotation = camera_in_torso(*joints[:2], "right")
        assert position == pytest.approx(head[:3, :3] @ CAMERA_MOUNTS["right"] + head[:3, 3])
        assert rotation == pytest.approx(head[:3, :3] @ OPTICAL)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("error", "speed", "acceleration", "torque"),
    [
        (0.05, 0.5, 1, 10 * 0.05 - 0.173 * 0.5),
        (
            0.02,
            0.5,
            -1,
            30 * 0.02 - 0.173 * 0.5,
        ),  # driven backwards: three times as stiff
        (1.0, 1.0, 1, 1.47),
        (1.0, 4.1, 1, (1.47 + 0.19) / 2),  # half way down the torque-speed line
        (-1.0, 1.0, -1, -2.0),
        (1.0, 7.5, 1, -2.0),  # past top speed
    ],
)
def test_servo_law(sign, error, speed, acceleration, torque):
    bank = ServoBank.of(["XC430"], [1500])
    state = sign * np.array([[error], [speed], [acceleration]])
    assert bank.torque(*state) == pytest.approx([sign * torque])


def test_an_unknown_variant_is_refused():
    with pytest.raises(InputError, match="2xc, 2xm"):
        load_robot("3xc")
