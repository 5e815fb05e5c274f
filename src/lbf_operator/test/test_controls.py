import numpy as np
import pytest
import yaml

from lbf_bringup.graph import robot_parameters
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


def test_jitter_holds_the_dead_man_and_moves_nothing_but_a_pad_that_is_gone_lets_go():
    """As joy 3.3.0 does under jitter, with our parameters: a message only if a value changes."""
    joy = yaml.safe_load(robot_parameters().read_text())["/**/game_controller_node"]
    zone, pause = (joy["ros__parameters"][name] for name in ("deadzone", "coalesce_interval_ms"))
    controls, rng, last = Controls(), np.random.default_rng(0), None
    for time in np.arange(0, 2, pause / 1000):
        stick = rng.uniform(-0.02, 0.02, 3)
        axes = (stick * (np.abs(stick) > zone)).tolist()
        if axes != last:
            wishes, last = controls.hear(axes, buttons(DEAD_MAN), time), axes
            assert wishes.held and not wishes.sticks.any()
        assert not controls.lost(time)
    assert controls.lost(time + 0.31)
