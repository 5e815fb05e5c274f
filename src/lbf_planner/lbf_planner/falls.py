"""Noticing a fall, and choosing how to get up."""

import numpy as np

from lbf_common.arrays import Array
from lbf_planner.filters import without_specks
from lbf_planner.inputs import Frame, Pose2D, RobotState, Settings
from lbf_planner.selection import depth_confirms_fall
from lbf_planner.survey import Survey
from lbf_skills.recovery import REACH

LYING_REACH = 0.25  # m round the torso
SAFE_STEP = 0.075  # m; it can roll off a lower one unhurt


class FallDetector:
    """The IMU finds a fall, in any direction. Depth only confirms it sooner."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._upright_at = 0.0

    def fallen(self, state: RobotState, frame: Frame | None) -> bool:
        if not (state.skill or state.pose or state.still):  # the policy is bracing
            return True
        if state.tilt_error <= self._settings.fall_tilt:
            self._upright_at = state.time
            return False
        confirmed = frame is not None and depth_confirms_fall(state.pitch, frame, self._settings)
        return confirmed or state.time - self._upright_at >= self._settings.fall_patience


def near_a_brink(survey: Survey, place: Pose2D) -> bool:
    """Whether getting up here could take the robot over an edge."""
    cells = survey.points(np.argwhere(survey.floor < survey.ground - SAFE_STEP))
    return bool((np.hypot(*(cells - place.xy).T) < LYING_REACH).any())


def confines(survey: Survey, place: Pose2D) -> Array:
    """What stands round a lying robot or hangs over it, as `Recoveries.choose` takes it."""
    solid = without_specks(survey.floor > survey.ground + SAFE_STEP)
    found = solid | survey.roofed
    offsets = survey.points(np.argwhere(found)) - place.xy
    cells = np.c_[offsets, np.where(solid, 0.0, survey.headroom)[found].clip(0)]
    return np.asarray(cells[np.hypot(*offsets.T) < REACH])
