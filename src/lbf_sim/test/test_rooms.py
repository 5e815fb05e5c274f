import math
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.course import lay_out, load_course
from lbf_sim.scene import scene_model
from lbf_sim.settings import Settings
from lbf_sim.terrain import Ground, add_terrain, terrain_boxes
from lbf_sim.world import World
from lbf_skills.skill import Terrain

SCENES = Path(__file__).resolve().parents[4] / "shared" / "scenes"
EVERY_SHAPE = """
- {type: box, at: [2, 0.5], length: 0.3, width: 0.8, height: 0.1, yaw_deg: 30}
- {type: box, at: [1, 2], length: 0.05, width: 1, bottom: 0.4, height: 0.45}
- {type: cylinder, at: [1.5, -1], radius: 0.3, height: 0.5}
- {type: cylinder, at: [3, -1], length: 0.8, width: 0.4, height: 0.2, yaw_deg: 100}
- {type: ramp, at: [0, 2], length: 0.6, width: 0.8, height: 0.08, yaw_deg: 90}
- {type: mesh, at: [3, 2], file: cone.stl, scale: 0.001, up: y}
- {type: stairs, at: [2, 3], steps: 2, tread: 0.2, length: 1, width: 0.5, yaw_deg: 180}
- {type: chair, at: [3.5, 0.5], length: 1.1, width: 0.7, height: 0.38}
"""


@pytest.fixture
def room(tmp_path):
    cone = trimesh.creation.cone(400, 300, sections=8)
    trimesh.convex.convex_hull(cone.vertices[:, [0, 2, 1]]).export(tmp_path / "cone.stl")

    def write(obstacles, more=""):
        (tmp_path / "room.yaml").write_text(f"{more}\nobstacles: {obstacles}")
        return str(tmp_path / "room.yaml")

    return write


def laid_out(path, own={}):  # noqa: B006
    return lay_out(load_course(path, own), np.random.default_rng(0), own)


def heights(obstacles, points, ceiling=2.0):
    ground = Ground([terrain_boxes(obstacles)])
    return ground.below(np.array([points], float), np.array([ceiling]))[0]


def cast(model, points):
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    down, geom = np.array([0, 0, -1.0]), np.zeros(1, np.int32)
    return [2 - mujoco.mj_ray(model, data, np.r_[xy, 2], down, None, 1, -1, geom) for xy in points]


def test_each_shape_has_the_place_and_size_that_the_file_gives(room):
    obstacles = laid_out(room(EVERY_SHAPE))
    expected = {
        (2.12, 0.57): 0.1,
        (2.14, 0.58): 0,
        (1, 2.49): 0.45,
        (1.71, -0.79): 0.5,
        (1.72, -0.78): 0,
        (3, -0.65): 0.2,
        (3.21, -1): 0,
        (0.3, 2.15): 0.06,
        (3.2, 2): 0.15,
        (2.29, 3.2): 0.08,
        (2.31, 3.2): 0.04,
        (4.04, 0.84): 0.405,
    }
    assert heights(obstacles, list(expected)) == pytest.approx(list(expected.values()), abs=1e-6)
    assert heights(obstacles, [(1, 2), (3.5, 0.5)], ceiling=0.3) == pytest.approx([0, 0])
    assert obstacles[1].boxes()[0].half_size[2] == pytest.approx(0.025)


def test_physics_cameras_and_ground_agree_on_every_shape(room):
    obstacles, rng = laid_out(room(EVERY_SHAPE)), np.random.default_rng(0)
    points = [o.to_world((rng.random(2) - (0, 0.5)) * (o.length, o.width)) for o in obstacles * 40]
    boxes, expected = terrain_boxes(obstacles), heights(obstacles, points)
    add_terrain(spec := mujoco.MjSpec(), boxes)
    assert cast(spec.compile(), points) == pytest.approx(expected, abs=1e-5)
    assert cast(scene_model(load_robot(), boxes, rng), points) == pytest.approx(expected, abs=1e-5)


def test_a_mesh_is_stretched_to_the_sizes_given(room):
    mesh = "{type: mesh, at: [0, 0], file: cone.stl, scale: 0.001, up: y, bottom: 0.1"
    tips = [
        heights(laid_out(room(f"[{mesh}{more}}}]")), [(0.1, 0)])
        for more in ("", ", length: 0.4, height: 0.2")
    ]
    assert np.ravel(tips) == pytest.approx([0.325, 0.15])


def test_things_placed_by_at_do_not_move_those_in_line(room):
    alone = laid_out(room("[{type: wall}]"))
    assert laid_out(room("[{type: wall}, {type: chair, at: [0.7, 0]}]"))[:1] == alone


def test_a_users_type_keeps_a_name_that_is_now_also_a_shape(room):
    block = {"x": [0, 0.3], "y": [0, 0.4], "z": [0, 0.1]}
    own = {"ramp": Terrain(type="ramp", height=0.1, boxes=[block])}
    (ramp,) = laid_out(room("[{type: ramp}]"), own)
    assert heights([ramp], [ramp.to_world((0.01, 0))]) == pytest.approx([0.1])


def test_the_flags_replace_the_start_and_the_goal_but_keep_its_radius(room):
    path = room("[]", "start: {at: [1, 1]}\ngoal: {at: [3, 1], radius: 0.4}")
    world = World(Settings(course=path, cameras="off", start="-1, 2, 90", goal="-1,5"))
    assert world.qpos[:2] == pytest.approx([-1, 2])
    assert world.plant.attitude[:, 0] == pytest.approx([0, 1, 0])
    assert (world.referee.goal.at, world.referee.goal.radius) == ((-1, 5), 0.4)


def test_the_robot_begins_on_what_is_at_the_start_and_never_inside_it(room):
    def begun(height, start="0,0,0", more=""):
        box = f"[{{type: box, at: [0, 0], length: 1, width: 1, height: {height}{more}}}]"
        return World(Settings(course=room(box), cameras="off", start=start)).qpos[2]

    standing = load_robot().standing_height
    assert begun(0.11) == pytest.approx(standing + 0.11)
    assert begun(0.75, more=", bottom: 0.7") == pytest.approx(standing)
    with pytest.raises(InputError, match=r"start at 0\.00,0\.00 is inside an obstacle"):
        begun(1.2)
    with pytest.raises(InputError, match="not on level ground"):
        begun(0.11, "0.5,0,0")


def test_leaning_on_a_post_is_a_bump_and_standing_on_a_rug_is_none(room):
    path = room("""
- {type: box, at: [0, 0], length: 2, width: 2, height: 0.01}
- {type: cylinder, at: [-1, 0], radius: 0.1, height: 0.4}
- {type: cylinder, at: [0.2, 0], radius: 0.1, height: 0.4}
""")
    world = World(Settings(course=path, cameras="off", start="0,0,0"))
    for push in [0.0] * 20 + [8.0] * 30:
        world.plant.step(world.robot.home, np.array([push, 0, 0]))
        world.tick, world.qpos = world.tick + 1, world.plant.qpos
        world.judge("walk", autonomous=True, halted="")
    (bump,) = world.referee.events
    assert bump.time > 0.4 and bump.cause.endswith("against obstacles[2] (cylinder)")
    assert math.dist(bump.place[:2], (0.2, 0)) == pytest.approx(0.1, abs=0.003)


@pytest.mark.parametrize("name", ["house.yaml", "barn/world_120.yaml"])
def test_the_robot_stands_in_a_public_scene(name):
    if not (SCENES / name).exists():
        pytest.skip("the public scenes are not beside this checkout")
    world = World(Settings(course=str(SCENES / name), cameras="off"))
    for _ in range(30):
        world.judge("walk", autonomous=True, halted="")
        world.step()
    assert world.referee.events == [] and world.referee.to_go > 5
