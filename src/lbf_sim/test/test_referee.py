from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_sim.bumps import Touches
from lbf_sim.course_file import Goal
from lbf_sim.referee import HALT_LIMIT, STEADY, Referee, Truth, time_allowed
from lbf_sim.report import SkillLog, make_report, verdict
from lbf_sim.terrain import Dimensions, Obstacle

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

    def __init__(self, *obstacles, time_limit=None, goal=None):
        self.referee, self.frame = Referee(obstacles, time_limit, goal), obstacles[0]
        self.place, self.ticks = (-1.0, 0.0), 0

    def go(self, along=None, left=0.0, posture="upright", skill="walk", seconds=1, **others):
        goal = self.place if along is None else (along, left)
        height, *angles = POSTURES[posture]
        attitude = Rotation.from_euler("zy", angles, degrees=True).as_matrix()
        force = others.pop("head_force", 0.0)
        touches = others.pop("touches", None)
        for place in np.linspace(self.place, goal, round(50 * seconds)):
            self.ticks += 1
            truth = Truth(
                self.ticks / 50, np.r_[self.frame.to_world(place), height], attitude, force, touches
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


def test_beginning_seated_on_an_obstacle_is_no_fall():
    seated = Puppet(Obstacle("platform", 1.0, 0.0, 0.0, 0.12))
    seated.place = (0.3, 0.0)
    assert seated.go(posture="low", skill="").referee.falls == 0


def test_head_contact_and_toppling_onto_the_hands_are_falls():
    assert Puppet(CHAIR).crawl(0.2, head_force=4.9).referee.falls == 0
    assert Puppet(CHAIR).crawl(0.2, head_force=5.1).referee.falls == 1
    assert Puppet(CHAIR).go(head_force=6).referee.falls == 1
    assert Puppet(CHAIR).go(posture="fours", skill="walk").referee.falls == 1


def test_with_a_goal_nothing_has_to_be_crossed_but_the_robot_must_stand_there():
    robot = Puppet(WALL, goal=Goal(at=(3.0, 1.0), radius=0.25)).go(-0.2, 1).go(1.74, 1)
    assert not robot.crawl(2, 1).referee.ending
    assert robot.go(2, 1).referee.ending == "reached the goal"
    assert robot.referee.finished and robot.cleared == [False]


def test_a_goal_on_a_raised_floor_is_reached_by_standing_on_it():
    floor = Obstacle("box", 1.0, 0.0, 0.0, 0.29, dimensions=Dimensions(1, 1), in_line=False)
    robot = Puppet(floor, goal=Goal(at=(1.5, 0.0)))
    assert not robot.go(0.5, skill="crawl", posture="upright", seconds=0.1).go().referee.finished
    assert robot.go(posture="on top").referee.finished


def test_with_no_goal_and_no_line_the_finish_is_past_everything():
    robot = Puppet(replace(CHAIR, in_line=False)).go(0.89, 2)
    assert not robot.referee.finished
    assert robot.go(0.91, 2).referee.finished


def touching(*newtons, instants=None):
    """The wall's near face."""
    points = np.tile([1.0, 0.1, 0.05], (len(newtons), 1))
    return Touches(np.array(instants or [0] * len(newtons)), points, np.array(newtons))


def test_a_bump_is_over_5_newtons_at_one_instant_and_counts_once():
    def bumps(robot):
        return make_report(robot.referee, SkillLog(), 1.0)["bumps"]

    assert bumps(Puppet(WALL).go(touches=touching(3, 3, instants=[0, 1]))) == 0
    robot = Puppet(WALL).go(touches=touching(3, 3), seconds=3)
    assert bumps(robot) == 1
    assert bumps(robot.go(seconds=2).go(touches=touching(9))) == 2


def test_touching_what_the_robot_crosses_is_no_bump():
    robot = Puppet(WALL).go(touches=touching(20)).go(seconds=11)
    robot.crawl(-0.1, touches=touching(30)).crawl(0.1).crawl(0.2, touches=touching(30))
    assert [(e.time, e.cause) for e in robot.referee.events] == [
        (0.02, "20 N against obstacles[0] (wall)")
    ]


def test_the_report_says_when_where_and_why():
    robot = Puppet(CHAIR).go(-0.5, halted="no depth").go(posture="supine", skill="", head_force=3)
    report = make_report(robot.referee, SkillLog(), 1.0)
    assert [tuple(event.values()) for event in report["events"]] == [
        (0.02, "halt", [0, 0, 0.31], "no depth"),
        (1.02, "fall", [0.5, 0, 0.11], "it tipped onto its back; the last skill was walk"),
    ]
    assert np.diff(report["path"], axis=0)[:, 0] == pytest.approx([0.2] * 9)
    assert (report["path"][-1], report["head_newtons"]) == ([1.82, 0.5, 0, 0.11], 3)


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
