"""A user's folder, through the commands and the nodes."""

import json
import shutil
import time

import numpy as np
import pytest
import trimesh
import yaml
from rclpy.action import ActionClient
from runs import ROOT, lbf

from lbf_cli.main import main
from lbf_description.robot import JOINTS
from lbf_eval.runner import open_graph
from lbf_interfaces.action import ExecuteSkill
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_training.classifier import frames

pytestmark = pytest.mark.slow
CART = ROOT / "examples/cart"
WAVE = """
version: 1
kind: manual
start: standing
end: standing
keyframes:
  - {time: 0}
  - {time: 0.5, name: up, joints: {left_shoulder_roll: %s}}
  - {time: 1, pose: standing}
"""


@pytest.fixture
def wave(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "my wave.yaml").write_text(WAVE % 1.2)
    return path


def test_check_names_the_failing_keyframe_and_draws_the_motion(wave, capsys):
    assert main(["motion", "check", wave.name]) == 0
    assert len(list(wave.parent.glob("runs/my wave/*.png"))) == 2
    wave.write_text(WAVE % 2.5)
    assert main(["motion", "check", wave.name]) == 1
    assert "keyframe at 0.5 s (up): left_shoulder_roll is 2.50" in capsys.readouterr().out


def test_a_repair_is_kept_until_the_keyframes_change(wave):
    def repaired():
        assert main(["motion", "repair", wave.name]) == 0
        return (wave.parent / "runs/my wave/motion.npz").stat().st_mtime_ns

    assert (first := repaired()) == repaired()
    wave.write_text(WAVE % 0.8)
    assert repaired() != first


def test_an_untrained_motion_plays_slowed_down_through_execute_skill(wave):
    assert main(["motion", "play", wave.name, "--speed", "0.25"]) == 0
    bridge = {"listen": 0.0, "quiet": True, "cameras": "off", "skills": "runs/my wave/open_loop"}
    with open_graph({"bridge": bridge, "planner": {"autonomy": False}}) as graph:
        world, angles = graph.nodes["bridge"].world, {}

        def outcome(future):
            def done():
                angles[world.time] = world.qpos[7 + JOINTS.index("left_shoulder_roll")]
                return future.done() or time.monotonic() > deadline

            deadline = time.monotonic() + 60
            graph.spin_until(done)
            return future.result()

        client = ActionClient(graph.nodes["planner"], ExecuteSkill, "execute_skill")
        graph.spin_until(lambda: world.tick > 10 and client.server_is_ready())
        goal = outcome(client.send_goal_async(ExecuteSkill.Goal(skill="my wave_open_loop")))
        assert outcome(goal.get_result_async()).result.success
    raised = [seconds for seconds, angle in angles.items() if angle > 0.6]
    assert max(angles.values()) > 1.0
    assert np.ptp(raised) == pytest.approx(2.0, abs=0.3)


def test_a_mesh_obstacle_ahead_is_trained_on_and_labelled(tmp_path, monkeypatch):
    skill = yaml.safe_load((SHIPPED / "get_down.yaml").read_text())
    trimesh.creation.cylinder(0.05, segment=[[0, -0.3, 0], [0, 0.3, 0]], sections=8).export(
        tmp_path / "log.stl"
    )
    skill |= {"kind": "terrain", "terrain": {"type": "log", "height": 0.1, "mesh": "log.stl"}}
    skill["entry"]["height"], skill["keyframes"] = [0.09, 0.11], [{"time": 0}, {"time": 0.3}]
    (tmp_path / "face_log.yaml").write_text(yaml.safe_dump(skill | {"end": "standing"}))
    arguments = ["--skills", tmp_path, "--out", tmp_path / "runs", "--steps", 1, "--adopt"]
    arguments += ["--set=ppo.num_envs=4", "--set=validation.trials=2"]
    assert lbf("train", "face_log", *arguments).returncode == 0
    assert load_catalogue(tmp_path).policy_path("face_log").exists()
    monkeypatch.setattr(frames, "FRAMES", 0)
    assert set(frames.record(0, 0, 0, str(tmp_path)).labels) == {"face_log", "walk"}


def test_the_example_leaves_its_cart_and_goes_on(tmp_path):
    ran = lbf(
        "sim", "--skills", CART, "--course", "cart", "--json", report := tmp_path / "run.json"
    )
    assert ran.returncode == 0, ran.stdout
    skills = [skill["name"] for skill in json.loads(report.read_text())["skills"]]
    assert [name for name in skills if name != "crawl"] in (
        ["cart_exit", "get_up"],  # the course may end as soon as it stands
        ["cart_exit", "get_up", "walk"],
    )


@pytest.mark.thorough
def test_with_a_classifier_that_does_not_know_it_the_drop_alone_tells_the_skill(tmp_path):
    shutil.copytree(CART, mine := tmp_path / "mine", ignore=shutil.ignore_patterns("classifier.*"))
    ran = lbf("sim", "--skills", mine, "--course", "cart", "--depth-rate", 5)
    assert ran.returncode == 0 and "it alone fits the drop" in ran.stdout
    (course := tmp_path / "barred.yaml").write_text(
        "obstacles: [{type: cart}, {type: wall, height: 0.4, gap: 0.15}]"
    )
    ran = lbf("sim", "--skills", mine, "--course", course)
    assert ran.returncode == 1 and "sees no call for cart_exit" in ran.stdout
    assert "put it first" in lbf("sim", "--skills", CART, "--course", "wall,cart").stderr
