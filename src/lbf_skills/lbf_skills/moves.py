"""Short motions in joint space that are played open loop: the ways down, and bracing."""

from collections.abc import Iterable

import numpy as np
from pydantic import Field

from lbf_common.arrays import Array
from lbf_common.files import Section
from lbf_description.robot import RATE_HZ, TICK
from lbf_skills.poses import JointAngles, with_angles


class Move(Section):
    seconds: float = Field(ge=TICK)
    joints: JointAngles  # those left out stay where they are


def play(start: Array, moves: Iterable[Move]) -> Array:
    """Joint targets, a row a tick."""
    parts = [start[None]]
    for move in moves:
        parts.append(ease(parts[-1][-1], with_angles(parts[-1][-1], move.joints), move.seconds))
    return np.concatenate(parts)[1:]


def ease(start: Array, end: Array, seconds: float) -> Array:
    share = np.linspace(0, 1, round(seconds * RATE_HZ) + 1)[1:, None]
    return np.asarray(start + share**2 * (3 - 2 * share) * (end - start))
