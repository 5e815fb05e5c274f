"""The mapper, on exact depth images of a few boxes."""

import math

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header

from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration, pinhole
from lbf_description.cameras import camera_in_torso
from lbf_interfaces.msg import MapUpdate, PolicyState
from lbf_mapper.cloud import Viewpoint
from lbf_mapper.height_map import CELL, SIDE, cell_of
from lbf_mapper.mapper import Mapper
from lbf_mapper.messages import between, from_message, terrain_cloud, to_message, viewpoint_of

SIZE = (128, 96)
CAMERA = Calibration(SIZE, np.eye(3), np.zeros(4), np.eye(3), pinhole(SIZE))
TORSO = 0.31  # m above the floor, standing
BLOCK = ((0.6, -0.3, 0.0), (0.9, 0.3, 0.3))  # two opposite corners
TABLE = ((0.6, -0.3, 0.28), (0.9, 0.3, 0.3))


def standing(x=0.0, y=0.0, yaw=0.0, neck_pitch=0.6):
    attitude = Rotation.from_euler("z", yaw).as_matrix()
    return Viewpoint(np.array([x, y, TORSO]), attitude, np.array([0.0, neck_pitch]), TORSO)


def depth_of(viewpoint, boxes=(), ramp=None):
    """`ramp` is the x at which the floor begins to rise, and its gradient."""
    mount, optical = camera_in_torso(*viewpoint.neck)
    eye = viewpoint.position + viewpoint.attitude @ mount
    rows, columns = np.indices(SIZE[::-1])
    pixels = np.stack([columns, rows, np.ones_like(rows)], axis=-1)
    rays = pixels @ (viewpoint.attitude @ optical @ np.linalg.inv(CAMERA.projection[:, :3])).T
    hits = [-eye[2] / rays[..., 2]]
    if ramp:
        foot, gradient = ramp
        normal = np.array([-gradient, 0.0, 1.0])
        hits.append((np.array([foot, 0.0, 0.0]) - eye) @ normal / (rays @ normal))
    for corners in boxes:
        sides = (np.array(corners) - eye)[:, None, None] / rays
        enters, leaves = sides.min(axis=0).max(axis=-1), sides.max(axis=0).min(axis=-1)
        hits.append(np.where(enters < leaves, enters, np.inf))
    return np.where(np.array(hits) > 0, hits, np.inf).min(axis=0).astype(np.float32)


def show(mapper, *boxes, at=None, ramp=None, frames=15, scale=1.0, imu_error=(0, 0)):
    at = at or standing()
    depth = scale * depth_of(at, boxes, ramp)
    believed = at.attitude @ Rotation.from_euler("xy", imu_error, degrees=True).as_matrix()
    for _ in range(frames):
        update = mapper.see(depth, CAMERA, at._replace(attitude=believed), 0.0)
    return update


def patch(mapper, x, y=(-0.2, 0.2)):
    return mapper.map.crop(cell_of((x[0], y[0])), cell_of((x[1], y[1])))


def floor(mapper, *where):
    """What is known of it. From one place, rows of pixels miss some rows of cells."""
    heights = patch(mapper, *where).floor
    assert np.isfinite(heights).mean() > 0.5
    return heights[np.isfinite(heights)]


@pytest.fixture
def mapper():
    return Mapper()


def test_a_table_has_floor_under_it_and_a_block_does_not():
    under, on = Mapper(), Mapper()
    show(under, TABLE)
    show(on, BLOCK)
    table, block = patch(under, (0.56, 0.9)), patch(on, (0.56, 0.9))
    assert floor(under, (0.56, 0.9)) == pytest.approx(0.0, abs=CELL / 2)
    assert table.ceiling.min(axis=0) == pytest.approx(0.28, abs=CELL)
    assert np.nanmax(block.floor, axis=0) == pytest.approx(0.3, abs=CELL)
    assert not (np.isfinite(block.floor) & np.isfinite(block.ceiling)).any()
    assert np.isnan(patch(on, (0.96, 1.3)).floor).all()  # in its shadow


@pytest.mark.parametrize("height", [0.02, 0.05, 0.11, 0.17])
def test_heights_are_finer_than_a_cube(mapper, height):
    show(mapper, ((0.6, -0.3, 0.0), (0.9, 0.3, height)))
    assert floor(mapper, (0.66, 0.86)) == pytest.approx(height, abs=CELL / 4)


@pytest.mark.parametrize("thing", [BLOCK, TABLE])
def test_rays_clear_what_is_taken_away(mapper, thing):
    show(mapper, thing)
    place = patch(mapper, (0.5, 1.0))
    assert (place.floor > 0.25).any() or np.isfinite(place.ceiling).any()
    show(mapper)
    place = patch(mapper, (0.5, 1.0))
    assert floor(mapper, (0.5, 1.0)) == pytest.approx(0.0, abs=CELL / 2)
    assert np.isinf(place.ceiling).all()


def test_what_is_out_of_view_is_not_cleared(mapper):
    show(mapper, BLOCK)
    before = patch(mapper, (0.4, 1.0))
    show(mapper, at=standing(yaw=math.pi))
    assert np.nanmax(before.floor) == pytest.approx(0.3, abs=CELL)
    np.testing.assert_equal(patch(mapper, (0.4, 1.0)), before)


def test_a_deep_drop_shows_as_one(mapper):
    show(mapper)
    depth, pit = depth_of(standing()), depth_of(standing()._replace(position=np.array([0, 0, 0.6])))
    depth[:45] = pit[:45]
    for _ in range(15):
        mapper.see(depth, CAMERA, standing(), 0.0)
    assert np.nanmin(patch(mapper, (0.8, 1.5)).floor) == pytest.approx(TORSO - 0.6, abs=CELL)


@pytest.mark.parametrize("imu_error", [(0, 3), (0, -3), (3, 0), (-2, 2)])
def test_a_tilted_imu_is_levelled(mapper, imu_error):
    show(mapper, imu_error=imu_error)
    assert floor(mapper, (0.4, 1.0), (-0.3, 0.3)) == pytest.approx(0.0, abs=CELL / 4)


@pytest.mark.parametrize("degrees", [5, 12])
def test_a_ramp_that_fills_the_view_is_left_sloping(mapper, degrees):
    gradient = math.tan(math.radians(degrees))
    show(mapper, at=standing(yaw=math.pi))
    show(mapper, ramp=(0.1, gradient))
    slope = (floor(mapper, (0.8, 1.0)).mean() - floor(mapper, (0.4, 0.6)).mean()) / 0.4
    assert slope == pytest.approx(gradient, rel=0.1)


def test_a_jump_in_odometrys_height_leaves_no_step(mapper):
    show(mapper)
    at = standing(x=0.2)
    drifted = at._replace(position=np.add(at.position, (0, 0, 0.04)))
    for _ in range(15):
        update = mapper.see(depth_of(at), CAMERA, drifted, 1.0)
    assert floor(mapper, (0.3, 1.1)) == pytest.approx(0.0, abs=CELL / 4)
    assert update.ground == pytest.approx(0.0, abs=CELL)


@pytest.mark.parametrize("scale", [0.85, 1.15])
def test_the_wrong_scale_is_refused_until_the_floor_is_where_it_should_be(mapper, scale):
    with pytest.raises(InputError, match="calibrate the cameras"):
        show(mapper, scale=scale)
    with pytest.raises(InputError, match="calibrate the cameras"):
        show(mapper, scale=scale, frames=1)
    show(mapper)
    assert np.ptp(floor(mapper, (0.4, 1.0))) < CELL / 2


def test_a_platform_that_fills_the_view_is_not_taken_for_the_wrong_scale(mapper):
    show(mapper)
    show(mapper, ((0.1, -2.0, 0.0), (3.0, 2.0, 0.12)))
    assert np.median(floor(mapper, (0.4, 1.0))) == pytest.approx(0.12, abs=CELL / 2)


@pytest.mark.parametrize("way", [(-1, 0), (1, 1), (0, -1)])
def test_the_window_keeps_what_it_holds_as_it_moves_and_forgets_what_leaves_it(mapper, way):
    show(mapper, BLOCK)
    before, side = patch(mapper, (0.4, 1.0)), SIDE * CELL
    there = standing(*np.multiply(way, side / 3))
    show(mapper, at=there)
    np.testing.assert_equal(patch(mapper, (0.4, 1.0)), before)
    for share in (1, 0):
        x, y = np.multiply(way, side * share)
        show(mapper, at=standing(x, y, yaw=math.pi))
        assert floor(mapper, (x - 1, x - 0.4), (y - 0.2, y + 0.2)) == pytest.approx(0, abs=CELL)
    assert np.isnan(patch(mapper, (0.4, 1.0)).floor).all()


def test_an_update_makes_the_round_trip_through_its_message(mapper):
    for update in (show(mapper, TABLE), mapper.skip(standing())):
        wire = serialize_message(to_message(update, Header()))
        back = from_message(deserialize_message(wire, MapUpdate))
        assert back.ground == pytest.approx(update.ground, abs=1e-6)
        for sent, received in zip(update.columns, back.columns, strict=True):
            np.testing.assert_allclose(received, sent, rtol=1e-6)


@pytest.mark.parametrize("fields", [{"fault": "dark"}, {"x": [1]}, {"ground": math.nan}])
def test_a_faulty_or_ragged_message_is_no_update(fields):
    assert from_message(MapUpdate(**fields)) is None


def test_the_terrain_cloud_has_the_table_where_it_is(mapper):
    show(mapper, TABLE)
    cloud = terrain_cloud(mapper.map.explored(np.zeros(2), margin=0.1), Header())
    points = np.frombuffer(cloud.data, [(field.name, "<f4") for field in cloud.fields])
    assert len(points) == cloud.width
    overhead = np.array(points[points["overhead"] == 1][["x", "y", "z"]].tolist())
    corners = np.array([overhead.min(axis=0), overhead.max(axis=0)])
    assert corners == pytest.approx(np.array(TABLE), abs=2 * CELL)


def test_a_state_with_no_usable_pose_is_refused():
    state = PolicyState(height=TORSO)
    assert viewpoint_of(state).attitude == pytest.approx(np.eye(3))
    state.torso.position.x = math.nan
    with pytest.raises(InputError, match="no usable pose"):
        viewpoint_of(state)


def test_a_viewpoint_between_two_turns_the_short_way():
    middle = between(standing(yaw=3.0), standing(x=1.0, yaw=-3.0, neck_pitch=0.8), 0.5)
    for found, expected in zip(middle, standing(0.5, 0.0, math.pi, 0.7), strict=True):
        assert found == pytest.approx(expected)


def test_first_views_that_mislead_it_about_the_imus_mounting_are_outgrown(mapper):
    show(mapper, imu_error=(0, 3), frames=10)
    show(mapper, imu_error=(0, -2), frames=250)
    assert floor(mapper, (0.4, 1.0)) == pytest.approx(0.0, abs=CELL / 2)


def test_a_ceiling_that_one_frame_alone_showed_is_not_mapped(mapper):
    show(mapper)
    show(mapper, TABLE, frames=1)
    assert np.isinf(patch(mapper, (0.5, 1.0)).ceiling).all()


def test_one_frame_of_the_wrong_scale_hardly_moves_the_ground(mapper):
    show(mapper)
    assert abs(show(mapper, scale=1.08, frames=1).ground) < 0.012
