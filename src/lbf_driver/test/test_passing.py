"""Faults that are ridden through."""

import numpy as np
import pytest

from lbf_common.modes import Mode
from lbf_description.robot import JOINTS
from lbf_skills.control import MAX_JOINT_STEP

KNEE = 7  # the left one's ID, and its joint


def foretell(bench, step=0.01, ticks=20):
    rows = bench.robot.home + step * np.arange(1, ticks + 1)[:, None]
    bench.driver.forecast(bench.ticks, rows.ravel())
    return rows


def suffer(bench, kind, ticks):
    bench.emulated.imu_frozen = kind == "IMU gaps"
    bench.servos[KNEE].silent = kind == "servo gaps"
    readings = bench.run(ticks, bench.robot.home, answer=kind != "late commands")
    bench.emulated.imu_frozen = bench.servos[KNEE].silent = False
    return readings


@pytest.mark.parametrize("ticks", [5, 15])
@pytest.mark.parametrize("kind", ["late commands", "IMU gaps", "servo gaps"])
def test_up_to_300_ms_is_counted_and_the_robot_carries_on(bench, kind, ticks):
    suffer(bench.start().enable(), kind, ticks)
    bench.run(40, wanted := bench.robot.home + 0.1)
    assert (bench.driver.mode, bench.driver.fault) == (Mode.ON, "")
    assert bench.joints == pytest.approx(wanted, abs=2e-3)
    assert +bench.driver.passing.counts == {kind: 1}


def test_the_forecast_is_followed_in_time_until_commands_come_again(bench):
    rows = foretell(bench.start().enable())
    bench.run(1, answer=False)
    for row in rows[1:8]:
        bench.run(1, answer=False)
        assert bench.joints == pytest.approx(row, abs=2e-3)
    bench.driver.command(bench.ticks - 5, JOINTS, bench.robot.home)  # overtaken by the forecast
    bench.physics()
    assert bench.joints == pytest.approx(rows[7], abs=2e-3)
    bench.run(1, bench.robot.home)
    assert bench.joints == pytest.approx(bench.robot.home, abs=2e-3)


def test_a_forecast_is_bounded_as_commands_are(bench):
    foretell(bench.start().enable(), step=5.0)
    for _ in range(12):
        before = bench.joints
        bench.run(1, answer=False)
        assert np.abs(bench.joints - before).max() < MAX_JOINT_STEP + 4e-3
        assert (bench.joints < bench.robot.upper + 2e-3).all()


@pytest.mark.parametrize("positions", [[0.0] * 31, [np.nan] * 30])
def test_a_broken_forecast_is_a_fault(bench, positions):
    bench.start().enable().driver.forecast(bench.ticks, positions)
    assert "refused a forecast" in bench.driver.fault


def test_a_silent_servos_joint_is_marked_and_nothing_is_made_up(bench):
    bench.start().enable().servos[2].silent = True  # one of the two that move the waist together
    assert [JOINTS[j] for j in np.flatnonzero(~bench.run(1)[0].fresh)] == [
        "waist_yaw",
        "waist_roll",
    ]


def test_faults_that_keep_coming_stop_it_in_good_order(bench):
    bench.start().enable()
    for _ in range(10):
        suffer(bench, "late commands", 1)
        bench.run(2)
    assert bench.driver.mode is Mode.ON
    for _ in range(7):
        suffer(bench, "late commands", 14)
        bench.run(2)
    assert bench.driver.mode is Mode.STOPPING
    assert "late commands keep coming" in bench.driver.fault
