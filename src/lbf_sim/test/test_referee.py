import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_sim.referee import HALT_LIMIT, STEADY, Referee, Truth, time_allowed
from lbf_sim.report import SkillLog, make_report, verdict
from lbf_sim.terrain import Obstacle

CHAIR = Obstacle("chair", 1.0, 0.0, 0.0, 0.4)
WALL = Obstacle("wall", 1.0, 0.0, 0.0, 0.12)
POSTURES = {  # height, then twist about the spine and lean, in degrees
    "upright": (0.31, 0, 0),
    "fours": (0.17, 0, 78),
    "on top": (0.6, 0, 0),
    "prone": (0.04, 0, 90),
    "supine": (0.11, 0, -90),
    "side": (0.13, 90, 90),
    "low": (0.19, 0, 90),
}


class Puppet:
    """Moves a torso along straight lines, given in the first obstacle's own frame."""

    def __init__(self, *obstacles, time_limit=None):
        self.referee, self.frame = Referee(obstacles, time_limit), obstacles[0]
        self.place, self.ticks = (-1.0, 0.0), 0

    def go(self, along=None, left=0.0, posture="upright", skill="walk", seconds=1, **others):
        goal = self.place if along is None else (along, left)
        height, *angles = POSTURES[posture]
        attitude = Rotation.from_euler("zy", angles, degrees=True).as_matrix()
        force = others.pop("head_force", 0.0)
        for place in np.linspace(self.place, goal, round(50 * seconds)):
            self.ticks += 1
            truth = Truth(
                self.ticks / 50, np.r_[self.frame.to_world(place), height], attitude, force
            )
            self.referee.observe(truth, skill, **others)
        self.place = goal
        return self

    def crawl(self, along, left=0.0, **others):
        return self.go(along, left, "fours", "crawl", **others)

    @property
    def cleared(self):
        return [crossing.cleared for crossing in self.referee.crossings]


@pytest.mark.parametrize("chair", [CHAIR, Obstacle("chair", 2.0, -0.5, 0.7, 0.4)])
def test_a_crawl_under_the_chair_clears_it_and_a_walk_finishes(chair):
    robot = Puppet(chair).go(-0.3).crawl(0.8, seconds=6)
    assert robot.cleared == [False]  # it is not standing yet
    robot.go(skill="get_up").go(0.89)
    assert robot.referee.crossings[0].seconds == pytest.approx(6 + STEADY, abs=0.03)
    assert not robot.referee.ending
    assert robot.go(0.91).referee.finished
    assert robot.referee.falls == 0


@pytest.mark.parametrize("obstacle", [CHAIR, WALL])
def test_going_round_does_not_count(obstacle):
    robot = Puppet(obstacle).go(-0.2, 0.5).go(0.8, 0.5).go(1.5)
    assert robot.cleared == [False]
    assert not robot.referee.finished


def test_stopping_short_backing_out_or_using_a_side_does_not_count():
    assert Puppet(CHAIR).crawl(0.55).go().cleared == [False]
    assert Puppet(CHAIR).crawl(0.7).crawl(-0.3).go().cleared == [False]
    assert Puppet(CHAIR).crawl(0.3).crawl(0.3, 0.4).crawl(0.5).crawl(1.0).go().cleared == [False]
    assert Puppet(CHAIR).go(0.3, 0.5).crawl(0.3).crawl(1.0).go().cleared == [False]


def test_a_chair_is_passed_under_and_a_wall_over():
    assert Puppet(CHAIR).go(0.7, posture="on top").go(1.0).cleared == [False]
    assert Puppet(WALL).go(-0.1).crawl(0.3).go().cleared == [True]
    leaner = Puppet(WALL).go(0.06).go()
    assert leaner.go(-0.2).go(-0.2, 0.5).go(0.5, 0.5).go(0.5).cleared == [False]


def test_two_touching_chairs_in_one_crawl_both_count():
    robot = Puppet(CHAIR, Obstacle("chair", 1.6, 0.0, 0.0, 0.4))
    robot.go(-0.3).crawl(1.4, seconds=10).go(1.6)
    assert robot.referee.finished
    assert [c.seconds for c in robot.referee.crossings] == pytest.approx([10.5, 10.5], abs=0.03)


def test_each_obstacle_has_its_own_clock_which_includes_retries():
    robot = Puppet(CHAIR, Obstacle("wall", 2.3, 0.0, 0.0, 0.12))
    robot.go(-0.3).crawl(0.8).go(skill="get_up", seconds=2).go(1.2, seconds=5)
    robot.crawl(1.25).go(1.2, seconds=3).crawl(1.5).go()
    assert [c.seconds for c in robot.referee.crossings] == pytest.approx([1.5, 5.5], abs=0.03)


def test_a_skipped_obstacle_prevents_the_finish():
    robot = Puppet(WALL, Obstacle("chair", 2.0, 0.0, 0.0, 0.4))
    robot.go(-0.2, 0.5).go(0.5, 0.5).go(0.7).crawl(1.8).go(2.5)
    assert robot.cleared == [False, True]
    assert not robot.referee.finished


@pytest.mark.parametrize("posture", ["prone", "supine", "side"])
def test_a_fall_counts_once_until_the_robot_stands_again(posture):
    robot = Puppet(CHAIR).go().go(posture=posture, skill="crawl")
    robot.go(posture="fours", skill="recover").go(posture="fours", skill="recover", head_force=30)
    assert robot.referee.falls == 1
    assert robot.go().go(posture=posture).referee.falls == 2


def test_height_counts_from_the_ground_under_the_robot():
    platform = Obstacle("platform", 1.0, 0.0, 0.0, 0.12)
    assert Puppet(platform).go(-0.3).go(0.3, posture="low", skill="crawl").referee.falls == 1
    assert Puppet(WALL).go(-0.3).go(0.3, posture="low", skill="crawl").referee.falls == 0
    kneeling = Puppet(platform, WALL).go(head_force=6).go(0.3, seconds=0.1).go()  # 0.19 m above it
    assert kneeling.go(head_force=6).referee.falls == 1


def test_head_contact_and_toppling_onto_the_hands_are_falls():
    assert Puppet(CHAIR).crawl(0.2, head_force=4.9).referee.falls == 0
    assert Puppet(CHAIR).crawl(0.2, head_force=5.1).referee.falls == 1
    assert Puppet(CHAIR).go(head_force=6).referee.falls == 1
    assert Puppet(CHAIR).go(posture="fours", skill="walk").referee.falls == 1


def test_a_long_halt_ends_the_run_and_the_verdict_says_why():
    robot = Puppet(CHAIR)
    for _ in range(2):
        assert not robot.go(seconds=HALT_LIMIT - 1, halted="no depth").go().referee.ending
    robot.go(seconds=HALT_LIMIT + 0.1, halted="no\x1b depth")
    text = verdict(make_report(robot.referee, SkillLog(), 1.0))
    assert "chair: not cleared\nNOT FINISHED: the planner halted: no  depth; no falls" in text


def test_only_time_under_autonomy_runs_out():
    robot = Puppet(CHAIR, time_limit=2).go(seconds=10, autonomous=False, halted="autonomy is off")
    assert not robot.go(seconds=1.9).referee.ending
    assert "time limit of 2 s" in robot.go(seconds=0.2).referee.ending
    assert time_allowed([CHAIR, Obstacle("wall", 3, 0, 0, 0.1)]) > time_allowed([CHAIR]) + 60


def test_the_skill_log_follows_goals():
    log = SkillLog()
    ticks = [
        ("", 0, "succeeded"),
        ("walk", 1, "succeeded"),
        ("walk", 2, "failed"),  # a refused goal
        ("get_down", 3, "running"),
        ("get_down", 3, "failed"),
        ("get_down", 4, "running"),  # a retry
        ("get_up", 5, "running"),
        ("get_up", 5, "succeeded"),
        ("get_up", 6, "running"),  # the next skill's goal, which has not begun
    ]
    for time, tick in enumerate(ticks):
        log.update(time, *tick, reason="")
    assert [(run.name, run.start, run.end, run.result) for run in log.runs] == [
        ("walk", 1, 3, "succeeded"),
        ("get_down", 3, 5, "failed"),
        ("get_down", 5, 6, "interrupted"),
        ("get_up", 6, 8, "succeeded"),
    ]
