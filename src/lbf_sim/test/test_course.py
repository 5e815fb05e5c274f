import math

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_sim.course import BUILT_IN, draw_start, lay_out, load_course
from lbf_sim.course_file import MAX_OBSTACLES, Course
from lbf_sim.terrain import CHAIR_OPENING, SIZES, TYPES, Ground, Obstacle, terrain_boxes


def placed(items, seed=0):
    return lay_out(Course(obstacles=items), np.random.default_rng(seed))


def from_text(tmp_path, text):
    (tmp_path / "course.yaml").write_text(text)
    return load_course(str(tmp_path / "course.yaml"))


def types(course):
    return [item.type for item in course.obstacles]


def separation(first, second):
    """The widest gap along any side's normal: negative exactly when the outlines overlap."""
    gaps = []
    for own, other in ((first, second), (second, first)):
        along, left = own.to_local(other.corners()).T
        half = own.width / 2
        gaps += [along.min() - own.length, -along.max(), left.min() - half, -left.max() - half]
    return max(gaps)


def test_names_and_lists():
    assert list(BUILT_IN) == [*TYPES, "paper1", "paper2", "paper3", "paper4", "paper5"]
    assert types(load_course("paper1")) == ["chair", "wall", "platform", "stairs"]
    assert types(load_course("wall, chair")) == ["wall", "chair"]
    with pytest.raises(InputError, match=r"unknown course 'chiar' .did you mean 'chair'"):
        load_course("wall,chiar")
    with pytest.raises(InputError, match=r"absent\.yaml: No such file"):
        load_course("absent.yaml")


def test_built_in_courses_draw_their_sizes_and_files_do_not(tmp_path):
    drawn = [placed(load_course("paper5", seed=s).model_dump()["obstacles"]) for s in range(100)]
    sizes = np.array([[(o.height, o.length, o.width) for o in course] for course in drawn])
    assert (np.ptp(sizes, axis=0) > 0.019).all()
    _, platforms, walls, chairs, twins = sizes.swapaxes(0, 1)
    for heights, paper in ((platforms[:, 0], (0.085, 0.13)), (walls[:, 0], (0.09, 0.14))):
        assert (heights.min(), heights.max()) == pytest.approx(paper, abs=0.003)
    assert (chairs == twins).all()
    assert load_course("wall", seed=3) == load_course("wall", seed=3)

    (file := tmp_path / "wall.yaml").write_text("obstacles: [{type: wall}]")
    (wall,) = lay_out(load_course(str(file), seed=3), np.random.default_rng(3))
    assert (wall.length, wall.width, wall.height) == (0.039, 0.606, 0.12)


def test_what_a_file_fixes_stays_fixed_whatever_the_seed(tmp_path):
    course = from_text(
        tmp_path,
        "version: 1\nobstacles:\n- {type: platform, height: 0.1, gap: 1, offset: 0, yaw_deg: 0}\n"
        "- {type: stairs, steps: 3, height: 0.05, gap: 0.8, offset: 0.03, yaw_deg: 0}",
    )
    for seed in range(3):
        platform, stairs = lay_out(course, np.random.default_rng(seed))
        assert platform == Obstacle("platform", 1.0, 0.0, 0.0, 0.1)
        assert (stairs.x, stairs.y, stairs.length) == pytest.approx((1 + 0.62 + 0.8, 0.03, 0.725))


def test_a_seed_moves_what_is_left_open_within_bounds():
    walls = [placed([{"type": "wall"}], seed)[0] for seed in range(100)]
    spread = [(w.corners()[:, 0].min() - 0.7, w.y, math.degrees(w.yaw)) for w in walls]
    largest = np.abs(spread).max(axis=0)
    assert (largest <= [0.05, 0.05, 8]).all()
    assert (largest > [0.04, 0.04, 7]).all()
    assert placed([{"type": "wall"}], 5) == [walls[5]]
    assert all(draw_start(np.random.default_rng(seed))[0] < -0.08 for seed in range(20))


def test_touching_chairs_form_one_tunnel():
    for seed in range(5):
        *_, first, second = lay_out(load_course("paper5"), np.random.default_rng(seed))
        assert first.to_local((second.x, second.y)) == pytest.approx([first.length, 0], abs=1e-9)
        assert second.yaw == first.yaw


def test_obstacles_never_overlap():
    rng = np.random.default_rng(0)
    for seed in range(100):
        items = [
            {
                "type": str(rng.choice([name for name in TYPES if name != "drop"])),
                "gap": rng.choice([0, 0, None, 0.01]),
                "offset": rng.choice([None, rng.uniform(-0.9, 0.9)]),
                "yaw_deg": rng.choice([None, rng.uniform(-45, 45)]),
            }
            for _ in range(4)
        ]
        row = placed(items, seed)
        assert min(separation(a, b) for i, a in enumerate(row) for b in row[:i]) > -1e-9


def test_a_drop_ends_the_ground_that_the_course_stands_on():
    wall, drop = placed([{"type": "wall", "gap": 3}, {"type": "drop", "height": 0.3}])
    points = np.array([[(-0.5, 0), drop.to_world((-0.01, 1)), drop.to_world((0.01, -1))]])
    ground = Ground([terrain_boxes([wall, drop])])
    assert ground.below(points, np.ones(1))[0] == pytest.approx([0, 0, -0.3])
    with pytest.raises(ValueError, match="put it last"):
        placed([{"type": "drop"}, {"type": "wall"}])


def test_a_turned_obstacle_at_gap_0_touches():
    row = placed([{"type": "platform", "offset": 0}, {"type": "chair", "gap": 0, "yaw_deg": 12}])
    assert separation(*row) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("obstacles", "cause"),
    [
        ("[{type: chiar}]", r"obstacles\[0\].type: unknown type 'chiar' .did you mean 'chair'"),
        ("[{type: wall, hieght: 0.1}]", "unknown key 'hieght' .did you mean 'height'"),
        ("[{type: chair, height: 40}]", "height: 40 is outside .* centimetres, write 0.4"),
        ("[{type: stairs, height: 4}]", "centimetres, write 0.04"),
        ("[{type: wall, height: 12 cm}]", "'12 cm' is not a number; write metres"),
        ("[{type: wall, gap: 70}]", "gap: .* write 0.7"),
        ("[{type: wall, gap: -0.1}]", "gap: -0.1 is outside"),
        ("[{type: wall, height: .nan}]", "height: nan is outside"),
        ("[{type: wall, steps: 3}]", "only stairs have steps"),
        ("[{type: wall, yaw_deg: 60}]", "within ±45 in line; or place it by `at`"),
        ("[{type: wall, at: [1, 0], gap: 1}]", "either `at`, or `gap`"),
        ("[{type: wall, at: [1, 0, 0]}]", "at: expected x and y"),
        ("[{type: wall, at: [150, 0]}]", "at: 150 is outside .* write 1.5"),
        ("[{type: wall, bottom: 0.1}]", "only a box, cylinder, ramp or mesh has a bottom"),
        ("[{type: box, length: 1}]", "a box needs `width` and `height`"),
        ("[{type: box, length: 1, width: 1, bottom: 0.4, height: 0.05}]", "that of the top"),
        ("[{type: cylinder, height: 1}]", "needs `radius`"),
        ("[{type: cylinder, height: 1, radius: 1, width: 1}]", "either `radius`, or"),
        ("[{type: mesh}]", "needs `file`"),
        ("[{type: chair, width: 0.05}]", "exceed its legs"),
        ("[{type: stairs, tread: 0.2, length: 1}]", "exceed the 1.2 m of treads"),
        ("[{type: wall}]\ngoal: {at: [1, 1], radius: 25}", "goal.radius"),
        ("[{type: wall}]\nstart: {yaw_deg: 9}", "start.at: Field required"),
        ("[{height: 0.1}]", "type: Field required"),
        ("[chair]", "expected a list with lines such as"),
        ("[]", "not 0"),
        (str([{"type": "wall"}] * (MAX_OBSTACLES + 1)), "up to 2,000 obstacles, not 2,001"),
        ("[{type: wall}]\nversion: 2", "version"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_is_named(tmp_path, obstacles, cause):
    with pytest.raises(InputError, match=rf"course\.yaml: .*{cause}"):
        from_text(tmp_path, f"obstacles: {obstacles}")


def test_boxes_have_the_stated_sizes():
    seat, left_leg, *_ = Obstacle("chair", 0, 0, 0, 0.37).boxes()
    assert seat.centre[2] - seat.half_size[2] == pytest.approx(0.37)
    assert left_leg.centre[1] - left_leg.half_size[1] == pytest.approx(CHAIR_OPENING / 2)

    stairs = Obstacle("stairs", 0, 0, 0, 0.04, steps=3)
    tops = [
        max(
            b.centre[2] + b.half_size[2]
            for b in stairs.boxes()
            if abs(x - b.centre[0]) < b.half_size[0]
        )
        for x in (np.arange(5) + 0.5) * SIZES["stairs"].length
    ]
    assert tops == pytest.approx([0.04, 0.08, 0.12, 0.08, 0.04])
    assert len(stairs.boxes()) == len(Obstacle("stairs", 0, 0, 0, 0.04, steps=5).boxes())
