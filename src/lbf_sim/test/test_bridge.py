"""The bridge against one stand-in for all its peers."""

import json
import time
import uuid
from contextlib import ExitStack

import cv2
import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image, Imu, JointState
from std_srvs.srv import SetBool, Trigger

from lbf_common.errors import InputError
from lbf_common.node import LATCHED, RELIABLE, LbfNode, to_nanoseconds
from lbf_description.robot import JOINTS, load_robot
from lbf_interfaces.msg import MapUpdate, PlannerState, PolicyState, SkillScores
from lbf_sim import node
from lbf_sim.lockstep import TO_FRAME, TO_TICK
from lbf_sim.messages import IMAGES, TICK_NS
from lbf_sim.report import verdict


class Peers(LbfNode):
    """Holds the home pose, and answers on every topic but `silent`."""

    def __init__(self, **node_kwargs):
        super().__init__("peers", **node_kwargs)
        self.targets, self.silent, self.to_lose = load_robot().home.tolist(), "", 0
        self.state = PlannerState(
            autonomous=True, reason="clear ahead", skills=["walk"], scores=[1]
        )
        self.tick, self.imu, self.frames = 0, None, {}
        answers = TO_TICK + TO_FRAME
        self.out = {a.topic: self.create_publisher(a.type, a.topic, RELIABLE) for a in answers}
        self.subscribe_paired({"joint_states": JointState, "imu/data": Imu}, self.on_tick)
        eyes = {"camera/left/image_raw": Image, "camera/right/image_raw": Image}
        self.subscribe_paired(eyes, self.on_frame)

    def send(self, topic, message):
        if topic != self.silent:
            self.out[topic].publish(message)

    def on_tick(self, joints, imu):
        self.to_lose -= 1
        if self.to_lose >= 0:
            return
        self.state.header = header = joints.header
        self.tick, self.imu = to_nanoseconds(header.stamp) // TICK_NS, imu
        self.send("joint_commands", JointState(header=header, name=JOINTS, position=self.targets))
        self.send("policy/state", PolicyState(header=header, skill="walk"))
        self.send("planner/state", self.state)

    def on_frame(self, left, right):
        self.frames[self.tick] = left
        depth = IMAGES.cv2_to_imgmsg(np.full((48, 64), 0.5, np.float32))
        depth.header, self.state.frame = left.header, left.header.stamp
        self.send("depth/image", depth)
        self.send("skill_scores", SkillScores(header=left.header))
        self.send("map_update", MapUpdate(header=left.header))
        self.send("planner/state", self.state)


class Graph:
    def __init__(self, cleanup, **settings):
        shared = {"context": rclpy.Context(), "namespace": f"test_{uuid.uuid4().hex}"}
        rclpy.init(context=shared["context"])
        cleanup.callback(shared["context"].shutdown)
        overrides = [Parameter(name, value=value) for name, value in settings.items()]
        self.bridge = node.BridgeNode(parameter_overrides=overrides, **shared)
        self.peers = Peers(**shared)
        self.executor = SingleThreadedExecutor(context=shared["context"])
        for member in (self.bridge, self.peers):
            self.executor.add_node(member)
            cleanup.callback(member.destroy_node)

    def spin(self, until=None):
        deadline = time.monotonic() + 60
        while not (until() if until else self.bridge.done):
            assert time.monotonic() < deadline
            self.executor.spin_once(0.05)
        return self.bridge.report

    def call(self, service, name, **request):
        client = self.peers.create_client(service, name)
        self.spin(client.service_is_ready)
        future = client.call_async(service.Request(**request))
        self.spin(future.done)
        return future.result()


@pytest.fixture
def start():
    with ExitStack() as cleanup:
        yield lambda **settings: Graph(cleanup, **{"cameras": "off", "listen": 0.0, **settings})


def test_the_goal_is_handed_over_in_odom(start):
    graph, goals = start(course="wall", start="-1,2,90", goal="-2,5"), []
    graph.spin(lambda: graph.peers.tick > 5)  # even a node that comes late gets it
    graph.peers.create_subscription(PoseStamped, "goal_pose", goals.append, LATCHED)
    graph.spin(lambda: goals)
    place = goals[0].pose.position
    assert (goals[0].header.frame_id, place.x, place.y) == ("odom", *map(pytest.approx, (3, 1)))


def test_a_run_is_printed_and_reported(start, tmp_path, capsys):
    graph = start(course="chair", time_limit=1.0, json=str(tmp_path / "new" / "run.json"))
    poses = []
    graph.peers.create_subscription(PoseStamped, "sim/pose", poses.append, RELIABLE)
    report = graph.spin()
    assert json.loads((tmp_path / "new" / "run.json").read_text()) == report
    assert (report["finished"], report["falls"], report["sim_seconds"]) == (False, 0, 1.0)
    assert report["obstacles"] == [{"type": "chair", "cleared": False, "seconds": None}]
    assert [(s["name"], s["start"], s["end"]) for s in report["skills"]] == [("walk", 0.02, 1.0)]
    printed = capsys.readouterr().out
    assert "0.02 s  walk        clear ahead" in printed
    assert "NOT FINISHED: the time limit" in printed
    assert poses[-1].pose.position.z == pytest.approx(0.31, abs=0.01)
    imu = graph.peers.imu
    assert imu.header.frame_id == "imu_link"
    assert (imu.linear_acceleration.z, imu.orientation.w) == pytest.approx((9.81, 1), rel=0.06)


def test_lost_first_ticks_and_pacing_change_only_the_wall_time(start):
    quick = start(time_limit=0.5)
    quick.spin()
    slow = start(time_limit=0.5, realtime=True)
    slow.peers.to_lose = 2
    assert slow.spin()["wall_seconds"] >= 2 * node.WATCH_PERIOD + 0.3
    assert np.array_equal(slow.bridge.world.qpos, quick.bridge.world.qpos)


@pytest.mark.parametrize("cameras", ["on", "blind"])
def test_frames_carry_the_stamp_of_their_capture(start, cameras):
    graph = start(time_limit=0.4, cameras=cameras)
    graph.spin()
    frames = graph.peers.frames
    taken = {tick: to_nanoseconds(image.header.stamp) // TICK_NS for tick, image in frames.items()}
    assert taken == {1: 1, 11: 6, 16: 11}
    pixels = IMAGES.imgmsg_to_cv2(frames[16])
    assert pixels.shape == (480, 640)
    assert pixels.std() > 5 if cameras == "on" else not pixels.any()


def test_true_depth_takes_the_place_of_the_images_and_the_report_says_so(start):
    graph, seen = start(time_limit=0.3, cameras="truth"), []

    def on_depth(image):
        seen.append(IMAGES.imgmsg_to_cv2(image))
        graph.peers.state.frame = image.header.stamp
        graph.peers.send("skill_scores", SkillScores(header=image.header))
        graph.peers.send("map_update", MapUpdate(header=image.header))
        graph.peers.send("planner/state", graph.peers.state)

    graph.peers.create_subscription(Image, "depth/image", on_depth, RELIABLE)
    assert "not from stereo" in verdict(graph.spin())
    assert not graph.peers.frames
    assert 0.5 < np.nanmedian(seen[0][-1]) < 0.7  # the floor, from eyes 0.5 m up that look ahead


@pytest.mark.parametrize(
    ("topic", "name"),
    [("joint_commands", "policy"), ("skill_scores", "classifier"), ("map_update", "mapper")],
)
def test_a_silent_node_stops_time_and_is_named(start, topic, name):
    graph = start(cameras="blind", patience=1.0)
    graph.spin(lambda: graph.peers.tick == 3)
    graph.peers.silent = topic
    report = graph.spin()
    assert report["fault"]
    assert f"no answer from the {name} node on {topic}" in report["ending"]
    assert graph.bridge.world.tick <= 11


def test_non_finite_commands_are_refused_and_reported(start):
    graph = start()
    graph.peers.targets = [float("nan")] * len(JOINTS)
    graph.spin(lambda: graph.peers.tick == 20)
    assert "neck_yaw is not finite" in graph.bridge.health().message
    assert graph.bridge.world.qpos[2] == pytest.approx(0.31, abs=0.01)


def test_torque_can_be_switched_until_an_emergency_stop(start):
    graph = start()
    for on in (False, True):
        assert graph.call(SetBool, "enable", data=on).success
        assert graph.bridge.world.enabled == on
    assert graph.call(Trigger, "estop").success
    assert not graph.call(SetBool, "enable", data=True).success
    assert not graph.bridge.world.enabled


def test_it_sends_nothing_beside_another_source_of_joint_states(start):
    graph = start()
    graph.peers.create_publisher(JointState, "joint_states", RELIABLE)
    with pytest.raises(InputError, match="perhaps a real robot"):
        graph.spin()
    assert graph.peers.tick == 0


def test_a_video_holds_the_run(start, tmp_path):
    pytest.importorskip("imageio_ffmpeg")
    graph = start(time_limit=0.1, cameras="on", video=str(tmp_path / "run.mp4"))
    graph.spin()
    video = cv2.VideoCapture(str(tmp_path / "run.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == 3
    frame = video.read()[1]
    assert frame.shape == (720, 1280, 3)
    assert min(frame[100:, :960].std(), frame[30:240, 960:].std()) > 5
