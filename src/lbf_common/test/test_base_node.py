import math
import random
import signal
from types import SimpleNamespace

import pytest
import rclpy
from rclpy.parameter import Parameter

from lbf_common.errors import InputError
from lbf_common.node import LbfNode, StampPairer, run_node, to_nanoseconds, to_stamp


class Tuned(LbfNode):
    def __init__(self, **node_kwargs):
        super().__init__("tuned", **node_kwargs)
        self.declare("gain", 0.5, "a gain", (0, 1))
        self.declare("tries", 2, "a count", (0, 5), read_only=True)
        self.declare("mode", "soft", "a mode", choices=["soft", "stiff"])


@pytest.fixture
def make_node():
    context = rclpy.Context()
    rclpy.init(context=context)
    yield lambda *overrides: Tuned(context=context, parameter_overrides=list(overrides))
    context.shutdown()


def message(nanoseconds, source=0):
    return SimpleNamespace(header=SimpleNamespace(stamp=to_stamp(nanoseconds)), source=source)


def test_stamps_keep_every_nanosecond():
    rng = random.Random(0)
    for nanoseconds in [0, 10**9, *(rng.randrange(2**31 * 10**9) for _ in range(100))]:
        assert to_nanoseconds(to_stamp(nanoseconds)) == nanoseconds


def test_each_stamp_is_paired_once_whatever_the_order_of_arrival():
    rng = random.Random(0)
    for _ in range(20):
        pairs = []
        pairer = StampPairer(3, lambda *messages, pairs=pairs: pairs.append(messages))
        arrivals = [(stamp, source) for stamp in range(8) for source in range(3)]
        for stamp, source in rng.sample(arrivals, len(arrivals)):
            pairer.add(source, message(stamp, source))
        found = sorted((to_nanoseconds(m.header.stamp), m.source) for p in pairs for m in p)
        assert found == arrivals
        assert all([m.source for m in pair] == [0, 1, 2] for pair in pairs)
        assert all(m.header == pair[0].header for pair in pairs for m in pair)


def test_the_pairer_passes_on_a_retry_and_forgets_the_oldest():
    paired = []
    pairer = StampPairer(2, lambda first, _: paired.append(first.header.stamp.nanosec), keep=2)
    for source, stamp in [(0, 1), (1, 1), (0, 1), (1, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3)]:
        pairer.add(source, message(stamp))
    assert paired == [1, 1, 3]


@pytest.mark.parametrize(
    ("name", "value"), [("gain", 1.5), ("gain", math.nan), ("gain", "high"), ("mode", "stif")]
)
def test_a_bad_value_is_refused_at_start_up_and_later(make_node, name, value):
    with pytest.raises(InputError, match=f"tuned: parameter {name}"):
        make_node(Parameter(name, value=value))
    node = make_node()
    before = node.setting(name)
    assert not node.set_parameters([Parameter(name, value=value)])[0].successful
    assert node.setting(name) == before


def test_only_live_parameters_change(make_node):
    node = make_node()
    node.set_parameters([Parameter("gain", value=0.25), Parameter("tries", value=3)])
    assert (node.setting("gain"), node.setting("tries")) == (0.25, 2)


def test_a_node_with_a_bad_parameter_exits_2_with_one_line(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["tuned", "--ros-args", "-p", "mode:=stif"])
    handler, code = signal.getsignal(signal.SIGINT), run_node(Tuned)
    assert signal.signal(signal.SIGINT, handler) == signal.SIG_IGN  # it is on its way out
    assert code == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "did you mean 'stiff'" in line
