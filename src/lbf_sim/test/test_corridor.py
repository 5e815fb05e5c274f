"""The corridors' promises, checked on the solids that the simulator builds."""

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_sim.corridor import CORRIDORS
from lbf_sim.course import lay_out, load_course
from lbf_sim.settings import Settings
from lbf_sim.terrain import Ground, terrain_boxes
from lbf_sim.world import World

STEP = 0.002  # m


def tops(ground, xs, ys, under=9.0):
    points = np.column_stack(np.broadcast_arrays(xs, ys))
    return ground.below(points[None], np.array([under]))[0]


@pytest.mark.parametrize("name", CORRIDORS)
def test_the_thing_bars_the_way_and_is_within_what_the_robot_is_meant_to_cross(name):
    heights = set()
    for seed in range(12):
        course = load_course(name, seed=seed)
        boxes = terrain_boxes(lay_out(course, np.random.default_rng(0)))
        ground, xs = Ground([boxes]), np.arange(0, course.goal.at[0], STEP)
        along = tops(ground, xs, 0)
        top, edge, covered = along.max(), np.abs(np.diff(along)).max(), xs[along > 0]
        length = np.ptp(covered) + STEP
        heights.add(top)

        assert covered[0] >= 0.9 - STEP
        assert (along[-1] > 0) == (name == "corridor:raised_floor")
        for x in (-0.7, 0, course.goal.at[0] + 0.7):
            across = tops(ground, x, [-0.41, -0.39, 0.39, 0.41])
            assert (across > 0.9).tolist() == [True, False, False, True]
        assert tops(ground, covered.mean(), [-0.27, 0.27]).all()  # no gap of 13 cm beside it

        if top > 0.18:
            over = [box for box in boxes[:-4] if abs(box.centre[1]) - box.half_size[1] < 0.18]
            assert all(0.24 <= box.centre[2] - box.half_size[2] <= 0.5 for box in over) or (
                name == "corridor:stairs" and edge <= 0.07
            )
        else:
            assert edge <= (0.17 if length <= 0.12 else 0.18)
            assert length >= 0.02 - STEP
    assert len(heights) == 12


def test_plain_corridor_takes_every_kind_in_turn():
    assert len(CORRIDORS) == 12
    for seed, name in enumerate(CORRIDORS, 24):
        assert load_course("corridor", seed=seed) == load_course(name, seed=seed)


def test_the_simulator_builds_one():
    world = World(Settings("corridor:pallet", seed=3, cameras="off"))
    assert len(world.obstacles) == 8 and np.hypot(*world.goal) > 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("corridor:thick wall", "did you mean 'corridor:thick_wall'"),
        ("coridor", "did you mean 'corridor'"),
        ("wall,corridor", "cannot be listed with others"),
    ],
)
def test_a_mistaken_name_is_explained(text, cause):
    with pytest.raises(InputError, match=cause):
        load_course(text)
