"""Recordings of other people's camera drivers: making them, and `dataset` on them."""

import time
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest
from rclpy.clock import Clock, ClockType
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header

from lbf_bringup.graph import RECORDER
from lbf_cli.main import main
from lbf_common.bags import Bag
from lbf_common.files import lock_folder
from lbf_common.node import LATCHED, to_stamp
from lbf_depth.messages import IMAGE_TOPICS, INFO_TOPICS, STEREO_TOPICS, stereo_messages
from lbf_description.robot import load_robot
from lbf_eval.runner import open_graph
from lbf_interfaces.msg import PolicyState
from lbf_operator.topics import typestore
from lbf_sim.cameras import StereoCameras
from lbf_sim.scene import scene_model

FRAMES, GAZE, MILLISECOND = 6, [0.0, 0.45], 1_000_000


@pytest.fixture(scope="module")
def scene():
    rng, robot = np.random.default_rng(0), load_robot()
    qpos = np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, GAZE, robot.home[2:]]
    with closing(StereoCameras(scene_model(robot, [], rng), rng)) as cameras:
        return [cameras.capture(qpos) for _ in range(FRAMES)], cameras.calibration


def ours(pairs, lenses):
    """A robot that walks on the spot, with frames from the end of its first second."""
    for tenth in range(10 + FRAMES):
        stamp = to_stamp(100 * tenth * MILLISECOND)
        state = PolicyState(header=Header(stamp=stamp), skill="walk", neck=GAZE)
        state.height = load_robot().standing_height
        yield "policy/state", state
        if tenth >= 10:
            yield from stereo_messages(pairs[tenth - 10], lenses, stamp).items()


def skewed(messages, milliseconds=4):
    for topic, message in messages:
        if topic == IMAGE_TOPICS[1]:
            message.header.stamp.nanosec += milliseconds * MILLISECOND
        yield topic, message


def compressed(messages, raw_too=False):
    for topic, message in messages:
        if topic in IMAGE_TOPICS:
            pixels = np.reshape(message.data, (message.height, message.width))
            data = cv2.imencode(".jpg" if raw_too else ".png", pixels)[1].tobytes()
            yield f"{topic}/compressed", CompressedImage(header=message.header, data=data)
        if raw_too or topic not in IMAGE_TOPICS:
            yield topic, message


def with_one_late_info(messages):
    messages = list(messages)
    infos = {topic: message for topic, message in messages if topic in INFO_TOPICS}
    return [*((t, message) for t, message in messages if t not in infos), *infos.items()]


def convert(folder, messages, store=None):
    store, channels = store or typestore(), {}
    folder.mkdir(exist_ok=True)
    with Writer(folder / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        for count, (topic, message) in enumerate(messages):
            if kind := getattr(message, "__msgtype__", None):
                data = store.serialize_cdr(message, kind)
            else:
                kind = f"{message.__module__.partition('.')[0]}/msg/{type(message).__name__}"
                data = serialize_message(message)
            if topic not in channels:
                channels[topic] = bag.add_connection(f"/robot/{topic}", kind, typestore=store)
            bag.write(channels[topic], count, data)
    code = main(["dataset", str(folder / "bag"), "--out", str(folder / "out")])
    return code, {file.name: file.read_bytes() for file in folder.glob("out/**/*.png")}


@pytest.fixture(scope="module")
def frames(scene, tmp_path_factory):
    code, frames = convert(tmp_path_factory.mktemp("ours"), ours(*scene))
    assert code == 0 and len(frames) == FRAMES
    return frames


@pytest.mark.parametrize(
    "driver", [skewed, compressed, lambda m: compressed(m, raw_too=True), with_one_late_info]
)
def test_another_drivers_bag_gives_the_same_frames(scene, frames, tmp_path, driver):
    assert convert(tmp_path, driver(ours(*scene))) == (0, frames)


def test_a_bag_from_before_the_policy_gave_its_height_gives_the_same_frames(
    scene, frames, tmp_path
):
    name, old = "lbf_interfaces/msg/PolicyState", get_typestore(Stores.ROS2_JAZZY)
    text = typestore().generate_msgdef(name, ros_version=2)[0]
    old.register(get_types_from_msg(text.replace("float32 height\n", ""), name))

    def as_it_was(messages):
        for topic, message in messages:
            if topic == "policy/state":
                now = typestore().deserialize_cdr(serialize_message(message), name)
                now.torso.position.z = vars(now).pop("height")
                message = old.types[name](*(getattr(now, key) for key, _ in old.fielddefs[name][1]))
            yield topic, message

    assert convert(tmp_path, as_it_was(ours(*scene)), old) == (0, frames)


def test_a_bag_of_the_wrong_scale_is_refused(scene, tmp_path, capsys):
    pairs, (left, right) = scene
    short = replace(right, projection=right.projection * [1, 1, 1, 0.82])
    assert convert(tmp_path, ours(pairs, (left, short))) == (2, {})
    assert "puts the floor 0." in capsys.readouterr().err


@pytest.mark.parametrize("topic", [INFO_TOPICS[1], IMAGE_TOPICS[0]])
def test_a_missing_topic_is_named(scene, tmp_path, capsys, topic):
    assert convert(tmp_path, (pair for pair in ours(*scene) if pair[0] != topic)) == (2, {})
    assert f"has no {topic}" in capsys.readouterr().err


def test_a_second_command_on_one_output_is_refused(scene, tmp_path, capsys):
    with lock_folder(tmp_path / "out"):
        assert convert(tmp_path, ours(*scene)) == (2, {})
    assert "another lbf command is writing there" in capsys.readouterr().err


def test_the_recorder_keeps_best_effort_images_and_a_latched_camera_info(tmp_path):
    with open_graph({"recorder": {"bags": str(tmp_path), "simulated": False}}, [RECORDER]) as graph:
        node, deadline = graph.nodes["recorder"], time.monotonic() + 20
        images = node.create_publisher(Image, IMAGE_TOPICS[0], qos_profile_sensor_data)
        node.create_publisher(CameraInfo, INFO_TOPICS[0], LATCHED).publish(CameraInfo())
        node.create_timer(
            0.05, lambda: images.publish(Image()), clock=Clock(clock_type=ClockType.STEADY_TIME)
        )
        graph.spin_until(
            lambda: node.health().values["messages"] > 25 or time.monotonic() > deadline
        )
    assert {topic for topic, _ in Bag(node.path).messages(STEREO_TOPICS)} == {
        IMAGE_TOPICS[0],
        INFO_TOPICS[0],
    }
