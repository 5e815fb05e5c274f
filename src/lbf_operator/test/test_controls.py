import numpy as np
import pytest

from lbf_operator.controls import Controls

A, B, DEAD_MAN = 0, 1, 9
PUSHED = [0.05, 1.0, -0.5, 0.0]


def buttons(*down):
    return [int(number in down) for number in range(15)]


def test_nothing_but_the_emergency_stop_works_without_the_dead_man_button():
    controls = Controls()
    controls.hear(PUSHED, buttons(), 0.0)
    wishes = controls.hear(PUSHED, buttons(*set(range(15)) - {DEAD_MAN}), 0.0)
    assert (wishes.held, wishes.sticks.any(), wishes.pressed) == (False, False, ["estop"])


def test_a_button_acts_once_as_it_goes_down():
    controls = Controls()
    presses = [
        controls.hear(PUSHED, buttons(DEAD_MAN, *down), 0).pressed for down in ([A], [], [A], [A])
    ]
    assert presses == [[], [], ["confirm"], []]


@pytest.mark.parametrize(
    ("axes", "sticks"), [(PUSHED, [1, 0, -0.5]), ([np.nan, 7, 0], [1, 0, 0]), ([1.0], [0, 0, 0])]
)
def test_sticks_are_bounded(axes, sticks):
    assert Controls().hear(axes, buttons(DEAD_MAN), 0.0).sticks.tolist() == sticks
