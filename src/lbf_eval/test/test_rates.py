import numpy as np
import pytest
from scipy.stats import binomtest

from lbf_eval.classifier import recall_intervals
from lbf_eval.rates import Difference, Rate


@pytest.mark.parametrize("trials", [1, 7, 200])
def test_intervals_and_p_values_are_scipys(trials):
    for count in {0, 1, trials // 3, trials // 2, trials}:
        test = binomtest(count, trials)
        assert Rate(count, trials).interval == pytest.approx(
            test.proportion_ci(method="wilson"), abs=1e-4
        )
        assert Difference(count, trials - count, 500).p_value == pytest.approx(test.pvalue)


def test_no_evidence_decides_nothing():
    assert Rate.of([]).interval == (0, 1)
    same = Difference.of([True, False] * 10, [True, False] * 10)
    assert (same.gain, same.p_value) == (0, 1) and same.interval[0] < 0 < same.interval[1]


@pytest.mark.parametrize(("lost", "won", "trials"), [(0.02, 0.1, 200), (0.3, 0.1, 30)])
def test_the_interval_of_a_gain_holds_the_true_one_19_times_in_20(lost, won, trials):
    draws = np.random.default_rng(0).multinomial(trials, [lost, won, 1 - lost - won], 4000)
    low, high = np.transpose([Difference(a, b, trials).interval for a, b, _ in draws.tolist()])
    assert 0.935 < np.mean((low <= won - lost) & (won - lost <= high)) < 0.975


def test_only_the_trials_that_differ_count_and_a_gain_is_the_seconds():
    difference = Difference.of([True, True, False, False, False], [True, False, True, True, False])
    assert difference == Difference(1, 2, 5) and difference.gain == 0.2


def test_mistakes_that_come_a_run_at_a_time_widen_a_recalls_interval():
    def runs(*wrong):
        return np.array([[[100 - n, n, 0], [0, 100, 0], [0, 0, 0]] for n in wrong])

    (even, perfect, absent), _ = recall_intervals(runs(*[10] * 10))
    (bunched, *_), mean = recall_intervals(runs(100, *[0] * 9))
    assert even == Rate(900, 1000).interval and absent is None
    assert 0.99 < perfect[0] < perfect[1] == 1
    assert bunched[0] <= 0.7 and mean[0] <= 0.85 < 0.95 < mean[1]
