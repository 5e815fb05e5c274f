from types import SimpleNamespace

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_description.robot import JOINTS
from lbf_sim.frames import Frames
from lbf_sim.settings import Settings
from lbf_sim.world import RefusedError, World


def make_world(**settings):
    return World(Settings(cameras="off", **settings))


def advance(world, ticks):
    for _ in range(ticks):
        world.judge("walk", autonomous=True, halted="")
        world.step()
    return world


def test_one_seed_gives_one_outcome():
    first, again, other = (advance(make_world(seed=seed), 10).qpos for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_command_acts_one_tick_late_and_joints_are_matched_by_name():
    moved, still = make_world(), make_world()
    targets = moved.robot.home.copy()
    targets[0] = 0.5
    moved.command(JOINTS[::-1], targets[::-1])
    assert np.array_equal(advance(moved, 1).qpos, advance(still, 1).qpos)
    assert not np.array_equal(advance(moved, 1).qpos, advance(still, 1).qpos)
    assert advance(moved, 25).qpos[7:] == pytest.approx(targets, abs=0.1)


@pytest.mark.parametrize(
    ("names", "positions", "cause"),
    [
        (JOINTS, [0.0] * 29, "30 names but 29 positions"),
        (JOINTS[1:], [0.0] * 29, "neck_yaw"),
        ((*JOINTS, JOINTS[0]), [0.0] * 31, "repeated"),
        (JOINTS, [0.0, np.nan] + [0.0] * 28, "neck_pitch is not finite"),
        (JOINTS, [np.inf] * 30, "not finite"),
    ],
)
def test_a_bad_command_changes_nothing(names, positions, cause):
    world = make_world()
    with pytest.raises(RefusedError, match=cause):
        world.command(names, positions)
    assert np.array_equal(advance(world, 3).qpos, advance(make_world(), 3).qpos)


def test_the_robot_stands_until_it_is_pushed():
    for seed in range(3):
        world = advance(make_world(seed=seed, push_time=1.0), 49)
        assert world.referee.falls == 0
        assert advance(world, 60).referee.falls == 1


def test_an_emergency_stop_cuts_torque_and_latches():
    world = make_world()
    world.estop()
    with pytest.raises(RefusedError, match="latched"):
        world.enable(True)
    assert advance(world, 150).qpos[2] < 0.2


@pytest.mark.parametrize(
    ("rate", "arrivals"),
    [(10, {1: 1, 11: 6, 16: 11, 21: 16}), (3.1, {1: 1, 33: 17, 49: 33, 66: 49})],
)
def test_frames_arrive_one_period_late_showing_the_moment_of_capture(rate, arrivals):
    cameras = SimpleNamespace(calibration=(), capture=lambda *poses: poses, close=lambda: None)
    frames = Frames(lambda: cameras, rate, blind=False)
    seen = {tick: frames.update(tick, tick) for tick in range(1, max(arrivals) + 1)}
    frames.close()
    expected = {tick: (taken, (taken, taken - 1 or None)) for tick, taken in arrivals.items()}
    assert {tick: frame for tick, frame in seen.items() if frame} == expected


def test_outputs_that_cannot_be_written_are_refused(tmp_path):
    course = tmp_path / "course.yaml"
    course.write_text("obstacles: [{type: wall}]")
    for cause, settings in {
        "not a plain file": Settings(json=str(tmp_path)),
        "cannot write there": Settings(json=str(course / "report.json")),
        "already uses that file": Settings(course=str(course), json=str(course)),
        "ends in .mp4": Settings(video=str(tmp_path / "run.txt")),
    }.items():
        with pytest.raises(InputError, match=cause):
            settings.check_outputs()
