import mujoco
import numpy as np
import pytest
import trimesh

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_sim.course import lay_out, load_course
from lbf_sim.fleet import FastFleet, Member
from lbf_sim.scene import scene_model
from lbf_sim.shapes import shape_of
from lbf_sim.terrain import Obstacle, add_terrain
from lbf_skills.skill import MAX_PIECES, Terrain

RAMP = [[x, y, z] for y in (-0.3, 0.3) for x, z in ((0, 0), (0.4, 0), (0.4, 0.1))]


def from_mesh(path, mesh, **more):
    mesh.export(path)
    return Terrain(type="mine", height=0.1, mesh=str(path), **more)


def top_at(model, x, y, start=1.0):
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    origin, down = np.array([x, y, start]), np.array([0, 0, -1.0])
    return start - mujoco.mj_ray(model, data, origin, down, None, 1, -1, np.zeros(1, np.int32))


def solid(boxes):
    add_terrain(spec := mujoco.MjSpec(), boxes)
    return spec.compile()


def test_boxes_are_measured_from_their_near_edge_and_stretch_with_the_height():
    boxes = [
        {"x": [1, 1.3], "y": [0, 0.4], "z": [0, 0.1]},
        {"x": [1.2, 1.3], "y": [0, 0.4], "z": [0, 0.2]},
    ]
    own = {"step": Terrain(type="step", height=0.1, boxes=boxes)}
    _, placed = lay_out(load_course("wall,step", own), np.random.default_rng(0), own)
    assert (placed.length, placed.width, placed.height) == pytest.approx((0.3, 0.4, 0.1))
    model = solid(Obstacle("step", 2.0, 0.0, 0.0, 0.15, shape=placed.shape).boxes())
    assert [top_at(model, x, -0.15) for x in (1.99, 2.1, 2.25)] == pytest.approx([0, 0.15, 0.3])


@pytest.mark.parametrize("name", ["ramp.stl", "ramp.obj", "ramp.PLY"])
def test_a_convex_mesh_is_exact_to_touch_and_to_see(tmp_path, name):
    terrain = from_mesh(
        tmp_path / name, trimesh.convex.convex_hull(1000 * np.array(RAMP)), scale=0.001
    )
    ramp = Obstacle("mine", 1.0, 0.5, 0.3, 0.1, shape=shape_of(terrain))
    assert top_at(solid(ramp.boxes()), *ramp.to_world([0.1, 0.2])) == pytest.approx(0.025, abs=1e-5)
    seen = scene_model(load_robot(), ramp.boxes(), np.random.default_rng(0))
    assert top_at(seen, *ramp.to_world([0.3, 0.2])) == pytest.approx(0.075, abs=1e-5)


def test_each_robot_of_a_fleet_stands_on_its_own_mesh(tmp_path):
    shape = shape_of(from_mesh(tmp_path / "slab.stl", trimesh.creation.box([0.5, 0.5, 0.1])))
    robot, heights = load_robot(), np.array([0.05, 0.12])
    fleet = FastFleet(
        [Member(robot, Obstacle("mine", -0.25, 0, 0, h, shape=shape).boxes()) for h in heights]
    )
    fleet.reset(np.arange(2), [np.r_[0, 0, h + 0.315, 1, 0, 0, 0, robot.home] for h in heights])
    for _ in range(50):
        fleet.step(robot.home)
    assert fleet.qpos[:, 2] - heights == pytest.approx([robot.standing_height] * 2, abs=0.004)


@pytest.mark.slow
def test_a_hollow_mesh_stays_hollow(tmp_path):
    ring = trimesh.creation.annulus(0.2, 0.25, 0.1, sections=8)
    model = solid(shape_of(from_mesh(tmp_path / "ring.stl", ring)).boxes)
    assert [top_at(model, x, 0.0) for x in (0.03, 0.25)] == pytest.approx([0.1, 0], abs=0.01)


def block(x, z, y=(-0.3, 0.3)):
    return trimesh.creation.box(bounds=np.transpose([x, y, z]))


def sheet(x, z, y=(-0.5, 0.5)):
    return trimesh.Trimesh([[a, b, z] for a in x for b in y], [[0, 2, 1], [1, 2, 3]])


@pytest.mark.parametrize(
    ("parts", "tops"),
    [
        ([block((0, 0.2), (0, 0.1)), block((0.2, 0.4), (0, 0.1))], [0.1, 0.1]),
        ([block((0, 0.4), (0, 0.05)), block((0, 0.4), (0.05, 0.1))], [0.1, 0.1]),
        ([block((0, 0.2), (0, 0.05)), block((0.2, 0.4), (0, 0.1))], [0.05, 0.1]),
        ([sheet((-0.5, 1), 0), block((0, 0.4), (0, 0.1))], [0.1, 0.1]),
    ],
    ids=["side by side", "stacked", "steps", "on a sheet"],
)
def test_blocks_that_touch_are_exact(tmp_path, parts, tops):
    shape = shape_of(from_mesh(tmp_path / "blocks.stl", trimesh.util.concatenate(parts)))
    assert shape.size == pytest.approx((0.4, 0.6, 0.1))
    assert all(len(box.hull) == 8 for box in shape.boxes)
    assert [top_at(solid(shape.boxes), x, 0) for x in (0.1, 0.3)] == pytest.approx(tops, abs=1e-6)


@pytest.mark.slow
def test_a_mesh_may_be_open_and_have_many_parts(tmp_path):
    """A table as artists draw one: a top with no thickness, and a row of 70 small studs below."""
    legs = [block((x, x + 0.03), (0, 0.1)) for x in (0, 0.77)]
    studs = [block((x, x + 0.005), (0, 0.01), (0.4, 0.41)) for x in 0.05 + np.arange(70) / 100]
    table = trimesh.util.concatenate([sheet((0, 0.8), 0.1), *legs, *studs])
    shape = shape_of(from_mesh(tmp_path / "table.obj", table))
    assert len(shape.boxes) <= MAX_PIECES
    assert top_at(model := solid(shape.boxes), 0.4, 0) == pytest.approx(0.1, abs=0.01)
    assert top_at(model, 0.4, 0, start=0.08) == pytest.approx(0)


def test_a_kerb_with_y_up_is_no_pillar(tmp_path):
    trimesh.creation.box([0.1, 0.06, 0.6]).export(path := tmp_path / "kerb.obj")
    kerb = {"type": "kerb", "height": 0.06, "mesh": str(path)}
    with pytest.raises(InputError, match=r"0\.6 m tall.*add `up: y`"):
        shape_of(Terrain(**kerb))
    for up, top in (("y", 0.06), ("z", 0.6)):
        assert top_at(solid(shape_of(Terrain(**kerb, up=up)).boxes), 0.05, 0) == pytest.approx(top)


def test_y_up_turns_a_mesh_and_does_not_mirror_it(tmp_path):
    parts = [block((0, 0.2), (0, 0.05)), block((0, 0.2), (0, 0.1), y=(0.31, 0.5))]
    upright = trimesh.util.concatenate(parts)
    lying = upright.copy().apply_transform(trimesh.transformations.euler_matrix(-np.pi / 2, 0, 0))
    model = solid(shape_of(from_mesh(tmp_path / "steps.stl", lying, up="y")).boxes)
    assert [top_at(model, 0.1, y) for y in (-0.35, 0.35)] == pytest.approx([0.05, 0.1])


def test_bad_meshes_are_named(tmp_path):
    with pytest.raises(InputError, match=r"600 m across.*scale: 0\.001"):
        shape_of(from_mesh(tmp_path / "mm.stl", trimesh.convex.convex_hull(1000 * np.array(RAMP))))
    with pytest.raises(InputError, match="flat"):
        shape_of(from_mesh(tmp_path / "sheet.stl", trimesh.Trimesh(RAMP[:3], [[0, 1, 2]])))
    (tmp_path / "junk.stl").write_bytes(bytes(range(200)))
    for name in ("junk.stl", "absent.stl", "model.blend"):
        with pytest.raises(InputError, match=name):
            shape_of(Terrain(type="mine", height=0.1, mesh=str(tmp_path / name)))
