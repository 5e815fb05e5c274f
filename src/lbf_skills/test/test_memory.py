import numpy as np
import pytest
from scipy.signal import lfilter

from lbf_skills.memory import Memory


@pytest.mark.parametrize("seed", range(3))
def test_means_and_earlier_values_follow_each_robot_and_survive_being_put_back(seed):
    signal, memory = np.random.default_rng(seed).normal(size=(30, 4, 3)), Memory(4)
    means, earlier = [], []
    for values in signal:
        means.append(memory.mean("a", values, 0.3))
        earlier.append(memory.earlier("b", values, 4))
        kept, memory.rows[:] = memory.rows.copy(), np.nan
        memory.rows[:] = kept
    assert np.array(means) == pytest.approx(lfilter([0.3], [1, -0.7], signal, axis=0))
    assert np.array_equal(earlier[4:], signal[:-4]) and not np.any(earlier[:4])
