from random import Random

import pytest

from lbf_common.timeline import PERIOD, Timeline

SECOND = 50 * PERIOD


def test_while_the_clock_is_sound_time_is_the_stamp():
    timeline, stamp, rng = Timeline(), 1_800_000_000 * SECOND, Random(0)
    for _ in range(200):
        timeline.advance(stamp := stamp + rng.randrange(SECOND))
        assert timeline.now == timeline.time_of(stamp) == stamp


@pytest.mark.parametrize("step", [-0.5, -2, -3600, -1e9, 2, 1e9])
def test_a_step_takes_one_tick_and_frames_keep_their_age(step, monkeypatch):
    monkeypatch.setattr("time.monotonic_ns", lambda: 0)
    timeline, stamps = Timeline(), []
    for tick in range(300):
        stamps.append(10**9 * SECOND + tick * PERIOD + round(step * SECOND) * (tick >= 100))
        assert timeline.advance(stamps[-1]) == PERIOD
        for age in range(min(tick, 15)):
            assert timeline.time_of(stamps[-1 - age]) == timeline.now - age * PERIOD


def test_a_real_gap_is_not_taken_for_a_step(monkeypatch):
    timeline = Timeline()
    for seconds in (0, 5):
        monkeypatch.setattr("time.monotonic_ns", lambda: seconds * SECOND)  # noqa: B023
        elapsed = timeline.advance((100 + seconds) * SECOND)
    assert elapsed == 5 * SECOND
