import gc
import os
import time
import weakref

import pytest
from std_msgs.msg import String

from lbf_bringup.graph import GAMEPAD
from lbf_eval.runner import open_graph, take_message


def test_rclpy_still_lets_the_runner_take_a_message_without_an_executor():
    broken = "rclpy's private `Subscription.handle.take_message` has changed; mend `take_message`"
    with open_graph({}, [GAMEPAD]) as graph:
        node = graph.nodes[GAMEPAD.name]
        subscription = node.create_subscription(String, "words", lambda _: None, 10)
        publisher = node.create_publisher(String, "words", 10)
        taken, deadline = [], time.monotonic() + 60
        try:
            assert take_message(subscription) is None, broken
            for word in ("first", "second"):
                publisher.publish(String(data=word))
            while len(taken) < 2 and time.monotonic() < deadline:
                taken += filter(None, [take_message(subscription)])
        except (AttributeError, TypeError) as error:
            pytest.fail(f"{broken}: {error}")
    assert taken == [String(data="first"), String(data="second")], broken


def test_the_callers_discovery_settings_are_left_as_they_were(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "127.0.0.1")
    before = dict(os.environ)
    with open_graph({}, []):
        assert dict(os.environ) == before


def test_graphs_that_have_ended_do_not_pile_up():
    nodes = []
    gc.disable()  # as good as it is in a long run, for objects that have lived a while
    try:
        for _ in range(4):
            with open_graph({}, [GAMEPAD]) as graph:
                nodes.append(weakref.ref(graph.nodes[GAMEPAD.name]))
        assert nodes[0]() is nodes[1]() is None
    finally:
        gc.enable()
