"""What the video shows beside the scene."""

from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_operator.thinning import BLANK, depth_colours
from lbf_sim.referee import Referee

PANEL = (320, 240)  # px
EYE_OFFSET = np.array([-0.55, -1.35, 0.5])  # m from the robot: low enough to see under a seat


@dataclass(frozen=True)
class Snapshot:
    tick: int
    qpos: Array
    referee: Referee
    skill: str
    note: str  # the planner's reason for the last switch, or for halting
    scores: Mapping[str, float]  # as the planner has smoothed them
    camera: Array | None  # the latest left image to arrive
    depth: Array | None  # m

    @property
    def focus(self) -> Array:
        """Where to look: just ahead of the robot, at a fixed height so that the view is calm."""
        return np.array([self.qpos[0] + 0.3, self.qpos[1], 0.22])

    @property
    def progress(self) -> str:
        referee = self.referee
        cleared = sum(crossing.cleared for crossing in referee.crossings)
        way = f"cleared {cleared} of {len(referee.crossings)}"
        if referee.goal or not referee.crossings:
            way = f"{referee.to_go:.1f} m to go"
        return f"{referee.time:.1f} s   {way}   falls {referee.falls}"

    @property
    def caption(self) -> str:
        return self.referee.ending or self.note


def camera_panel(image: Array | None) -> Array:
    if image is None:
        return np.full((*PANEL[::-1], 3), BLANK, np.uint8)
    return cv2.cvtColor(cv2.resize(image, PANEL, interpolation=cv2.INTER_AREA), cv2.COLOR_GRAY2RGB)


def depth_panel(depth: Array | None) -> Array:
    return camera_panel(None) if depth is None else depth_colours(depth, PANEL)
