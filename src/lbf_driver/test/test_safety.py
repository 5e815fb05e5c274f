"""What the servos do when commands, sensors or the driver itself fail."""

import numpy as np
import pytest

from lbf_common.errors import InputError
from lbf_common.modes import FOLLOWING, Mode
from lbf_description.robot import JOINTS
from lbf_driver.lowering import Posture
from lbf_skills.control import MAX_JOINT_STEP
from lbf_skills.poses import load_poses


def assert_sits_down_then_goes_soft(bench):
    late = bench.robot.home + 0.3  # commands no longer count
    bench.run_until(Mode.SOFTENING, targets=late)
    assert bench.joints[JOINTS.index("right_hip_pitch")] < -1.2 and bench.gains[0] == 1
    gains = []
    for _ in range(202):
        bench.run(1, late)
        gains.append(bench.gains[0] * bench.on[0])
    assert gains[-1] == 0 and not bench.on.any()
    assert np.diff(gains).max() <= 0 and np.diff(gains).min() > -0.031


def test_it_starts_limp_and_enable_holds_the_measured_pose(bench):
    bench.joints = load_poses().joints("crawling")
    bench.show()
    bench.start().run(20, bench.robot.home)
    assert not bench.on.any()
    bench.driver.enable()
    bench.run(3, answer=False)
    assert bench.on.all()
    assert bench.joints == pytest.approx(load_poses().joints("crawling"), abs=2e-3)


def test_no_torque_without_a_policy(bench):
    bench.start().run(5, answer=False)
    with pytest.raises(InputError, match="is the policy node running"):
        bench.driver.enable()


@pytest.mark.parametrize("seed", range(3))
def test_commands_are_bounded_in_range_and_step_however_many_come(bench, seed):
    rng, robot = np.random.default_rng(seed), bench.start().enable().robot
    for _ in range(60):
        before = bench.joints
        bench.run(1, wild := rng.uniform(-20, 20, 30) + 10 * (seed - 1))
        bench.driver.command(bench.ticks, JOINTS, wild)
        bench.physics()
        assert np.abs(bench.joints - before).max() < MAX_JOINT_STEP + 4e-3
        assert (np.abs(bench.joints - bench.joints.clip(robot.lower, robot.upper)) < 2e-3).all()


def test_commands_that_stop_for_longer_than_300_ms_are_a_lasting_fault(bench):
    bench.start().enable().run(17, answer=False)
    assert bench.driver.fault == "the joint commands have stopped"
    assert_sits_down_then_goes_soft(bench)


def test_commands_for_another_robot_move_nothing(bench):
    bench.start().enable().driver.command(123_456, JOINTS, bench.robot.home + 0.1)
    bench.physics()
    assert bench.joints == pytest.approx(bench.robot.home, abs=2e-3)


@pytest.mark.parametrize(("names", "value"), [(JOINTS, np.nan), (JOINTS[1:], 0.0)])
def test_a_broken_command_is_a_fault(bench, names, value):
    bench.start().enable().run(1, answer=False)
    bench.driver.command(bench.ticks, names, [value] * len(names))
    assert "refused a joint command" in bench.driver.fault
    assert_sits_down_then_goes_soft(bench)


def test_a_frozen_imu_stops_the_readings_and_the_robot(bench):
    bench.start().enable().emulated.imu_frozen = True
    assert bench.run(22)[5:] == [None] * 17
    assert "IMU at 0x4a" in bench.driver.fault
    assert_sits_down_then_goes_soft(bench)


def test_a_servo_that_shuts_down_is_named_with_the_cause(bench):
    bench.start().enable().servos[9]["error"] = 32
    bench.run(1)
    assert "left_ankle_pitch (ID 9) has shut down (overload)" in bench.driver.fault
    with pytest.raises(InputError, match="overload"):
        bench.run_until(Mode.SOFTENING).driver.enable()


def test_the_servos_stop_by_themselves_if_the_driver_dies_and_the_next_lets_them_down(bench):
    bench.start().enable().port.close()
    for _ in range(22):
        bench.physics()
    assert {servo["watchdog"] for servo in bench.servos} == {-1} and bench.on.all()
    assert_sits_down_then_goes_soft(bench.start())
    assert bench.enable().driver.mode is Mode.ON


@pytest.mark.parametrize(
    ("field", "value", "ids", "reason"),
    [("celsius", 66, [7], "left_knee (ID 7) is at 66 °C"), ("decivolts", 98, range(30), "9.8 V")],
)
def test_heat_and_a_low_supply_let_the_skill_end_and_lower_the_robot(
    bench, field, value, ids, reason
):
    bench.start().enable()
    for i in ids:
        bench.servos[i][field] = value
    bench.run(70, bench.robot.home + 0.05)
    assert bench.driver.mode is Mode.STOPPING and reason in bench.driver.fault
    assert bench.joints == pytest.approx(bench.robot.home + 0.05, abs=2e-3)
    bench.driver.posture = Posture(at_rest=True)
    assert_sits_down_then_goes_soft(bench)
    with pytest.raises(InputError, match=reason.split()[-1]):
        bench.driver.enable()


@pytest.mark.parametrize("room_ahead", [True, False])
def test_it_goes_down_forwards_only_where_there_is_room(bench, room_ahead):
    bench.start().enable().driver.stop("asked to")
    bench.driver.posture = Posture(at_rest=True, room_ahead=room_ahead)
    shoulder = bench.run(110)[-1].joints[JOINTS.index("left_shoulder_pitch")]
    assert (shoulder < 0) == room_ahead  # the arms reach forwards


@pytest.mark.parametrize("silent", ["the whole bus", "the driver"])
def test_servos_that_their_watchdogs_have_locked_still_lower_the_robot(bench, silent):
    bench.start().enable()
    for servo in bench.servos:
        servo.silent = silent == "the whole bus"
    for _ in range(30):
        bench.physics() if silent == "the driver" else bench.run(1)
    assert {servo["watchdog"] for servo in bench.servos} == {-1}
    for servo in bench.servos:
        servo.silent = False
    bench.run(1)
    bench.driver.posture = Posture(at_rest=True)
    assert_sits_down_then_goes_soft(bench)


@pytest.mark.parametrize(("silent", "mode"), [(0, Mode.STOPPING), (19, Mode.LOWERING)])
def test_a_one_shot_skill_ends_without_the_neck_but_not_without_an_elbow(bench, silent, mode):
    bench.start().enable().driver.posture = Posture(one_shot=True)
    bench.servos[silent].silent = True
    bench.run(20)
    assert bench.driver.mode is mode


def test_heat_is_watched_while_a_skill_ends(bench):
    bench.start().enable().driver.stop("asked to")
    bench.servos[7]["celsius"] = 69
    bench.run(61)
    assert bench.driver.mode is Mode.LOWERING and "no time" in bench.driver.fault


@pytest.mark.parametrize("stepping", [True, False])
@pytest.mark.parametrize("fault", ["second publisher", "refused command", "69 °C"])
def test_a_policy_that_is_dropped_in_mid_stride_has_its_feet_planted(bench, fault, stepping):
    driver, home = bench.start().enable().driver, bench.robot.home
    driver.report(Posture(stepping=stepping))
    driver.forecast(bench.ticks, np.tile(home, 15))
    if fault == "second publisher":
        driver.fail("two nodes publish joint_commands")
    elif fault == "refused command":
        bench.run(1, np.full(30, np.nan))
    else:
        bench.servos[7]["celsius"] = 69
    while driver.mode in FOLLOWING:
        driver.forecast(bench.ticks, np.tile(home, 15))
        bench.run(1, home)
    driver.report(Posture(at_rest=True))  # as the policy says once it has let go
    bench.run_until(Mode.LOWERING).run(7)
    knee = bench.joints[JOINTS.index("left_knee")]
    assert knee > 0.6 if stepping else knee < 0.5


def test_heat_that_cannot_be_read_is_a_fault(bench):
    read = bench.start().enable().servos[7].read
    bench.servos[7].read = lambda address, size: read(address, size) * (size < 20)
    bench.run(125)
    assert bench.driver.fault == "the heat of left_knee (ID 7) cannot be read"


def test_with_a_stuck_knee_it_takes_another_way_down(bench):
    ways = []
    for silent in (0, 7):
        bench.joints = bench.robot.home.copy()
        bench.show()
        (bench.start() if not ways else bench).run(1)
        bench.enable().servos[silent].silent = True
        bench.run_until(Mode.STOPPING).driver.posture = Posture(at_rest=True)
        ways.append(bench.run(40)[-1].joints)
        bench.servos[silent].silent = False
        bench.run_until(Mode.LIMP)
    assert np.abs(ways[0] - ways[1])[10:16].max() > 0.5


def test_one_servos_dip_in_voltage_is_not_a_low_supply(bench):
    bench.start().enable().servos[7]["decivolts"] = 90
    bench.run(70)
    assert bench.driver.mode is Mode.ON


def test_the_emergency_stop_is_at_once_and_latches(bench):
    bench.start().enable().driver.estop()
    bench.physics()
    assert not bench.on.any()
    bench.run(10)
    with pytest.raises(InputError, match="latched"):
        bench.driver.enable()
