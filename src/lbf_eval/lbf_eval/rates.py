"""Rates of success, and differences between them, each with a 95% interval."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import NormalDist

Interval = tuple[float, float]
TAILS = (0.025, 0.975)
Z = NormalDist().inv_cdf(TAILS[1])


@dataclass(frozen=True)
class Rate:
    count: int
    trials: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> "Rate":
        hits = list(map(bool, outcomes))
        return cls(sum(hits), len(hits))

    @property
    def interval(self) -> Interval:
        """Wilson's, which also holds near 0 and 1. Importing SciPy's would take a second."""
        count, trials = self.count, self.trials
        if not trials:
            return 0.0, 1.0
        middle, half = count + Z**2 / 2, Z * math.sqrt(count * (1 - count / trials) + Z**2 / 4)
        low, high = (round((middle + side * half) / (trials + Z**2), 4) for side in (-1, 1))
        return abs(low), high  # not -0.0


@dataclass(frozen=True)
class Difference:
    """Between two contenders on the same trials. Only those in which they differ are evidence."""

    only_first: int  # trials that the first passed, and the second did not
    only_second: int
    trials: int

    @classmethod
    def of(cls, first: Sequence[bool], second: Sequence[bool]) -> "Difference":
        pairs = list(zip(first, second, strict=True))
        return cls(pairs.count((True, False)), pairs.count((False, True)), len(pairs))

    @property
    def gain(self) -> float:
        """The second's rate less the first's."""
        return (self.only_second - self.only_first) / self.trials

    @property
    def interval(self) -> Interval:
        """Of the gain, by Bonett and Price's adjusted Wald method."""
        trials = self.trials + 2
        lost, won = (self.only_first + 1) / trials, (self.only_second + 1) / trials
        half = Z * math.sqrt((won + lost - (won - lost) ** 2) / trials)
        return round(max(-1.0, won - lost - half), 4), round(min(1.0, won - lost + half), 4)

    @property
    def p_value(self) -> float:
        """McNemar's exact test: the chance of so uneven a split, were the two equally good."""
        from scipy.special import bdtr

        fewer, more = sorted((self.only_first, self.only_second))
        return min(1.0, 2 * float(bdtr(fewer, fewer + more, 0.5)))
