"""The depth and classifier nodes together, on real messages."""

import itertools
import math
import time
from uuid import uuid4

import cv2
import numpy as np
import pytest
import rclpy
from cv_bridge import CvBridge
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from lbf_classifier.node import ClassifierNode
from lbf_common.node import ERROR, LATCHED, OK, RELIABLE, to_nanoseconds, to_stamp
from lbf_depth.calibration import calibrate_pair
from lbf_depth.messages import STEREO_TOPICS, to_camera_info
from lbf_depth.node import DepthNode
from lbf_interfaces.msg import Obstacle, PolicyState, SkillScores

MILLISECOND = 1_000_000
LENS = (np.array([[345.0, 0, 320], [0, 345, 240], [0, 0, 1]]), np.zeros(4))
CALIBRATION = calibrate_pair((640, 480), LENS, LENS, np.eye(3), np.array([-0.033, 0.0, 0.0]))
TEXTURE = cv2.resize(np.random.default_rng(0).integers(256, size=(80, 112), dtype="u1"), (670, 480))
PAIR = (TEXTURE[:, :640].copy(), TEXTURE[:, 30:].copy())  # a surface about 0.38 m away
ANSWERS = {"depth/image": Image, "skill_scores": SkillScores, "obstacle": Obstacle}


class Graph:
    def __init__(self, context, qos):
        self.common = common = {"context": context, "namespace": f"test_{uuid4().hex}"}
        self.depth, self.classifier = DepthNode(**common), ClassifierNode(**common)
        self.probe = rclpy.create_node("probe", **common)
        self.executor = SingleThreadedExecutor(context=context)
        for node in (self.depth, self.classifier, self.probe):
            self.executor.add_node(node)
        self.out = {
            topic: self.probe.create_publisher(kind, topic, qos.get(kind, RELIABLE))
            for topic, kind in {**STEREO_TOPICS, "policy/state": PolicyState}.items()
        }
        self.heard = {topic: [] for topic in ANSWERS}
        for topic, kind in ANSWERS.items():
            self.probe.create_subscription(kind, topic, self.heard[topic].append, RELIABLE)
        awaited = [out for out in self.out.values() if out.msg_type not in qos]
        self.until(lambda: all(out.get_subscription_count() for out in awaited))

    def restart_depth(self, after):
        self.executor.remove_node(self.depth)
        self.depth.destroy_node()
        after()
        self.depth = DepthNode(**self.common)
        self.executor.add_node(self.depth)

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            self.executor.spin_once(timeout_sec=0.05)

    def send_state(self, milliseconds, x=0.0):
        state = PolicyState(header=Header(stamp=to_stamp(milliseconds * MILLISECOND)))
        state.torso.position.x, state.height, state.neck = x, 0.31, [0.0, 0.45]
        self.out["policy/state"].publish(state)

    def send_pair(self, milliseconds, pair=PAIR, encoding="mono8", model="equidistant"):
        header = Header(stamp=to_stamp(milliseconds * MILLISECOND))
        for side, pixels, eye in zip(("left", "right"), pair, CALIBRATION, strict=True):
            image = CvBridge().cv2_to_imgmsg(pixels, encoding)
            image.header = header
            self.out[f"camera/{side}/image_raw"].publish(image)
            self.out[f"camera/{side}/camera_info"].publish(to_camera_info(eye, header, model))

    def answers(self):
        self.until(lambda: all(self.heard.values()))
        return [heard.pop() for heard in self.heard.values()]


@pytest.fixture
def graph(request):
    context = rclpy.Context()
    rclpy.init(context=context)
    graph = Graph(context, getattr(request, "param", {}))
    yield graph
    for node in graph.executor.get_nodes():
        node.destroy_node()
    context.shutdown()


def test_a_frame_waits_for_its_state_and_is_answered_again_unchanged(graph):
    graph.send_state(80)
    graph.send_pair(100)
    graph.until(lambda: graph.heard["depth/image"])
    graph.send_state(100)
    image, scores, obstacle = graph.answers()
    assert image.header.stamp == scores.header.stamp == obstacle.header.stamp == to_stamp(10**8)
    assert CvBridge().imgmsg_to_cv2(image, "32FC1")[96, 128] == pytest.approx(0.38, abs=0.02)
    assert (
        len(scores.scores) == len(scores.skills) and scores.nearest < 0.38 < scores.farthest + 0.02
    )
    assert obstacle.header.frame_id == "odom" and obstacle.free < 0.4
    assert graph.depth.health().level == graph.classifier.health().level == OK

    graph.send_pair(100, [np.zeros_like(image) for image in PAIR])
    assert graph.answers()[1] == scores


@pytest.mark.parametrize("frozen", [["left"], ["right"], ["left", "right"]])
def test_a_frozen_camera_is_dead_for_as_long_as_it_repeats(graph, frozen):
    rng = np.random.default_rng(0)

    def answer(milliseconds, repeating=()):
        pair = [
            image
            if side in repeating
            else cv2.add(image, rng.integers(2, size=image.shape, dtype="u1"))
            for side, image in zip(("left", "right"), PAIR, strict=True)
        ]
        graph.send_state(milliseconds)
        graph.send_pair(milliseconds, pair)
        image, scores, _ = graph.answers()
        assert image.header.stamp == to_stamp(milliseconds * MILLISECOND)
        assert np.isnan(CvBridge().imgmsg_to_cv2(image)).all() == (not scores.scores)
        return bool(scores.scores)

    assert answer(100, frozen) and answer(100, frozen)  # the same stamp again is a retry
    assert not answer(200, frozen) and not answer(300, frozen)
    health = graph.depth.health()
    assert health.level == ERROR
    assert [s for s in ("left", "right") if f"{s} camera is frozen" in health.message] == frozen
    assert answer(400) and answer(500)  # a still scene, with a grey level of noise
    assert graph.depth.health().level == OK


@pytest.mark.parametrize(
    "graph",
    [
        {Image: qos_profile_sensor_data, CameraInfo: LATCHED},
        {Image: LATCHED, CameraInfo: qos_profile_sensor_data},
    ],
    indirect=True,
)
def test_an_ordinary_driver_gives_depth(graph):
    """Its stamps are 4 ms apart. A latched camera_info is sent once, before anyone listens."""
    latched = graph.out["camera/left/camera_info"].qos_profile == LATCHED
    frames = itertools.count(1)

    def send():
        frame = next(frames)
        for eye, side in enumerate(("left", "right")):
            if frame == 1 or not latched:
                info = to_camera_info(CALIBRATION[eye], Header(), "fisheye")
                graph.out[f"camera/{side}/camera_info"].publish(info)
            image = CvBridge().cv2_to_imgmsg(PAIR[eye], "mono8")
            image.header.stamp = to_stamp((100 * frame + 4 * eye) * MILLISECOND)
            graph.out[f"camera/{side}/image_raw"].publish(image)

    graph.restart_depth(after=send)
    graph.probe.create_timer(0.1, send)
    graph.until(lambda: graph.heard["depth/image"])
    image = graph.heard["depth/image"][0]
    assert to_nanoseconds(image.header.stamp) % (100 * MILLISECOND) == 0
    assert CvBridge().imgmsg_to_cv2(image)[96, 128] == pytest.approx(0.38, abs=0.02)


def test_colour_images_taken_between_ticks_are_answered(graph):
    for milliseconds in (100, 120, 140):
        graph.send_state(milliseconds)
    graph.send_pair(107, [cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) for image in PAIR], "bgr8")
    assert graph.answers()[1].scores


@pytest.mark.parametrize(
    ("frame", "fault"),
    [
        ({"pair": [np.zeros_like(image) for image in PAIR]}, "dark or featureless"),
        ({"model": "plumb_bob"}, "distortion_model"),
        ({"pair": [image.astype(np.float32) for image in PAIR], "encoding": "32FC1"}, "32FC1"),
    ],
)
def test_an_unusable_frame_is_answered_with_nothing_and_a_diagnostic(graph, frame, fault):
    graph.send_state(100)
    graph.send_pair(100, **frame)
    image, scores, obstacle = graph.answers()
    assert np.isnan(CvBridge().imgmsg_to_cv2(image)).all()
    assert not scores.scores and not obstacle.edges and math.isnan(obstacle.free)
    assert graph.depth.health().level == ERROR and fault in graph.depth.health().message


@pytest.mark.parametrize("state", [(500, 0.0), (100, math.nan)])
def test_a_frame_with_no_usable_pose_chooses_nothing(graph, state):
    graph.send_state(*state)
    graph.send_pair(100)
    assert not graph.answers()[1].scores
    assert "policy/state" in graph.classifier.health().message
