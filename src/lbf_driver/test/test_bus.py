"""Late replies, on the SDK that we pin and on the one that ROS ships."""

import os
import time
from contextlib import closing

import dynamixel_sdk as sdk
import pytest

from lbf_driver import registers
from lbf_driver.bus import Bus
from lbf_sim.emulated.bus import STATUS, EmulatedBuses, packet
from lbf_sim.emulated.servo import Servo

PATIENCE = 5.0  # s; never waited out unless the test fails


@pytest.fixture(autouse=True, params=["installed", "4.0.3"])
def sdk_version(request, monkeypatch):
    """In what we use of it, 4.0.3 differs from 4.1 by this one method."""
    if request.param == "4.0.3":
        monkeypatch.setattr(sdk.PortHandler, "clearPort", lambda port: port.ser.flush())


@pytest.fixture
def line():
    """A bus, and a function that sends bytes from the servos' end."""
    ours, theirs = os.openpty()
    with closing(Bus(os.ttyname(theirs))) as bus:
        yield bus, lambda data: os.write(ours, data)
    os.close(ours)
    os.close(theirs)


def test_a_late_reply_does_not_leave_every_reading_a_tick_old(tmp_path):
    servo, port = Servo("XC330", 0), tmp_path / "port0"
    with closing(EmulatedBuses(tmp_path, [{0: servo}])) as wire, closing(Bus(port)) as bus:
        bus.ask(registers.STATE, [0])
        while not bus._port.ser.in_waiting:  # the answer comes when nobody waits for it any more
            time.sleep(0.001)
        for position in (100, 200):
            with wire.lock:
                servo["position"] = position
            bus.ask(registers.STATE, [0])
            [(_, reply)] = bus.replies(registers.STATE.layout, 1, time.monotonic() + PATIENCE)
            assert reply.values[2] == position


def test_late_replies_to_another_question_do_not_crowd_out_the_answer(line):
    bus, send = line
    bus.ask(registers.TORQUE, [3])
    send(b"".join(packet(i, bytes([STATUS, 0, *bytes(10)])) for i in range(6)))
    send(packet(3, bytes([STATUS, 0, 1])))
    assert bus.replies(registers.TORQUE.layout, 1, time.monotonic() + PATIENCE) == [(3, (0, (1,)))]


def test_half_a_reply_is_given_up_on_though_the_system_clock_stands_still(line, monkeypatch):
    bus, send = line
    began, frozen = time.monotonic(), time.time()
    monkeypatch.setattr(time, "time", lambda: frozen + (time.monotonic() > began + PATIENCE))
    send(packet(3, bytes([STATUS, 0, 1]))[:-3])
    assert bus.replies(registers.TORQUE.layout, 1, time.monotonic() + 0.05) == []
    assert time.monotonic() < began + PATIENCE
