"""Logs and bags of real runs: what they hold, and what `lbf replay` makes of them."""

import json
import math
import re
import signal
import subprocess
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from runs import LBF, running

from lbf_cli.main import main
from lbf_description.robot import JOINTS
from lbf_eval.simulation import open_simulation, simulate
from lbf_viewer.loading import load_run
from lbf_viewer.plots import joint_history

pytestmark = pytest.mark.slow
QUICK = {"course": "wall", "cameras": "truth", "depth_rate": 4.0, "quiet": True}
CAUSE = re.compile(r"Cause: ([a-z ]+) at (\S+) s, at \((\S+), (\S+)\): (.*)")


def named_cause(log, report, capsys):
    """Its place is checked against the report's path."""
    assert main(["replay", str(log), "--summary"]) == 0
    printed = capsys.readouterr().out
    assert "NOT FINISHED" in printed
    kind, time, x, y, text = CAUSE.search(printed).groups()
    times, *path = np.transpose(report["path"])
    true = [np.interp(float(time), times, axis) for axis in path[:2]]
    assert math.dist((float(x), float(y)), true) < 0.06
    return kind, float(time), text


def test_a_fall_is_named(tmp_path, capsys):
    report = simulate({**QUICK, "push_time": 0.3, "time_limit": 1.6}, log=tmp_path / "log")
    (fall,) = (event for event in report["events"] if event["kind"] == "fall")
    text = f"{fall['cause']}. It did not stand again"
    assert named_cause(tmp_path / "log", report, capsys) == ("fall", fall["time"], text)


def test_a_halt_is_named(tmp_path, capsys):
    report = simulate({**QUICK, "cameras": "off"}, log=tmp_path / "log")
    kind, time, text = named_cause(tmp_path / "log", report, capsys)
    assert (kind, time) == ("halt", report["events"][-1]["time"])
    assert report["ending"] == f"the planner halted: {text}"


def test_the_drivers_fault_is_named(tmp_path, capsys):
    settings = {**QUICK, "fault": "clock_back@0.1+3,servo_silent:left_knee@0.3+99"}
    with open_simulation(settings, through_driver=True, log=tmp_path / "log") as graph:
        bridge = graph.nodes["bridge"]
        graph.spin_until(lambda: bridge.world.time > 1.2 or bridge.done)
    kind, time, text = named_cause(tmp_path / "log", bridge.report, capsys)
    assert kind == "fault" and 0.3 <= time <= 0.7 and "left_knee" in text


def test_a_silent_node_is_named(tmp_path, capsys):
    with open_simulation(QUICK, log=tmp_path / "log") as graph:
        bridge = graph.nodes["bridge"]
        graph.spin_until(lambda: bridge.world.time >= 0.2)
        for subscription in graph.nodes["policy"].subscriptions:
            subscription.callback = lambda _: None
        object.__setattr__(bridge.settings, "patience", 0.1)
        graph.spin_until(lambda: bridge.done)
    kind, time, text = named_cause(tmp_path / "log", bridge.report, capsys)
    assert (kind, time) == ("cut short", pytest.approx(0.2, abs=0.03))
    assert "no answer from the policy node" in text


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """A short run with stereo, and the true torque on a knee."""
    folder, loads = tmp_path_factory.mktemp("run"), {}
    settings = {"course": "wall", "start": "-1,0.2,5", "time_limit": 3.0, "quiet": True}
    with open_simulation(settings, bags=str(folder / "bags"), log=folder / "log") as graph:
        world = graph.nodes["bridge"].world

        def over():
            loads[world.time] = world.plant._fleet._applied[0, 6 + JOINTS.index("left_knee")]
            return graph.nodes["bridge"].done

        graph.spin_until(over)
    return folder / "log", next((folder / "bags").iterdir()), graph.nodes["bridge"].report, loads


def test_running_out_of_time_is_named(recorded, capsys):
    log, _, report, _ = recorded
    kind, time, text = named_cause(log, report, capsys)
    assert (kind, time) == ("out of time", 3.0) and "still under way" in text


def test_a_log_is_small_and_shows_what_the_bag_does(recorded):
    log, bag, report, _ = recorded
    assert sum(file.stat().st_size for file in log.glob("*.mcap")) < 5e6 * 3 / 60
    small, full = load_run(log), load_run(bag)
    assert small.report == full.report == report
    assert np.array_equal(small.pose.at(2.0), full.pose.at(2.0))
    for topic, pictures in small.pictures.items():
        assert pictures.at(2.0) == full.pictures[topic].at(2.0) is not None


def test_the_plotted_load_follows_the_true_torque(recorded):
    run, true = load_run(recorded[0]), recorded[3]
    times, _, _, shares = joint_history(run, "left_knee", 2.0)
    peak = run.robot.reflect(run.robot.servos.peak_torque, 1)[JOINTS.index("left_knee")]
    wanted = np.interp(times + 2.0, [*true], [*true.values()])
    errors = np.abs(shares / 100 * peak - wanted)
    assert np.nanmedian(errors) < 0.6 * np.median(np.abs(wanted))


def test_a_bag_has_plain_names_the_clock_and_tf_that_meets_the_truth(recorded):
    with AnyReader([recorded[1]]) as bag:
        read = {topic: [] for topic in ("/clock", "/tf", "/tf_static", "/sim/pose", "/odom")}
        assert {*read, "/robot_description", "/sim/scene", "/joint_states"} <= bag.topics.keys()
        for channel, time, data in bag.messages([bag.topics[t].connections[0] for t in read]):
            read[channel.topic].append((time, bag.deserialize(data, channel.msgtype)))
        assert bag.topics["/tf_static"].connections[0].ext.offered_qos_profiles
    assert [time for time, _ in read["/clock"]] == [k * 20_000_000 for k in range(1, 151)]
    links = {t.child_frame_id: t for _, m in read["/tf_static"] + read["/tf"] for t in m.transforms}
    frame = "camera_left_optical"
    while frame in links:
        frame = links[frame].header.frame_id
    assert frame == "world"
    origin = links["odom"].transform
    assert (origin.translation.x, origin.translation.y) == pytest.approx((-1, 0.2), abs=0.01)
    assert 2 * math.degrees(math.asin(origin.rotation.z)) == pytest.approx(5, abs=3)


def test_a_run_that_never_began_leaves_no_log(tmp_path):
    with open_simulation({**QUICK, "cameras": "off"}, log=tmp_path / "log"):
        assert (tmp_path / "log").exists()
    assert not (tmp_path / "log").exists()


def test_a_run_goes_on_where_no_log_can_be_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["replay"]) == 2
    assert "no run in runs/logs" in capsys.readouterr().err
    (tmp_path / "runs").touch()
    assert main(["sim", "--cameras", "off", "--time-limit", "0.1"]) == 1
    printed = capsys.readouterr()
    assert "NOT FINISHED" in printed.out and "no log of this run" in printed.err


def test_the_page_stays_up_until_ctrl_c_and_the_latest_run_is_replayed(
    tmp_path, monkeypatch, capsys
):
    flags = ["--view", "--cameras", "off", "--time-limit", "0.1", "--json", "report.json"]
    with running([*LBF, "sim", *flags], stdout=subprocess.PIPE, cwd=tmp_path) as run:
        url = run.stdout.readline().split()[-1]
        next(line for line in run.stdout if "stays up" in line)
        assert url.startswith("http://127.0.0.1:")
        assert b"<html" in build_opener(ProxyHandler({})).open(url).read()
        assert run.poll() is None
        run.send_signal(signal.SIGINT)
        assert "To see it: ./lbf replay runs/logs/" in run.communicate(timeout=60)[0]
    assert run.returncode == 1
    monkeypatch.chdir(tmp_path)
    assert main(["replay", "--summary"]) == 0
    assert json.loads((tmp_path / "report.json").read_text())["ending"] in capsys.readouterr().out
