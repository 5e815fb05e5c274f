"""What a log keeps, how many logs are kept, and TF."""

import cv2
import numpy as np
import pytest
from cv_bridge import CvBridge
from rclpy.serialization import serialize_message
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image, JointState, PointCloud2

from lbf_description.cameras import camera_in_torso
from lbf_description.kinematics import Kinematics
from lbf_description.robot import JOINTS, LINKS, load_robot
from lbf_operator.logs import new_log, prune
from lbf_operator.thinning import MOST_POINTS, PERIODS, QUIET, Thinner
from lbf_operator.topics import decode, typestore
from lbf_operator.transforms import TF_TYPE, Transforms

TICK = 20_000_000  # ns


def thinned(messages):
    kept = []
    thinner = Thinner(lambda *message: kept.append(message))
    for message in messages:
        thinner.add(*message)
    thinner.flush()
    return kept


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_one_message_a_period_and_always_the_last(seed):
    rng, odds = np.random.default_rng(seed), {"joint_states": 1, "plan": 0.03, "markers": 0.1}
    sent = [(t, k * TICK, b"%d" % k) for k in range(1000) for t in odds if rng.random() < odds[t]]
    kept = thinned(sent)
    for topic in odds:
        rows, heard = ([row[1:] for row in found if row[0] == topic] for found in (kept, sent))
        periods = [time // PERIODS[topic] for time, _ in rows[:-1]]
        assert periods == sorted(set(periods)) and rows[-1][1] == heard[-1][1]
        for time, data in heard:  # this one or a later one is soon shown
            soon = time + PERIODS[topic] + 2 * QUIET
            assert any(at <= soon and int(shown) >= int(data) for at, shown in rows)
    assert sorted(thinned(kept)) == sorted(kept)


def test_images_become_small_pictures_and_broken_ones_are_left_out():
    depth = np.tile(np.float32([0.1, np.nan, 3.0]).repeat(100), (200, 1))
    images = [("depth/image", CvBridge().cv2_to_imgmsg(depth))]
    images += [("camera/left/image_raw", Image()), ("depth/image", Image(encoding="32FC1"))]
    ((topic, _, data),) = thinned(
        (topic, i * 10**9, serialize_message(image)) for i, (topic, image) in enumerate(images)
    )
    near, unknown, far = cv2.imdecode(decode(topic, data).data, cv2.IMREAD_COLOR)[60, [20, 80, 140]]
    assert (near.argmax(), far.argmax()) == (2, 0) and unknown.max() < 50  # BGR


def test_a_large_cloud_is_thinned_evenly():
    points = np.arange(3 * 50_000, dtype=np.float32)
    cloud = PointCloud2(height=1, width=50_000, point_step=12, data=points.tobytes())
    ((_, _, data),) = thinned([("terrain", 0, serialize_message(cloud))])
    kept = decode("terrain", data).data.view(np.float32).reshape(-1, 3)
    assert MOST_POINTS / 2 < len(kept) <= MOST_POINTS
    assert (np.diff(kept) == 1).all() and kept[-1, 0] > 0.99 * points[-1]


def test_only_the_oldest_logs_are_pruned(tmp_path):
    logs = [tmp_path / new_log(f"../my room, seed {seed}").name for seed in range(4)]
    renamed = tmp_path / "20200101-000000-000000 keep"
    for log in (*logs, renamed):
        log.mkdir()
        (log / f"{log.name}.mcap").write_bytes(bytes(100))
    prune(tmp_path, 250)
    assert {*tmp_path.iterdir()} == {*logs[2:], renamed}
    prune(tmp_path, 1)
    assert {*tmp_path.iterdir()} == {logs[3], renamed}


def test_tf_puts_each_link_and_camera_where_the_kinematics_do():
    robot = load_robot()
    angles = np.random.default_rng(0).uniform(robot.lower, robot.upper)
    joints = JointState(
        name=JOINTS[::-1], position=angles[::-1].tolist(), velocity=[0.0], effort=[0.0]
    )
    transforms, frames = Transforms(robot), {"base_link": np.eye(4)}
    sent = transforms.fixed(), transforms.moving("joint_states", serialize_message(joints))
    links = [
        link for data in sent for link in typestore().deserialize_cdr(data, TF_TYPE).transforms
    ]
    for link in links * 12:
        if link.header.frame_id in frames:
            step, move, quat = np.eye(4), link.transform.translation, link.transform.rotation
            step[:3, :3] = Rotation.from_quat([quat.x, quat.y, quat.z, quat.w]).as_matrix()
            step[:3, 3] = move.x, move.y, move.z
            frames[link.child_frame_id] = frames[link.header.frame_id] @ step
    assert np.allclose(
        [frames[name] for name in LINKS], Kinematics(robot).frames(angles), atol=1e-5
    )
    place, turn = camera_in_torso(*angles[:2], "right")
    assert np.allclose(frames["camera_right_optical"][:3], np.c_[turn, place], atol=1e-5)
