"""The generator's promises, checked on the solids that the simulator builds from its file."""

import math

import numpy as np
import pytest
from scipy import ndimage

from lbf_sim.course import lay_out, load_course
from lbf_sim.course_file import Course
from lbf_sim.random_room import draw_room
from lbf_sim.settings import Settings
from lbf_sim.terrain import Ground, terrain_boxes
from lbf_sim.world import World

CELL = 0.015  # m; less than the thinnest thing
POINTS = np.stack(np.mgrid[-3.4:3.4:CELL, -2.35:2.35:CELL], axis=-1)


def covered(obstacles):
    cells = np.zeros(POINTS.shape[:2], bool)
    for obstacle in obstacles:
        (x, y), (x_end, y_end) = cell(obstacle.corners().min(0)), cell(obstacle.corners().max(0))
        window = np.s_[x : x_end + 1, y : y_end + 1]
        ground = Ground([obstacle.boxes()])
        tops = ground.below(POINTS[window].reshape(1, -1, 2), np.array([9.0]))
        cells[window] |= tops.reshape(cells[window].shape) > 0
    return cells


def cell(xy):
    return tuple(np.round((xy - POINTS[0, 0]) / CELL).astype(int))


def regions(cells, radius, *places):
    """Of the floor on which a disc fits. 0 where it does not."""
    labels, _ = ndimage.label(ndimage.distance_transform_edt(~cells) * CELL > radius)
    return [labels[cell(np.array(place))] for place in places]


@pytest.mark.parametrize("seed", range(25))
def test_a_way_exists_and_neither_barrier_can_be_walked_round(seed):
    room, course = draw_room(seed), load_course("room", seed=seed)
    obstacles = lay_out(course, np.random.default_rng(0))
    counts = np.cumsum([len(gate.thing.items) for gate in room.gates])
    gates, fixed = (
        [obstacles[: counts[0]], obstacles[counts[0] : counts[1]]],
        obstacles[counts[1] :],
    )
    ends = course.start.at, course.goal.at
    assert math.dist(*ends) >= 3

    # Even if all that is low could be crossed, and the robot were half its width.
    high = covered(o for o in fixed if o.height >= 0.3 and o.type != "chair" and o.length > 0.035)
    first, second = map(covered, gates)
    for gate in (first, second):
        start, goal, outside = regions(high | gate, 0.06, *ends, POINTS[0, 0])
        assert len({0, start, goal, outside}) == 4

    # Bare floor 0.48 m wide joins the gates' ends, and nothing stands in a lane through each.
    rest, stops = covered(fixed), [ends[0]]
    for gate, other in zip(room.gates, (second, first), strict=True):
        reach = gate.thing.length / 2 + 0.7
        lane = [
            gate.to_world(x, y) for x in np.arange(-reach, reach, CELL) for y in (-0.18, 0, 0.18)
        ]
        assert not any(rest[index] or other[index] for index in map(cell, lane))
        stops += [gate.to_world(side * (reach - 0.3)) for side in (-1, 1)]
    found = regions(rest | first | second, 0.24, *stops, ends[1])
    assert all(found) and found[::2] == found[1::2]


def kind_of(gate):
    """Told from its shape alone, which must be within what the skills are meant to cross."""
    course = Course(obstacles=gate.thing.placed(np.zeros(2), 0))
    ground = Ground([terrain_boxes(lay_out(course, np.random.default_rng(0)))])
    line = np.stack(np.mgrid[-0.7:0.7:0.002, 0:0:1j], axis=-1).reshape(1, -1, 2)
    tops = ground.below(line, np.array([9.0]))[0]
    top, step, length = tops.max(), np.abs(np.diff(tops)).max(), 0.002 * (tops > 0).sum()
    (kind,) = [
        name
        for name, fits in {
            "under": top > 0.26 and not ground.below(line, np.array([0.24])).any() and step == top,
            "slope": step <= 0.002 * math.tan(math.radians(20)),
            "sill": 0.01 <= top == step <= 0.03,
            "wall": 0.05 <= top == step <= 0.17 and length <= 0.12,
            "platform": 0.07 <= top == step <= 0.18 and length > 0.12,
            "stairs": 0.03 <= step <= 0.07 and length > 0.12,
        }.items()
        if fits
    ]
    return kind


def test_the_barriers_differ_and_every_kind_turns_up():
    rooms = [draw_room(seed) for seed in range(25)]
    pairs = [tuple(map(kind_of, room.gates)) for room in rooms]
    assert all(first != second for first, second in pairs)
    assert len(set(np.ravel(pairs))) == 6
    assert all(len(room.gates + room.others) >= 8 + 4 + 4 for room in rooms)  # walls, partitions


def test_a_seed_gives_the_simulator_one_room():
    first, again, other = (World(Settings("room", seed=seed, cameras="off")) for seed in (1, 1, 2))
    assert first.obstacles == again.obstacles != other.obstacles
    assert first.qpos[:2] == pytest.approx(draw_room(1).start[:2])
