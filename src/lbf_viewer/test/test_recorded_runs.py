"""Bags of our own making: a robot's, an older release's, damaged ones."""

import json

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import PoseStamped
from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from std_msgs.msg import String

from lbf_common.errors import InputError
from lbf_interfaces.msg import PlannerState, PolicyState, SkillScores
from lbf_operator.writing import BagWriter
from lbf_viewer import words
from lbf_viewer.events import cause, events
from lbf_viewer.loading import load_run
from lbf_viewer.player import Player
from lbf_viewer.run import Run
from lbf_viewer.summary import summary

WALL_CLOCK = 1_800_000_000  # s
HOSTILE = "<img src=x>\x1b[2J"


def policy(x, skill="walk", **more):
    state = PolicyState(skill=skill, **more)
    state.torso.position.x = float(x)
    return "policy/state", state


def driver(level, message):
    heat = KeyValue(key="hottest, °C", value="66.0")
    status = DiagnosticStatus(level=level, name="/tod/driver", message=message, values=[heat])
    return "/diagnostics", DiagnosticArray(status=[status])


def record(path, rows, start=0):
    bag = BagWriter(path)
    for seconds, (topic, message) in sorted(rows, key=lambda row: row[0]):
        bag.write(topic, round((start + seconds) * 1000) * 10**6, serialize_message(message))
    bag.close()
    return path


@pytest.fixture(scope="module")
def robots_run(tmp_path_factory):
    rows = [(k / 10, policy(k / 100, HOSTILE if k == 5 else "walk")) for k in range(100)]
    rows += [
        (0, ("driver/mode", String(data="on"))),
        (1, ("skill_scores", SkillScores(skills=["walk", HOSTILE], scores=[0.9, 0.1]))),
        (2, ("planner/state", PlannerState(reason=HOSTILE, halted=HOSTILE))),
        (3, ("planner/state", PlannerState())),
        (4, ("planner/state", PlannerState(state="recover", reason="it is prone"))),
        (6, ("driver/mode", String(data="stopping"))),
        (6.5, driver(DiagnosticStatus.ERROR, f"left_knee is at 66 °C {HOSTILE}")),
    ]
    return load_run(record(tmp_path_factory.mktemp("bags") / "bag", rows, WALL_CLOCK))


def test_a_robots_bag_gives_its_events_in_odom(robots_run):
    found = [(event.kind, event.time, event.place[0]) for event in events(robots_run)]
    assert found == [("halt", 2.02, 0.2), ("fall", 4.02, 0.4), ("fault", 6.02, 0.6)]
    text = summary(robots_run)
    assert "Cause: fault at 6.02 s, at (0.60, 0.00): the driver went to stopping: left_knee" in text
    assert "in odom" in text and "\x1b" not in text


def test_the_page_shows_text_as_text_and_says_what_is_stale(robots_run):
    run, happened = robots_run, events(robots_run)
    parts = [words.status(run, Player(run, False), cause(run)), words.timeline(run, happened, 10)]
    parts += [words.now(run, 2.5, happened), words.scores(run, 1.5), words.health(run, 7)]
    for html in (*parts, words.event_list(happened, 0)):
        assert "<img" not in html and "&lt;img" in html
    assert "stale" not in words.scores(run, 1.5)
    assert "no new scores for 4 s" in words.scores(run, 5)
    assert all(text in words.now(run, 7, happened) for text in ("driver stopping", "66 °C"))
    assert "Driver: left_knee" in words.now(run, 7, happened)
    assert "no policy" in words.now(run, 12, happened)
    assert "silent for 3 s" in words.health(run, 9.8)


def test_the_player_steps_skips_and_slows(robots_run):
    player = Player(robots_run, live=False)
    player.seek(5.0)
    player.skip(1)
    player.step(-1)
    assert player.time == pytest.approx(5.98)
    player.speed = 0.25
    player.toggle()
    player.advance(2.0)
    assert player.time == pytest.approx(6.48)
    player.advance(99.0)
    assert (player.time, player.playing) == (robots_run.end, False)


def test_forgetting_bounds_a_live_run_and_keeps_what_still_holds():
    run = Run()
    run.add("driver/mode", 0, serialize_message(String(data="on")))
    for k in range(100):
        run.add("policy/state", k * 10**9, serialize_message(policy(k)[1]))
    run.forget(90)
    assert (len(run.believed_pose), run.mode.at(95), run.pose.at(95)[0]) == (10, "on", 95)


def test_a_run_that_gets_nowhere_is_stuck_where_it_stopped(tmp_path):
    bump = {"time": 8.0, "kind": "bump", "place": [1.1, 0, 0.2], "cause": "9 N against a box"}
    progress = {"title": "a room", "goal": [3, 0, 0.25], "obstacles": [], "events": [bump]}
    rows = [(0, ("sim/progress", String(data=json.dumps(progress))))]
    for second in range(31):
        (pose := PoseStamped()).pose.position.x = min(second / 5, 1.0)
        rows += [(second, ("sim/pose", pose)), (second, policy(0, "crawl"))]
    rows.append((30, ("sim/report", String(data='{"finished": false, "fault": false}'))))
    event = cause(load_run(record(tmp_path / "log", rows)))
    assert (event.kind, event.time, event.place) == ("stuck", 3.0, (1.0, 0.0))
    for words_ in ("2.00 m from the goal", "27 s of crawl", "1 bump", "9 N against a box"):
        assert words_ in event.cause


def test_a_robot_that_believes_it_has_arrived_is_lost(tmp_path):
    progress = {"title": "a room", "goal": [0, 0.4, 0.25], "obstacles": [], "events": []}
    rows = [(0, ("sim/progress", String(data=json.dumps(progress))))]
    rows += [(0, ("sim/pose", PoseStamped())), (0, policy(0))]
    rows += [(t, ("planner/state", PlannerState(state="arrived", reason=f"{t}"))) for t in (7, 8)]
    rows.append((30, ("sim/report", String(data='{"finished": false, "fault": false}'))))
    event = cause(load_run(record(tmp_path / "log", rows)))
    assert (event.kind, event.time) == ("lost", 7.0) and "0.40 m from the goal" in event.cause


def test_a_bag_with_another_releases_messages_and_a_namespace_opens(tmp_path):
    name, store = "lbf_interfaces/msg/PolicyState", get_typestore(Stores.ROS2_JAZZY)
    fields = "uint8 FAILED=3\nstring pose\ngeometry_msgs/Pose torso\nuint8 status\nstring skill"
    store.register(get_types_from_msg(fields, name))
    pose, point, quat = (
        store.types[f"geometry_msgs/msg/{n}"] for n in ("Pose", "Point", "Quaternion")
    )
    state = store.types[name]("standing", pose(point(1, 2, 0.3), quat(0, 0, 0, 1)), 0, "walk")
    with Writer(tmp_path / "old", version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        channel = bag.add_connection("/run_5f/policy/state", name, typestore=store)
        bag.write(channel, WALL_CLOCK * 10**9, store.serialize_cdr(state, name))
    assert "(1.00, 2.00)      walk" in summary(load_run(tmp_path / "old"))


def test_a_bag_that_was_cut_short_opens_as_far_as_it_goes(tmp_path):
    places = np.random.default_rng(0).random(12_000)
    path = record(tmp_path / "bag", [(k / 25, policy(x)) for k, x in enumerate(places)])
    (file,) = path.glob("*.mcap")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    run = load_run(path)
    assert 100 < run.end < 470 and "cut short" in summary(run)
    file.write_bytes(file.read_bytes()[:200])
    with pytest.raises(InputError, match="cut short"):
        load_run(file)
    with pytest.raises(InputError, match="no such log"):
        load_run(tmp_path / "gone")
