"""Checking depth's scale against the floor, whose distance the joints give."""

from lbf_classifier.cloud import MAX_LIFT, Viewpoint, floor_distances
from lbf_common.arrays import Array
from lbf_depth.calibration import Calibration

DECISIVE = 3  # more frames that agree with the joints than not, or the reverse


class ScaleCheck:
    """In one view, a wrong scale looks just like a platform or a drop that fills it.

    But the scale belongs to the calibration, and the robot starts on a floor. So the first views
    of the ground decide, and a calibration that they bear out is not doubted again. One that they
    refute is refused until the floor does appear where it should, as when the robot is set down.
    """

    def __init__(self) -> None:
        self._camera: Calibration | None = None
        self._tally, self._refusal = 0, ""

    def doubt(self, depth: Array, camera: Calibration, viewpoint: Viewpoint) -> str:
        """Why depth is not to be used, if it is not."""
        if self._camera is None or not camera.same_as(self._camera):
            self._camera, self._tally = camera, 0
        if self._tally < DECISIVE and (distances := floor_distances(depth, camera, viewpoint)):
            seen, known = distances
            if abs(seen - known) < MAX_LIFT:  # as much as levelling can correct
                self._tally += 1
            else:
                self._tally = max(self._tally - 1, -DECISIVE)
                self._refusal = (
                    f"depth puts the floor {seen:.2f} m below the cameras, and the joints "
                    f"{known:.2f} m; if the robot stands on open floor, calibrate the cameras again"
                )
        return self._refusal if self._tally == -DECISIVE else ""
