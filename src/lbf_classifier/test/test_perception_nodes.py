"""The depth, classifier and mapper nodes together, on real messages."""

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
from lbf_interfaces.msg import MapUpdate, PolicyState, SkillScores
from lbf_mapper.height_map import CELL
from lbf_mapper.node import MapperNode

MILLISECOND = 1_000_000
LENS = (np.array([[345.0, 0, 320], [0, 345, 240], [0, 0, 1]]), np.zeros(4))
CALIBRATION = calibrate_pair((640, 480), LENS, LENS, np.eye(3), np.array([-0.033, 0.0, 0.0]))
ANSWERS = {"depth/image": Image, "skill_scores": SkillScores, "map_update": MapUpdate}


def view_of_a_wall(right):
    """From so many metres right of the left lens, with the wall square on and 0.38 m away."""
    texture = np.random.default_rng(0).integers(256, size=(400, 400), dtype="u1")
    pixels = np.indices((640, 480), np.float32).T.reshape(-1, 1, 2)
    on_wall = 0.38 * cv2.fisheye.undistortPoints(pixels, *LENS).reshape(480, 640, 2) + (right, 0)
    return cv2.remap(texture, (200 + on_wall / 0.008).astype(np.float32), None, cv2.INTER_LINEAR)


PAIR = (view_of_a_wall(0.0), view_of_a_wall(0.033))


class Graph:
    def __init__(self, context, qos):
        self.common = common = {"context": context, "namespace": f"test_{uuid4().hex}"}
        self.depth, self.classifier = DepthNode(**common), ClassifierNode(**common)
        self.mapper = MapperNode(**common)
        self.probe = rclpy.create_node("probe", **common)
        self.executor = SingleThreadedExecutor(context=context)
        for node in (self.depth, self.classifier, self.mapper, self.probe):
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
        state.torso.position.z, state.pose = state.height, "standing"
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
    graph.until(lambda: graph.mapper.health().message == "waiting for policy/state")
    assert not graph.heard["map_update"]
    graph.send_state(100)
    image, scores, update = graph.answers()
    assert image.header.stamp == scores.header.stamp == update.header.stamp == to_stamp(10**8)
    assert CvBridge().imgmsg_to_cv2(image, "32FC1")[96, 128] == pytest.approx(0.38, abs=0.02)
    assert (
        len(scores.scores) == len(scores.skills) and scores.nearest < 0.38 < scores.farthest + 0.02
    )
    assert update.header.frame_id == "odom" and not update.fault
    assert update.x and 0.2 < (np.median(update.x) + 0.5) * CELL < 0.45
    assert {node.health().level for node in (graph.depth, graph.classifier, graph.mapper)} == {OK}

    graph.send_pair(100, [np.zeros_like(image) for image in PAIR])
    _, scores_again, update_again = graph.answers()
    assert scores_again == scores and update_again.x == update.x
    np.testing.assert_array_equal(update_again.floor, update.floor)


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
    _, scores, update = graph.answers()
    assert scores.scores and update.x and not update.fault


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
    image, scores, update = graph.answers()
    assert np.isnan(CvBridge().imgmsg_to_cv2(image)).all()
    assert not scores.scores and not update.x and update.fault
    assert graph.depth.health().level == ERROR and fault in graph.depth.health().message


@pytest.mark.parametrize("state", [(500, 0.0), (100, math.nan)])
def test_a_frame_with_no_usable_pose_maps_nothing(graph, state):
    graph.send_state(*state)
    graph.send_pair(100)
    update = graph.answers()[2]
    assert not update.x and "policy/state" in update.fault
    assert graph.mapper.health().level == ERROR and graph.mapper.health().message == update.fault
