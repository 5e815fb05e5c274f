"""The planner against a robot that goes exactly where it is told, with skills of other names."""

import math
from dataclasses import replace

import numpy as np
import pytest
import yaml

from lbf_planner.inputs import Body, Edge, Frame, Place, Settings
from lbf_planner.planner import Planner
from lbf_skills.catalogue import SHIPPED, load_catalogue
from lbf_skills.sensed import turn

GAIT = {
    "speeds": {"forward": [-0.1, 0.3], "sideways": 0.08, "turn": 1.0},
    "cruise": 0.2,
    "gaze": [0, 0.4],
    "stop_distance": 0.3,
}
ENTRY = {"edge": "near", "distance": [0.26, 0.36], "offset": 0.025, "angle_deg": 4}
BRINK = {"edge": "far", "distance": [0.22, 0.28], "angle_deg": 5, "height": [0.08, 0.135]}


def stairs(until, then):
    terrain = {"type": "stairs", "height": 0.04}
    return {"gait": {**GAIT, "until": until}, "terrain": terrain, "then": then}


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
    "mount": ("terrain", "standing", "crawling", {"entry": {**ENTRY, "distance": [0.06, 0.09]}}),
    "about_turn": ("terrain", "crawling", "crawling", {"entry": BRINK, "then": "dismount"}),
    "dismount": (
        "terrain",
        "crawling",
        "standing",
        {"entry": {**BRINK, "backwards": True, "distance": [0.12, 0.17]}},
    ),
    "ascend": ("terrain", "crawling", "crawling", {**stairs("crest", "descend"), "entry": ENTRY}),
    "climb_out": ("terrain", "seated", "crawling", {"entry": BRINK, "then": "rise"}),
    "descend": ("terrain", "crawling", "crawling", stairs("floor", "rise")),
}


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("skills")
    for name, (kind, start, end, more) in SKILLS.items():
        skill = {"version": 1, "kind": kind, "start": start, "end": end, **more}
        skill["keyframes"] = [{"time": 0}, {"time": 1}]
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(skill))
    for path in SHIPPED.glob("*.yaml"):
        (folder / f"{path.stem}.disabled").touch()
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


def test_thrown_beside_a_chair_it_goes_back_for_it(catalogue):
    world = World(catalogue, Place(0.9, 0, 0)).run(1).fall()
    world.body = replace(world.body, place=Place(0.8, 0.7, 3.0))
    world.run(30)
    assert abs(world.chair.offset_of(world.places["duck"])[1]) < 0.03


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


class Solid(World):
    """A platform 0.62 m long, or stairs whose crest is 0.5 m on, from the line `near`."""

    def __init__(self, catalogue, near, label, height=0.11):
        super().__init__(catalogue, height=height)
        self.near, self.label = near, label

    def frame(self):
        body, label, edges = self.body, "stroll" if self.body.pose == "standing" else "creep", []
        along, _, angle = self.near.offset_of(body.place)
        free, onwards = math.inf, abs(angle) < 0.8
        if body.pose == "standing" and onwards and -0.6 < along < 0:
            label, edges, free = self.label, [Edge("near", self.near, 0.6, self.height)], -along
        elif body.pose == "standing" and abs(angle) > 2.4:  # the far face, seen from beyond
            face = self.near.ahead(0.62).reversed()
            label, edges, free = self.label, [Edge("near", face, 0.6, self.height)], along - 0.62
        elif self.label == "mount" and body.pose == "crawling" and onwards:
            label, free = "about_turn", 0.62 - along
            edges = [Edge("far", self.near.ahead(0.62), height=self.height)]
        return Frame(
            body.time, {name: float(name == label) for name in SKILLS}, 0.3, 1, edges, free
        )

    def obey(self, decision):
        super().obey(decision)
        place, along = self.body.place, self.near.offset_of(self.body.place)[0]
        moves = {
            "mount": place.ahead(0.2),
            "about_turn": place.ahead(0.1).reversed(),
            "dismount": place.ahead(-0.24),
        }
        rise = 0.05 * np.sign(0.5 - along) * (-0.1 < along < 1.1) * (self.height > 0)
        self.body = replace(self.body, place=moves.get(decision.start, place), rise=rise)


@pytest.mark.parametrize("yaw", [-0.14, 0.1])
def test_goes_down_a_platform_backwards_and_does_not_climb_it_again(catalogue, yaw):
    world = Solid(catalogue, Place(0.9, 0.04, yaw), "mount").run(30)
    assert world.started == [
        "stroll",
        "mount",
        "creep",
        "about_turn",
        "dismount",
        "stroll",
    ]
    along, _, angle = world.near.offset_of(world.places["dismount"])
    assert 0.12 <= 0.62 - along <= 0.17 and abs(angle) > math.radians(175)
    assert world.body.place.x > 2.5 and abs(world.body.place.heading) < 0.1


def test_stays_on_a_platform_that_is_too_high_to_leave(catalogue):
    world = Solid(catalogue, Place(0.9, 0, 0), "mount", height=0.3).run(20)
    assert world.started[-1] == "creep" and "not 0.30 m" in world.decision.halted


def test_stays_down_on_a_platform(catalogue):
    world = Solid(catalogue, Place(0.9, 0, 0), "mount")
    while "creep" not in world.started:
        world.run(0.1)
    assert "push_up" not in world.fall().run(3).started
    assert "not safe" in world.decision.halted


def test_gets_down_for_stairs_and_feels_the_crest_and_the_floor(catalogue):
    world = Solid(catalogue, Place(0.9, -0.05, 0.12), "ascend").run(25)
    assert world.started == ["stroll", "duck", "ascend", "descend", "rise", "stroll"]
    crest, floor = (world.near.offset_of(world.places[name]) for name in ("descend", "rise"))
    assert 0.5 < crest[0] < 0.6 and 1.1 < floor[0] < 1.2 and abs(floor[1]) < 0.02


def test_does_not_crawl_on_for_ever_where_stairs_turn_out_flat(catalogue):
    world = Solid(catalogue, Place(0.9, 0, 0), "ascend", height=0.0).run(20)
    assert "has not found the crest" in world.decision.halted


def test_backs_away_from_something_close_but_not_for_ever(catalogue):
    assert -0.2 < World(catalogue, wall=0.1).run(5).body.place.x < -0.1
    world = World(catalogue, wall=-1.0).run(8)
    assert world.body.place.x > -0.3 and world.decision.halted


def test_ignores_scores_while_a_one_shot_skill_runs(catalogue):
    world = World(catalogue, Place(0.9, 0, 0))
    while "duck" not in world.started:
        world.run(0.02)
    before = dict(world.planner.selector.smoothed)
    world.planner.see(Frame(world.body.time, {"stroll": 1.0, "duck": 0.0}))
    assert world.planner.selector.smoothed == before
    assert world.run(0.5).started[-1] == "duck"


@pytest.mark.parametrize(("seen", "started"), [("climb_out", ["climb_out", "rise"]), ("mount", [])])
def test_in_a_pose_with_no_gait_a_skill_starts_only_once_it_is_seen(catalogue, seen, started):
    world = World(catalogue)
    world.body = replace(world.body, pose="seated")
    world.frame = lambda: Frame(world.body.time, {name: float(name == seen) for name in SKILLS})
    assert world.run(1.8).started == started
    assert ("sees no call for climb_out" in world.decision.halted) == (not started)
