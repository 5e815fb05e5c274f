"""What a gamepad's sticks and buttons mean, as `joy`'s game_controller_node numbers them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lbf_common.arrays import Array

DEAD_MAN = 9  # the left shoulder button
# These act as they go down, and only while the dead-man button is held.
BUTTONS = {0: "confirm", 2: "change_pose", 3: "autonomy", 6: "enable"}  # A, X, Y, start
ESTOP = 1  # B; at any time
STICKS = (1, 0, 2)  # the axes for forward, left and turning left
DEAD_ZONE = 0.15  # the only one: config/robot.yaml says why `joy` must have none
SILENCE = 0.3  # s without a message, which counts as letting go


@dataclass
class Wishes:
    held: bool = False
    sticks: Array = field(default_factory=lambda: np.zeros(3))  # -1 to 1
    pressed: list[str] = field(default_factory=list)


class Controls:
    def __init__(self) -> None:
        self._down: set[int] = {*BUTTONS}  # one that is down from the start was not pressed
        self._heard = -math.inf

    def hear(self, axes: Sequence[float], buttons: Sequence[int], time: float) -> Wishes:
        down = {number for number, value in enumerate(buttons) if value}
        new, self._down, self._heard = down - self._down, down, time
        wishes = Wishes(pressed=["estop"] if ESTOP in new else [])
        if DEAD_MAN in down and len(axes) > max(STICKS):
            sticks = np.nan_to_num([axes[axis] for axis in STICKS]).clip(-1, 1)
            wishes.held, wishes.sticks = True, sticks * (np.abs(sticks) > DEAD_ZONE)
            wishes.pressed += [name for number, name in BUTTONS.items() if number in new]
        return wishes

    def lost(self, time: float) -> bool:
        return time - self._heard > SILENCE
