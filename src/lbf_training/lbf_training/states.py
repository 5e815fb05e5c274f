"""Moments from which episodes can begin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array


class States(NamedTuple):
    qpos: Array
    qvel: Array
    targets: Array  # the last ones sent

    @classmethod
    def join(cls, parts: Sequence["States"]) -> "States":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def pick(self, rows: Array) -> "States":
        return States(*(column[rows] for column in self))

    def put(self, rows: Array, others: "States") -> None:
        for column, values in zip(self, others, strict=True):
            column[rows] = values
