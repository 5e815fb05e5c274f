"""The five nodes together, in this process."""

import time

import numpy as np
import pytest
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterType
from rclpy.executors import SingleThreadedExecutor

from lbf_bringup.graph import AUTONOMY, SIMULATION
from lbf_common.node import RELIABLE
from lbf_eval.runner import open_graph
from lbf_sim.cameras import StereoCameras

BRIDGE = {"listen": 0.0, "quiet": True}
ROS_OWN_PARAMETERS = {"use_sim_time", "start_type_description_service"}


@pytest.fixture(scope="module")
def graph():
    with open_graph({"bridge": {**BRIDGE, "robot": "2xm", "realtime": True}}) as graph:
        spin(graph, lambda: graph.nodes["bridge"].world.tick > 20)
        yield graph


def spin(graph, until):
    deadline = time.monotonic() + 120
    graph.spin_until(lambda: until() or time.monotonic() > deadline)
    assert until()


def test_overrides_and_the_parameter_file_both_reach_the_nodes(graph):
    policy = graph.nodes["policy"]
    assert (policy.setting("robot"), policy.setting("lockstep")) == ("2xm", True)


def test_no_autonomy_node_subscribes_to_the_truth(graph):
    bridge = graph.nodes["bridge"]
    truth = bridge.resolve_topic_name("sim/pose").removesuffix("pose")
    assert any(publisher.topic_name.startswith(truth) for publisher in bridge.publishers)
    for entry in AUTONOMY:
        topics = [subscription.topic_name for subscription in graph.nodes[entry.name].subscriptions]
        assert topics
        assert not [topic for topic in topics if "/sim/" in topic]


@pytest.mark.parametrize("name", [entry.name for entry in SIMULATION])
def test_parameters_have_descriptions_and_numbers_have_ranges(graph, name):
    node = graph.nodes[name]
    names = set(node.get_parameters_by_prefix("")) - ROS_OWN_PARAMETERS
    assert names
    for about in node.describe_parameters(sorted(names)):
        assert about.description, about.name
        if about.type in (ParameterType.PARAMETER_INTEGER, ParameterType.PARAMETER_DOUBLE):
            assert about.integer_range or about.floating_point_range, about.name


def test_every_node_publishes_diagnostics(graph):
    heard = set()
    graph.nodes["bridge"].create_subscription(
        DiagnosticArray, "/diagnostics", lambda m: heard.add(m.status[0].name), RELIABLE
    )
    spin(graph, lambda: heard == {node.get_fully_qualified_name() for node in graph.nodes.values()})


def test_a_node_on_the_same_host_hears_nothing(graph):
    first, second = contexts = rclpy.Context(), rclpy.Context()
    for context in contexts:
        rclpy.init(context=context)
    outsider = rclpy.create_node("outsider", context=first)
    witness = rclpy.create_node("witness", context=second)
    executor = SingleThreadedExecutor(context=first)
    executor.add_node(outsider)
    try:
        # The witness started after the run did: to have found it shows that discovery works.
        deadline = time.monotonic() + 30
        while witness.get_name() not in outsider.get_node_names():
            assert time.monotonic() < deadline
            executor.spin_once(0.1)
        namespace = graph.nodes["bridge"].get_namespace()
        assert not [name for name, _ in outsider.get_topic_names_and_types() if namespace in name]
        assert "outsider" not in graph.nodes["bridge"].get_node_names()
    finally:
        for context in contexts:
            context.destroy()


def test_no_topic_has_a_name_that_another_run_uses(graph):
    namespace = graph.nodes["bridge"].get_namespace()
    topics = {p.topic_name for node in graph.nodes.values() for p in node.publishers}
    assert {topic for topic in topics if not topic.startswith(namespace)} <= {"/parameter_events"}


@pytest.mark.slow
def test_the_robot_stops_when_its_cameras_go_blind(tmp_path, monkeypatch):
    course = tmp_path / "far.yaml"
    course.write_text("obstacles: [{type: chair, gap: 3.0}]")
    with open_graph({"bridge": {**BRIDGE, "course": str(course)}}) as graph:
        bridge = graph.nodes["bridge"]

        def place_at(seconds):
            spin(graph, lambda: bridge.world.time >= seconds or bridge.done)
            return bridge.world.qpos[:2].copy()

        start, walking = place_at(0.0), place_at(3.0)
        black = np.zeros((480, 640), np.uint8)
        monkeypatch.setattr(StereoCameras, "capture", lambda *_: (black, black))
        stopped, later = place_at(5.5), place_at(60.0)

    assert np.linalg.norm(walking - start) > 0.2
    assert np.linalg.norm(stopped - walking) < 0.35
    assert np.linalg.norm(later - stopped) < 0.02
    assert bridge.report["falls"] == 0
    assert "halted" in bridge.report["ending"]
