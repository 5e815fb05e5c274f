"""Finding, checking and reading the servos, with the faults that buses really have."""

import math
import select

import numpy as np
import pytest
import yaml

from lbf_common.errors import InputError
from lbf_common.modes import Mode
from lbf_driver import registers
from lbf_driver.devices import check_latency, open_servos
from lbf_driver.settings import Devices
from lbf_driver.zeros import read_motors_file, read_zeros, write_zeros
from lbf_sim.emulated.bus import packet

KNEE = 7  # the left one's ID


def test_the_emulators_packets_are_the_manuals():
    assert packet(1, b"\x01").hex(" ") == "ff ff fd 00 01 03 00 01 19 4e"


@pytest.mark.parametrize(("variant", "seed"), [("2xc", 1), ("2xc", 2), ("2xm", 3)])
def test_joints_make_the_round_trip_whatever_the_zeros(make_bench, variant, seed):
    bench, rng = (
        make_bench(variant=variant, seed=seed).start().enable(),
        np.random.default_rng(seed),
    )
    wanted, bench.speeds = rng.uniform(bench.robot.lower, bench.robot.upper), rng.uniform(-2, 2, 30)
    reading = bench.run(40, wanted)[-1]
    assert bench.joints == pytest.approx(wanted, abs=1e-3)
    assert reading.joints == pytest.approx(wanted, abs=1e-3)
    assert reading.speeds == pytest.approx(bench.speeds, abs=0.02)


def test_negative_values_keep_their_sign_through_byte_stuffing(bench):
    buses, servo = bench.start().driver.servos.buses, bench.servos[KNEE]
    servo["current"], servo["velocity"], servo["position"] = -1, -3, -5
    assert b"\xff\xff\xfd" in servo.read(126, 10)
    assert buses.read(registers.STATE, [KNEE])[KNEE].values == (-1, -3, -5)


def test_bad_checksums_cost_no_reading(bench):
    bench.start().enable()
    bench.servos[KNEE].corrupt_every = 50
    readings = bench.run(160)
    assert bench.driver.servos.buses.errors >= 3 and bench.driver.mode is Mode.ON
    assert np.array([r.joints for r in readings]) == pytest.approx(
        np.tile(bench.robot.home, (160, 1)), abs=2e-3
    )


def test_a_servo_that_stays_silent_is_named(bench):
    bench.start().enable()
    bench.servos[KNEE].silent = True
    assert not any(reading.fresh[KNEE] for reading in bench.run(16))
    assert bench.driver.mode is Mode.STOPPING
    assert bench.driver.fault == "no answer from left_knee (ID 7)"


def test_waiting_for_a_silent_servo_leaves_half_of_the_tick(bench, monkeypatch):
    bench.start().driver.servos.buses.timeout = Devices.reply_timeout
    bench.servos[KNEE].silent, bench.emulated.buses.prompt = True, False
    waits, real = [], select.select

    def counting(readers, writers, others, *timeout):
        ready = real(readers, writers, others, *timeout)
        waits.extend(filter(None, timeout * (not ready[0])))
        return ready

    monkeypatch.setattr(select, "select", counting)
    bench.run(1)
    assert 0 < sum(waits) <= 0.0101


def test_a_slow_latency_timer_is_named_before_torque(bench):
    bench.emulated.buses.delay = 0.016
    (timer := bench.devices.folder / "latency_timer").write_text("16\n")
    with pytest.raises(InputError, match=r"latency_timer is 16 ms; run: echo 1"):
        check_latency(bench.devices)
    timer.write_text("1\n")
    check_latency(bench.devices)


def test_a_position_that_wrapped_at_power_up_gives_no_far_goal(bench):
    bench.emulated.zeros[0] = 100
    write_zeros(bench.devices.folder, bench.emulated.zeros * registers.POSITION_UNIT)
    bench.joints[0] = math.radians(30) * 10 / 11  # the neck's gear reverses it
    bench.show()
    bench.servos[0].restart()
    assert bench.servos[0]["position"] == 3855
    bench.start().enable()
    assert bench.run(1)[0].joints[0] == pytest.approx(bench.joints[0], abs=2e-3)
    assert bench.servos[0]["goal"] == 3855


def test_a_servo_that_restarts_is_a_fault_and_can_be_enabled_again(bench):
    bench.start().enable()
    bench.servos[KNEE].restart()
    readings = bench.run(40)
    assert "left_knee" in bench.driver.fault
    assert all(np.abs(r.joints - bench.robot.home).max() < 2e-3 for r in readings if r)
    bench.run_until(Mode.LIMP).run(2)
    assert bench.enable().on.all()


def test_a_servo_in_velocity_mode_is_corrected_before_torque(bench):
    hip = bench.servos[4]  # of a dual servo, whose other axis locks it too
    hip["mode"], hip["torque"], hip.twin["torque"] = 1, 1, 1
    bench.start().run(1)
    assert [servo["mode"] for servo in bench.servos] == [4] * 30
    assert not bench.on.any()
    bench.enable()
    assert bench.gains == pytest.approx(np.ones(30))


def test_a_write_that_does_not_take_is_refused(bench):
    bench.servos[KNEE].write = lambda *_: 7
    with pytest.raises(InputError, match=r"left_knee \(ID 7\) refused a write to register 11"):
        bench.start()


def test_missing_and_wrong_servos_are_named(bench):
    bench.servos[KNEE].silent = bench.servos[29].silent = True
    with pytest.raises(InputError, match=r"left_knee \(ID 7\), right_wrist_roll \(ID 29\)"):
        open_servos(bench.devices)
    bench.servos[KNEE].silent = bench.servos[29].silent = False
    with pytest.raises(InputError, match="but a 2xm has a XM430-W350 there"):
        open_servos(Devices(robot="2xm", emulated=bench.devices.emulated))


def test_a_port_serves_one_program(bench):
    bench.start()
    with pytest.raises(InputError, match="in use; stop the driver first"):
        open_servos(bench.devices)


def test_wrong_zeros_are_refused(bench):
    zeros = read_zeros(bench.devices.folder)
    zeros[KNEE] -= 1.0
    write_zeros(bench.devices.folder, zeros)
    with pytest.raises(InputError, match=r"left_knee reads -35°.*calibrate zeros"):
        bench.start()


def test_toddlerbots_own_zeros_are_read_and_the_old_ones_kept(bench, tmp_path):
    motors = {name: {"zero_pos": i / 10, "kp": 900} for i, name in enumerate(bench.robot.motors)}
    (path := tmp_path / "motors.yml").write_text(yaml.safe_dump({"motors": motors}))
    before = (bench.devices.folder / "zeros.yaml").read_text()
    write_zeros(bench.devices.folder, read_motors_file(path))
    assert read_zeros(bench.devices.folder) == pytest.approx(np.arange(30) / 10)
    assert [old.read_text() for old in bench.devices.folder.glob("zeros.yaml.*")] == [before]

    del motors["left_knee"]
    path.write_text(yaml.safe_dump({"motors": motors}))
    with pytest.raises(InputError, match="has no zero for left_knee"):
        read_motors_file(path)
