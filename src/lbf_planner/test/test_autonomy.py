"""Pausing, and what the planner says of the ground while a person drives."""

import math
from dataclasses import replace

import pytest
from test_planner import Solid, World, catalogue  # noqa: F401

from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Decision, Place, Settings


class Switched:
    """Stands where `World` has its planner."""

    def __init__(self, world):
        self.autonomy, self.others_goal = Autonomy(world.catalogue, Settings()), False
        self.see, self.gaze = self.autonomy.see, (0.0, 0.0)
        self.autonomy.switch(True)
        world.planner = self

    def tick(self, body):
        if not self.autonomy.on:
            self.proposal = self.autonomy.watch(body, self.others_goal)
            return Decision()
        self.gaze = self.autonomy.planner.gaze
        return self.autonomy.planner.tick(body)


def pause_when(world, ready):
    switched = Switched(world)
    for _ in range(2000):
        if ready():
            switched.autonomy.switch(False)
            world.run(2)
            return switched
        world.run(0.02)
    raise AssertionError("it never got there")


@pytest.mark.parametrize("skill", ["mount", "creep", "about_turn", "dismount"])
def test_a_pause_on_the_platform_does_not_turn_the_course_round(catalogue, skill):  # noqa: F811
    world = Solid(catalogue, Place(0.9, 0, 0), "mount")
    switched = pause_when(world, lambda: skill in world.started)
    assert world.started[-1] == skill
    switched.autonomy.switch(True)
    assert world.run(20).started == ["stroll", "mount", "creep", "about_turn", "dismount", "stroll"]
    assert world.body.place.x > 2.5


@pytest.mark.parametrize("x", [1.3, 1.39, 1.42])
def test_a_pause_near_the_crest_does_not_miss_it(catalogue, x):  # noqa: F811
    world = Solid(catalogue, Place(0.9, 0, 0), "ascend")
    pause_when(world, lambda: world.body.place.x > x).autonomy.switch(True)
    assert world.run(15).started == ["stroll", "duck", "ascend", "descend", "rise", "stroll"]


@pytest.mark.parametrize("how", ["turned", "carried", "knocked over", "another skill"])
def test_a_robot_that_is_interfered_with_starts_afresh(catalogue, how):  # noqa: F811
    world = World(catalogue)
    switched = pause_when(world, lambda: world.body.place.x > 0.2)
    assert switched.autonomy.planner
    changes = {
        "turned": {"place": replace(world.body.place, heading=math.pi / 2)},
        "carried": {"still": False},
        "knocked over": {"tilt_error": 1.5},
    }
    for _ in range(30):
        switched.autonomy.watch(replace(world.body, **changes.get(how, {})), how == "another skill")
    assert switched.autonomy.planner is None


def test_before_an_obstacle_its_skill_is_in_place_and_there_is_no_room_to_get_down(catalogue):  # noqa: F811
    world = Solid(catalogue, Place(0.9, 0, 0), "mount")
    switched = pause_when(world, lambda: world.body.place.x > 0.5)
    assert (switched.proposal.skill, switched.proposal.cramped) == ("mount", "")
    assert "m off" in switched.proposal.advice
    low, high = catalogue["mount"].entry.distance
    world.body = replace(world.body, place=Place(0.9 - (low + high) / 2, 0, 0))
    world.label = "stroll"  # this close, the cameras look over it
    world.run(1)
    assert switched.proposal.skill == "mount" and switched.proposal.in_place
    assert "m ahead" in switched.proposal.cramped


def test_there_is_no_room_to_get_up_under_a_seat(catalogue):  # noqa: F811
    world = World(catalogue, Place(0.9, 0, 0))
    assert "under" in pause_when(world, lambda: world.body.place.x > 1.0).proposal.cramped
