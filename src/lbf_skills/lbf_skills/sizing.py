"""What a skill is told about its obstacle, and how its reference motion changes to fit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field, model_validator
from scipy.interpolate import PchipInterpolator

from lbf_common.arrays import Array
from lbf_common.files import Section
from lbf_description.robot import JOINTS
from lbf_skills.skill import Span

QPOS = 7 + len(JOINTS)


class Measurement(NamedTuple):
    """An obstacle as `entry` describes it, from where the skill starts. NaN is "as drawn"."""

    height: float = math.nan  # m of rise, or of drop
    length: float = math.nan  # m from the near edge to the far one
    distance: float = math.nan  # m from the torso to the entry's edge, square to that edge
    angle: float = math.nan  # rad that the robot must turn to the left to be square to it


class Sizing(Section):
    """The keyframes were posed on a grid of sizes. Any other size blends its neighbours there."""

    drawn: Measurement
    ranges: tuple[Span, Span, Span, Span]  # a measurement is held within these
    grid: tuple[list[float], list[float], list[float]]  # heights, lengths and distances
    ticks: list[int] = Field(min_length=2)  # of the keyframes
    changes: list[list[list[float]]]  # (sizes, keyframes, 37): each pose, less the drawn one

    @model_validator(mode="after")
    def _whole(self) -> "Sizing":
        if any((np.diff(values) <= 0).any() for values in (*self.grid, self.ticks)):
            raise ValueError("`grid` and `ticks` must rise")
        shape = (math.prod(map(len, self.grid)), len(self.ticks), QPOS)
        if np.shape(self.changes) != shape:
            raise ValueError(f"changes: expected {shape}, found {np.shape(self.changes)}")
        return self

    def bounded(self, obstacle: Sequence[float] | Array | None) -> Array:
        """(n, 4) measurements, with none unknown or beyond what the skill was made for."""
        given = np.atleast_2d(np.array(Measurement() if obstacle is None else obstacle, float))
        low, high = np.transpose(self.ranges)
        return np.asarray(np.where(np.isnan(given), self.drawn, given).clip(low, high))

    def weights(self, obstacles: Array) -> Array:
        """(n, sizes): the share of each size of the grid, for multilinear interpolation."""
        shares = [
            [np.interp(values, axis, row) for row in np.eye(len(axis))]
            for values, axis in zip(obstacles.T, self.grid, strict=False)
        ]
        return np.asarray(np.einsum("an,bn,cn->nabc", *shares).reshape(len(obstacles), -1))

    def each_tick(self, changes: Array | list[list[list[float]]], length: int) -> Array:
        """(length, sizes, width), from (sizes, keyframes, width)."""
        curve = PchipInterpolator(self.ticks, np.swapaxes(changes, 0, 1))
        return np.asarray(curve(np.arange(length).clip(max=self.ticks[-1])))


def blend(weights: Array, changes: Array) -> Array:
    """(n, width), from (n, sizes) and (n, sizes, width). Either may serve for all n."""
    return np.asarray((weights[:, None] @ changes)[:, 0])
