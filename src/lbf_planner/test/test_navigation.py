"""Whole journeys through `Autonomy`. Obstacles take their sizes from the skills' own data."""

import math
from itertools import product
from statistics import mean

import pytest
import yaml
from quick_world import Box, World, repertoire

from lbf_planner.inputs import Pose2D
from lbf_skills.catalogue import SHIPPED, load_catalogue

SKILLS = load_catalogue()
NEAR, TALL = 0.71, 0.7  # m to an obstacle; and the height of one that no skill crosses
WIDE = (-0.55, 0.55)  # m across the corridor
GOAL = (2.0, 0.0, 0.0)
BLOCK = Box((0.9, 1.2), (-0.25, 0.25), TALL)
CORRIDOR = [  # closed at both ends
    *(Box((-0.6, 2.6), (y - 0.05, y + 0.05), TALL) for y in WIDE),
    *(Box((x, x + 0.1), WIDE, TALL) for x in (-0.6, 2.5)),
]


def made_for(name, length=None):
    entry = SKILLS[name].entry
    return Box((NEAR, NEAR + (length or mean(entry.length))), WIDE, mean(entry.height))


def table(gait="crawl", length=0.5):
    return Box((NEAR, NEAR + length), WIDE, SKILLS[gait].gait.ground.clearance + 0.03, True)


def one_shots(world):
    return [name for name in world.started if not world.can.catalogue[name].gait]


def test_it_walks_to_a_goal_behind_it_and_turns_to_the_goals_heading():
    world = World(goal=(-0.6, 0.4, 1.0)).arrive()
    assert world.place.distance(Pose2D(-0.6, 0.4, 0)) < 0.1
    assert world.place.heading == pytest.approx(1.0, abs=0.15)
    assert world.started == ["walk"]
    assert world.place == world.run(1).place


def test_it_goes_round_a_tall_block():
    assert World(BLOCK, goal=GOAL).arrive().started == ["walk"]


def test_it_goes_round_a_narrow_wall_that_it_could_climb():
    wall = made_for("climb_wall")._replace(y=(-0.2, 0.2))
    assert World(wall, goal=GOAL).arrive().started == ["walk"]


@pytest.mark.parametrize(
    ("gait", "changes"),
    [
        ("crawl", ["get_down", "get_up"]),
        ("low_crawl", ["get_down", "get_low", "rise_to_crawl", "get_up"]),
    ],
)
def test_it_goes_under_a_table_no_lower_than_it_must(gait, changes):
    world = World(table(gait), *CORRIDOR, goal=GOAL).arrive()
    assert one_shots(world) == changes
    assert gait in world.started


def legs_of(seat):
    sides = [(x - 0.02, x + 0.02) for x in seat.x], [(y - 0.02, y + 0.02) for y in (-0.3, 0.3)]
    return [Box(x, y, seat.z) for x, y in product(*sides)]


def test_under_a_seat_that_shows_only_its_near_rim_it_stays_down_until_past_the_far_legs():
    seat = table(length=0.9)
    world = World(seat._replace(x=(NEAR, NEAR + 0.06)), *legs_of(seat), *CORRIDOR, goal=GOAL)
    world.unseen = [seat]
    assert one_shots(world.arrive()) == ["get_down", "get_up"]


def test_a_rim_that_shows_only_as_a_patch_is_still_crawled_under():
    seat = table(length=0.06)
    posts = [Box(seat.x, y, TALL) for y in ((-0.55, -0.26), (0.26, 0.55))]
    world = World(seat._replace(y=(-0.04, 0.04)), *posts, *CORRIDOR, goal=GOAL, start=(0.3, 0, 0))
    assert one_shots(world.arrive()) == ["get_down", "get_up"]


def test_it_climbs_no_platform_with_a_wall_close_behind_it():
    platform = made_for("climb_platform", 0.45)
    wall = Box((platform.x[1] + 0.25, platform.x[1] + 0.3), WIDE, 0.35)
    world = World(platform, wall, *CORRIDOR, goal=GOAL)
    assert "no way" in world.halt() and world.started == ["walk"]


def test_low_stairs_are_not_taken_for_a_single_step():
    rise = mean(SKILLS["step_up"].entry.height)
    stairs = [Box((NEAR + 0.14 * i, 2.5), WIDE, rise * (i + 1)) for i in range(3)]
    assert one_shots(World(*stairs, *CORRIDOR, goal=GOAL).arrive()) == ["get_down", "get_up"]


def test_it_does_not_stand_up_where_its_hands_and_feet_say_that_the_ground_slopes():
    world = World(table(length=0.2), *CORRIDOR, goal=(2.2, 0.0, 0.0))
    world.slope = NEAR, 1.7
    world.until(lambda: "get_up" in world.started)
    assert world.place.x > 1.7


def test_an_edge_that_fades_as_it_comes_near_is_still_crossed_on_all_fours():
    sill = Box((1.2, 1.3), WIDE, 0.035)
    world = World(sill, *CORRIDOR, goal=(2.2, 0.0, 0.0))
    world.settings.speed_scale = 0.2
    world.until(lambda: world.place.x > 0.72).unseen.append(world.boxes.pop(0))
    assert one_shots(world.arrive()) == ["get_down", "get_up"]


@pytest.mark.parametrize("name", ["climb_wall", "climb_block", "climb_box"])
def test_it_lines_up_and_goes_over_with_the_skill_that_fits(name):
    world = World(made_for(name), *CORRIDOR, goal=GOAL, start=(0.0, 0.1, 0.4)).arrive()
    assert one_shots(world)[0] == name


def test_it_climbs_a_platform_and_comes_down_backwards():
    world = World(made_for("climb_platform", 0.7), *CORRIDOR, goal=GOAL).arrive()
    assert one_shots(world) == ["climb_platform", "rotate", "descend_platform"]


def test_with_no_goal_it_walks_along_a_long_narrow_platform_and_comes_down():
    world = World(made_for("climb_platform", 1.6)._replace(y=(-0.32, 0.32)))
    world.until(lambda: world.place.x > NEAR + 1.9)
    assert one_shots(world) == [
        "climb_platform",
        "get_up",
        "get_down",
        "rotate",
        "descend_platform",
    ]


def test_a_skill_that_fits_the_ground_behind_a_high_wall_is_not_walked_into():
    low, wall = Box((NEAR, 2.4), WIDE, -0.02), Box((NEAR - 0.05, NEAR), WIDE, TALL)
    world = World(low, wall, *CORRIDOR, goal=GOAL)
    assert "no way" in world.halt() and world.started == ["walk"]


def test_a_sill_that_shows_as_only_a_few_millimetres_is_crossed_on_all_fours():
    world = World(Box((NEAR, NEAR + 0.04), WIDE, 0.006), *CORRIDOR, goal=GOAL).arrive()
    assert one_shots(world) == ["get_down", "get_up"]


def test_a_rug_as_thin_is_walked_over():
    assert World(Box((NEAR, 1.5), WIDE, 0.006), *CORRIDOR, goal=GOAL).arrive().started == ["walk"]


def test_what_stops_it_unseen_is_tried_on_all_fours():
    world = World(*CORRIDOR, goal=GOAL)
    world.snag = NEAR
    assert one_shots(world.arrive()) == ["get_down", "get_up"]


def test_it_gives_up_looking_for_the_end_of_a_long_wall_and_climbs_it():
    world = World(made_for("climb_wall")._replace(y=(-20, 20)), goal=GOAL).arrive()
    assert one_shots(world) == ["climb_wall"]


def test_with_no_goal_it_crosses_what_it_could_walk_round():
    world = World(made_for("climb_wall")._replace(y=(-0.3, 0.3)))
    world.until(lambda: world.place.x > 1.5)
    assert one_shots(world) == ["climb_wall"]
    assert world.place.heading == pytest.approx(0.0, abs=0.15)


@pytest.mark.parametrize(("cameras", "reason"), [("dead", "stale"), ("covered", "nothing usable")])
def test_it_halts_without_depth_and_goes_on_when_that_returns(cameras, reason):
    world = World(goal=(1.2, 0.0, 0.0)).run(2)
    world.cameras, timeout = cameras, world.settings.depth_timeout
    assert not world.run(timeout / 2).halted
    assert reason in world.run(timeout / 2 + 0.1).halted
    assert world.place == world.run(2).place
    world.cameras = "working"
    world.arrive()


def test_it_does_not_set_off_before_the_first_frame():
    world = World(goal=GOAL)
    world.cameras = "dead"
    assert "waiting for depth" in world.run(3).halted
    assert world.place == (0, 0, 0)


@pytest.mark.parametrize(
    ("z", "reason"),
    [(TALL, "something is in the way"), (-0.3, "drops by 0.30 m")],
)
def test_a_wall_and_a_drop_each_end_with_their_reason(z, reason):
    world = World(Box((NEAR, 1.6), WIDE, z), *CORRIDOR, goal=GOAL)
    assert reason in world.halt()
    assert world.started == ["walk"]


@pytest.mark.parametrize(("goal", "reason"), [(None, "no floor"), (GOAL, "no way")])
def test_it_stops_short_of_floor_that_it_cannot_see(goal, reason):
    world = World(Box((NEAR, 1.6), WIDE, math.nan), *CORRIDOR, goal=goal)
    assert reason in world.until(lambda: world.halted, seconds=150).halted


def test_it_avoids_a_box_that_is_put_in_its_way():
    world = World(goal=GOAL)
    world.until(lambda: world.place.x > 0.4).boxes.append(BLOCK)
    assert world.arrive().started == ["walk"]


def test_it_goes_on_when_the_box_that_barred_its_way_is_taken_away():
    world = World(BLOCK)
    assert "something is in the way" in world.halt()
    world.boxes.pop()
    world.until(lambda: world.place.x > BLOCK.x[1])
    assert abs(world.place.y) < BLOCK.y[1]


def test_it_backs_out_of_a_dead_end_under_a_table():
    world = World(table(length=0.8), *CORRIDOR, goal=GOAL)
    world.until(lambda: world.place.x > NEAR).boxes.append(Box((1.3, 1.5), WIDE, TALL))
    world.until(lambda: world.robot.pose == "standing")
    assert world.place.x < NEAR
    assert "no way to the goal" in world.halt()


def test_shut_in_ahead_and_behind_on_all_fours_it_turns_and_crawls_out_sideways():
    seat = table(length=1.1)._replace(y=(-0.3, 0.3))
    world = World(seat)
    world.until(lambda: world.place.x > NEAR + 0.5)
    world.boxes += [Box((x, x + 0.05), (-0.45, 0.45), TALL) for x in (NEAR + 0.2, NEAR + 0.95)]
    world.autonomy.surroundings.map.doubt()
    world.until(lambda: world.robot.pose == "standing")
    assert abs(world.place.y) > seat.y[1]


def test_a_crossing_is_finished_before_a_cancel_takes_effect():
    world = World(table(), *CORRIDOR, goal=(2.2, 0.0, 0.0))
    world.until(lambda: world.place.x > NEAR).autonomy.aim(None)
    world.until(lambda: world.robot.pose == "standing").run(2)
    assert table().x[1] < world.place.x < 2.0
    assert world.place == world.run(2).place


@pytest.mark.parametrize("during", ["crawl", "rotate"])
def test_a_pause_on_a_platform_does_not_turn_it_round(during):
    world = World(made_for("climb_platform", 0.7))
    world.until(lambda: world.robot.skill == during).autonomy.switch(False)
    world.run(8).autonomy.switch(True)
    world.until(lambda: world.place.x > 2.0)
    assert one_shots(world) == ["climb_platform", "rotate", "descend_platform"]


@pytest.mark.parametrize(("turning", "heading"), [(0.05, 0.0), (1.0, 1.0)])
def test_a_paused_robot_that_is_turned_takes_the_new_heading_unless_it_was_a_nudge(
    turning, heading
):
    world = World().run(2)
    world.autonomy.switch(False)
    world.run(0.5).command[2] = turning
    world.run(turning).command[2] = 0.0
    world.run(0.5).autonomy.switch(True)
    start = world.place._replace(heading=heading)
    ahead, left, _ = start.offset_of(world.run(5).place)
    assert ahead > 0.5
    assert abs(left) < 0.1


def test_with_autonomy_off_it_proposes_a_skill_and_lists_it_only_inside_its_window():
    window = SKILLS["climb_wall"].entry.distance
    for distance, fits in ((0.4, False), (mean(window), True)):
        world = World(made_for("climb_wall"), start=(NEAR - distance, 0.0, 0.0))
        world.autonomy.switch(False)
        proposal = world.run(1).proposal
        assert proposal.skill == "climb_wall"
        assert ("climb_wall" in proposal.fitting) == proposal.in_place == fits


def test_it_gets_up_from_falls_until_its_retries_are_spent_and_a_new_goal_renews_them():
    world = World(goal=GOAL).run(2)
    for _ in range(world.settings.retries):
        world.knock_over()
        world.until(lambda: world.robot.pose == "standing" and not world.robot.still)
    world.knock_over()
    assert "times at the same place" in world.halt()
    assert world.started.count("get_up_prone") == world.settings.retries
    assert world.run(2).robot.pose == "prone"
    world.autonomy.aim(Pose2D(1.0, 0.0, 0.0))
    world.arrive()


def test_falls_far_apart_do_not_add_up():
    world = World(goal=GOAL)
    world.settings.retries = 1
    for x in (0.2, 1.6):
        world.until(lambda x=x: world.place.x > x).knock_over()
    assert world.arrive().started.count("get_up_prone") == 2


def test_a_dead_camera_does_not_hide_a_fall():
    world = World(goal=GOAL).run(2)
    world.cameras = "dead"
    world.knock_over()
    assert "get_up_prone" in world.run(world.settings.fall_patience + 0.1).started


def test_a_skill_that_keeps_failing_is_retried_and_then_given_up():
    world = World(made_for("climb_wall"), *CORRIDOR, goal=GOAL)
    world.failing.add("climb_wall")
    assert "times at the same place" in world.halt()
    assert one_shots(world) == ["climb_wall"] * (world.settings.retries + 1)


@pytest.mark.parametrize(
    ("called", "reason"),
    [("climb_wall", "seen with confidence"), ("climb_platform", "climb_platform does not")],
)
def test_the_classifiers_call_is_taken_only_if_it_fits(called, reason):
    world = World(made_for("climb_wall"))
    world.scores = {name: float(name == called) for name in SKILLS}
    world.until(lambda: one_shots(world))
    assert one_shots(world) == ["climb_wall"]
    assert reason in world.reasons["climb_wall"]


@pytest.mark.parametrize("called", ["climb_wall", "climb_block"])
def test_the_classifier_chooses_between_two_skills_that_fit(called):
    shared = SKILLS["climb_block"].entry.length[0], SKILLS["climb_wall"].entry.length[1]
    world = World(made_for("climb_wall", mean(shared)))
    world.scores = {name: float(name == called) for name in SKILLS}
    assert one_shots(world.until(lambda: one_shots(world))) == [called]


def test_a_users_skill_for_a_new_shape_joins_by_its_data_alone(tmp_path):
    height = repertoire().highest + 0.08
    rail = made_for("climb_wall")._replace(z=height)
    assert "no skill crosses it" in World(rail, *CORRIDOR, goal=GOAL).halt()

    skill = yaml.safe_load((SHIPPED / "climb_wall.yaml").read_text())
    skill["entry"]["height"] = [height - 0.02, height + 0.02]
    shape = {"x": [0, 0.04], "y": [-0.3, 0.3], "z": [0, height]}
    skill["terrain"] = {"type": "rail", "height": height, "boxes": [shape]}
    (tmp_path / "vault_rail.yaml").write_text(yaml.safe_dump(skill))
    policy = (SHIPPED / "climb_wall.onnx").read_bytes()  # a name as long keeps the file valid
    (tmp_path / "vault_rail.onnx").write_bytes(policy.replace(b"climb_wall", b"vault_rail"))
    world = World(rail, *CORRIDOR, goal=GOAL, folder=tmp_path).arrive()
    assert one_shots(world) == ["vault_rail"]
