import pytest

from lbf_common.errors import InputError
from lbf_sim.faults import MOTORS, Faults


def test_each_fault_lasts_for_its_ticks():
    faults = Faults.parse("policy_late@5+0.2, servo_silent:left_knee@.5+0.001,servo_silent@9+1")
    assert [t for t in range(600) if faults.at(t, "policy_late")] == list(range(250, 260))
    assert [faults.servos(t, "servo_silent", 0) for t in (24, 25, 26)] == [set(), {7}, set()]
    chosen = [faults.servos(450, "servo_silent", seed).pop() for seed in range(300)]
    assert set(chosen) == set(range(len(MOTORS)))
    assert faults.servos(499, "servo_silent", 5) == {chosen[5]}


def test_the_clock_steps_back_once_and_stays_positive():
    faults = Faults.parse("clock_back@1+3600")
    assert [faults.clock(t + 1) - faults.clock(t) for t in (48, 49, 50)] == [1, 1 - 180_000, 1]
    assert faults.clock(50) > 0 and Faults().clock(7) == 7


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("policy_late", "KIND@START"),
        ("policy_late@-1+2", "KIND@START"),
        ("policy_late@1+nan", "KIND@START"),
        ("polcy_late@1+2", "did you mean 'policy_late'"),
        ("servo_silent:left_kne@1+2", "did you mean 'left_knee'"),
        ("imu_frozen:left_knee@1+2", "take a servo's name"),
    ],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Faults.parse(text)
