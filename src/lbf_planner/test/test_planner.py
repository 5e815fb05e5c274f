"""The planner against a robot that goes exactly where it is told, with skills of other names."""

import math
from dataclasses import replace

import numpy as np
import pytest
import yaml

from lbf_planner.inputs import Body, Edge, Frame, Place, Settings
from lbf_planner.planner import Planner
from lbf_skills.catalogue import load_catalogue
from lbf_skills.sensed import turn

GAIT = {
    "speeds": {"forward": [-0.1, 0.3], "sideways": 0.08, "turn": 1.0},
    "cruise": 0.2,
    "gaze": [0, 0.4],
    "stop_distance": 0.3,
}
ENTRY = {"edge": "near", "distance": [0.26, 0.36], "offset": 0.025, "angle_deg": 4}
SKILLS = {
    "stroll": ("gait", "standing", "standing", {"gait": GAIT}),
    "creep": ("gait", "crawling", "crawling", {"gait": {**GAIT, "gaze_overhead": [2.3, 0]}}),
    "duck": ("transition", "standing", "crawling", {"entry": {**ENTRY, "height": [0.33, 0.5]}}),
    "rise": (
        "transition",
        "crawling",
        "standing",
        {"entry": {"edge": "far", "distance": [-0.6, -0.22]}},
    ),
    "push_up": ("recovery", "prone", "crawling", {"then": "rise"}),
}


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skills")
    for name, (kind, start, end, more) in SKILLS.items():
        skill = {"version": 1, "kind": kind, "start": start, "end": end, **more}
        skill["keyframes"] = [{"time": 0}, {"time": 1}]
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(skill))
    return load_catalogue(folder)


class World:
    """Frames come at 10 Hz and 0.1 s late. A one-shot skill takes a second."""

    def __init__(self, catalogue, chair=None, height=0.4, wall=math.inf):
        self.catalogue, self.chair, self.height, self.wall = catalogue, chair, height, wall
        self.planner = Planner(catalogue, Settings())
        self.body = Body(0.0, Place(0, 0, 0), pose="standing")
        self.started, self.places = [], {}
        self.cameras, self.pending, self.ends_at, self.ticks = "on", None, 0.0, 0

    def frame(self):
        body = self.body
        if self.cameras == "blind":
            return Frame(body.time, {})
        label, edges = "stroll" if body.pose == "standing" else "creep", []
        looking_up = self.planner.gaze[0] > 1
        if self.chair:
            along = self.chair.offset_of(body.place)[0]
            for side, at in (("near", 0.0), ("far", 0.6)):
                if not looking_up and 0.25 < at - along < 0.9:
                    edges.append(Edge(side, self.chair.ahead(at), 0.41, self.height, True))
            if body.pose == "standing" and -0.75 < along < 0:
                label = "duck"
            if looking_up and along + 0.17 > 0.6:
                label = "rise"
        free = math.nan if looking_up else self.wall - body.place.x
        return Frame(
            body.time, {name: float(name == label) for name in SKILLS}, 0.3, 1, edges, free
        )

    def run(self, seconds):
        for _ in range(round(seconds * 50)):
            self.decision = decision = self.planner.tick(self.body)
            self.ticks += 1
            if self.ticks % 5 == 0 and self.cameras != "dead":
                if self.pending:
                    self.planner.see(self.pending)
                self.pending = self.frame()
            self.obey(decision)
        return self

    def obey(self, decision):
        body, place = self.body, self.body.place
        velocity = np.clip(decision.velocity, [-0.1, -0.08, -1], [0.3, 0.08, 1]) * 0.02
        dx, dy = turn(velocity[:2], place.heading)
        place = Place(place.x + dx, place.y + dy, place.heading + velocity[2])
        body = replace(body, time=body.time + 0.02, place=place, still=not velocity.any())
        if decision.start:
            self.started.append(decision.start)
            self.places[decision.start] = place
            self.ends_at = body.time + (0 if self.catalogue[decision.start].gait else 1)
            body = replace(body, skill=decision.start, goal="running", tilt_error=0.0)
        if body.goal == "running" and body.time >= self.ends_at:
            body = replace(body, goal="succeeded", pose=self.catalogue[body.skill].end)
        self.body = body

    def fall(self, pose="prone"):
        self.body = replace(self.body, skill="", pose=pose, tilt_error=1.5)
        return self


@pytest.mark.parametrize("seed", range(8))
def test_passes_under_a_chair_from_within_each_entry_window(catalogue, seed):
    y, yaw = np.random.default_rng(seed).uniform(-1, 1, 2) * [0.12, 0.25]
    world = World(catalogue, Place(0.9, y, yaw)).run(22)
    assert world.started == ["stroll", "duck", "creep", "rise", "stroll"]
    along, left, angle = world.chair.offset_of(world.places["duck"])
    assert 0.26 <= -along <= 0.36
    assert abs(left) <= 0.025
    assert abs(angle) <= math.radians(4)
    along, left, _ = world.chair.offset_of(world.places["rise"])
    assert 0.82 <= along <= 1.0
    assert abs(left) < 0.02
    assert abs(world.body.place.heading) < 0.15  # back along the course


@pytest.mark.parametrize(("cameras", "reason"), [("dead", "stale"), ("blind", "nothing usable")])
def test_stops_without_depth_and_goes_on_when_it_returns(catalogue, cameras, reason):
    world = World(catalogue).run(2)
    assert world.decision.velocity[0] > 0.15
    world.cameras = cameras
    world.run(1.1)
    assert not world.decision.velocity.any()
    assert reason in world.decision.halted
    world.cameras = "on"
    assert world.run(0.5).decision.velocity[0] > 0.15


def test_stops_before_what_it_has_no_skill_for(catalogue):
    world = World(catalogue, wall=1.0).run(10)
    assert 0.6 < world.body.place.x <= 0.71
    assert "no skill crosses it" in world.decision.halted


def test_refuses_a_seat_that_is_too_low(catalogue):
    world = World(catalogue, Place(0.9, 0, 0), height=0.25).run(10)
    assert world.started == ["stroll"]
    assert "0.25 m" in world.decision.halted


@pytest.mark.parametrize("cameras", ["on", "dead"])
def test_gets_up_after_a_fall_even_with_dead_cameras(catalogue, cameras):
    world = World(catalogue).run(1)
    world.cameras = cameras
    assert world.fall().run(4).started == ["stroll", "push_up", "rise", "stroll"]


def test_regains_the_heading_after_a_fall(catalogue):
    world = World(catalogue).run(1).fall()
    world.body = replace(world.body, place=replace(world.body.place, heading=2.0))
    assert abs(world.run(10).body.place.heading) < 0.1


def test_tries_again_twice_at_most(catalogue):
    world = World(catalogue).run(1)
    for _ in range(3):
        world.fall().run(4)
    assert world.started.count("push_up") == 2
    assert "failed 3 times" in world.decision.halted


def test_stays_down_under_a_seat(catalogue):
    world = World(catalogue, Place(0.9, 0, 0))
    while world.body.place.x < 1.2:
        world.run(0.1)
    assert "push_up" not in world.fall().run(3).started
    assert "under a seat" in world.decision.halted


def test_says_so_when_no_skill_gets_up(catalogue):
    world = World(catalogue).run(1).fall("left_side").run(2)
    assert "left_side" in world.decision.halted
    assert world.started == ["stroll"]


def test_ignores_scores_while_a_one_shot_skill_runs(catalogue):
    world = World(catalogue, Place(0.9, 0, 0))
    while "duck" not in world.started:
        world.run(0.02)
    before = dict(world.planner.selector.smoothed)
    world.planner.see(Frame(world.body.time, {"stroll": 1.0, "duck": 0.0}))
    assert world.planner.selector.smoothed == before
    assert world.run(0.5).started[-1] == "duck"
