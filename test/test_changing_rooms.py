"""Rooms in which things move, or that hold a user's own obstacle, through physics and the nodes."""

import json

import numpy as np
import pytest
import yaml
from runs import ROOT, lbf

from lbf_eval.simulation import open_simulation
from lbf_sim.settings import Settings
from lbf_sim.world import World
from lbf_skills.catalogue import SHIPPED

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unchecked")]


def box(x, y, length, width, height=0.6):
    return {"type": "box", "at": [x, y], "length": length, "width": width, "height": height}


def room(path, *things, width=2.0, goal=(2.2, 0)):
    walls = [box(1, side * width / 2, 4, 0.05) for side in (-1, 1)]
    walls += [box(x, 0, 0.05, width) for x in (-1, 3)]
    path.write_text(yaml.safe_dump({"goal": {"at": list(goal)}, "obstacles": [*things, *walls]}))
    return str(path)


def run_with_a_change(before, after, due):
    """From stereo. Once `due`, the physics and the cameras have the second course's things."""
    settings = {"seed": 1, "depth_rate": 5.0, "quiet": True, "time_limit": 60.0}
    with open_simulation({**settings, "course": before}) as graph:
        bridge, changed = graph.nodes["bridge"], World(Settings(course=after, **settings))
        world = bridge.world
        graph.spin_until(lambda: bridge.report or due(world))
        assert not bridge.report, bridge.report["ending"]
        world.plant._fleet.batch.set_models(changed.plant._fleet.models)
        for part in ("_thread", "_cameras"):
            ours, theirs = getattr(world.frames, part), getattr(changed.frames, part)
            setattr(world.frames, part, theirs)
            setattr(changed.frames, part, ours)
        graph.spin_until(lambda: bridge.report)
        changed.close()
    assert (bridge.report["finished"], bridge.report["falls"]) == (True, 0), bridge.report["ending"]
    return bridge.report


def test_a_box_that_is_put_in_its_way_is_walked_round(tmp_path):
    aside = room(tmp_path / "aside.yaml", box(-0.7, 0.7, 0.3, 0.3))
    ahead = room(tmp_path / "ahead.yaml", box(1.3, 0.0, 0.3, 0.3))
    report = run_with_a_change(aside, ahead, lambda world: world.qpos[0] > 0.55)
    gaps = np.maximum(np.abs(np.array(report["path"])[:, 1:3] - (1.3, 0)) - 0.15, 0)
    assert np.hypot(*gaps.T).min() > 0.15


def test_a_box_that_barred_the_way_is_forgotten_once_it_is_gone(tmp_path):
    barred = room(tmp_path / "barred.yaml", box(0.7, 0, 0.3, 0.75), width=0.9)
    clear = room(tmp_path / "clear.yaml", box(-0.8, 0, 0.3, 0.75), width=0.9)
    report = run_with_a_change(barred, clear, lambda world: world.referee.events)
    assert [event["kind"] for event in report["events"]] == ["halt"]


def simulate(tmp_path, skills, course):
    flags = ["--skills", skills, "--course", course, "--depth-rate", 5]
    ran = lbf("sim", *flags, "--json", report := tmp_path / "run.json")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    report = json.loads(report.read_text())
    assert report["falls"] == 0, ran.stdout
    return [skill["name"] for skill in report["skills"]]


def test_it_leaves_the_examples_cart_and_finds_its_goal_behind_a_cabinet(tmp_path):
    course = room(
        tmp_path / "room.yaml", {"type": "cart", "gap": 0.1}, box(1.7, 0, 0.3, 0.5), goal=(2.5, 0)
    )
    assert simulate(tmp_path, ROOT / "examples/cart", course)[0] == "cart_exit"


def test_a_users_skill_crosses_a_shape_of_its_own_that_bars_a_room(tmp_path):
    """It has the wall's motion under a name as long, which keeps the policy file valid."""
    (folder := tmp_path / "mine").mkdir()
    skill = yaml.safe_load((SHIPPED / "climb_wall.yaml").read_text())
    posts = [{"x": [0, 0.04], "y": [y, y + 0.04], "z": [0, 0.06]} for y in (-0.5, -0.02, 0.46)]
    rail = {"x": [0, 0.04], "y": [-0.5, 0.5], "z": [0.06, 0.11]}
    skill["terrain"] = {"type": "rail", "height": 0.11, "boxes": [*posts, rail]}
    (folder / "vault_rail.yaml").write_text(yaml.safe_dump(skill))
    policy = (SHIPPED / "climb_wall.onnx").read_bytes()
    (folder / "vault_rail.onnx").write_bytes(policy.replace(b"climb_wall", b"vault_rail"))
    for name in ("climb_wall", "climb_block"):
        (folder / f"{name}.disabled").touch()
    thing = {"type": "rail", "at": [1.0, 0], "yaw_deg": 9}
    assert "vault_rail" in simulate(
        tmp_path, folder, room(tmp_path / "room.yaml", thing, width=1.1)
    )
