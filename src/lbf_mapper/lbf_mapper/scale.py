"""Checking depth's scale against the floor, whose distance the joints give."""

from lbf_depth.calibration import Calibration
from lbf_mapper.cloud import Cloud, Plane, Viewpoint

DECISIVE = 3  # more frames that agree with the joints than not, or the reverse
AGREES = 0.035  # m, which is 7% for a standing robot
LOWEST_EYE = 0.42  # m; lower, it is not standing, and may be climbing on or off what it sees
ONE_PLANE = 0.8  # share of the points that must lie on it


class ScaleCheck:
    """In one view, a wrong scale looks just like a platform or a drop that fills it.

    But the scale belongs to the calibration, and the robot starts on a floor. So the first views
    of the ground decide, and a calibration that they bear out is not doubted again. One that they
    refute is refused until the floor does appear where it should, as when the robot is set down.
    """

    def __init__(self) -> None:
        self._camera: Calibration | None = None
        self._tally, self._refusal = 0, ""

    def doubt(
        self, camera: Calibration, viewpoint: Viewpoint, cloud: Cloud, plane: Plane | None
    ) -> str:
        """Why depth is not to be used, if it is not. `plane` is the cloud's flat ground."""
        if self._camera is None or not camera.same_as(self._camera):
            self._camera, self._tally = camera, 0
        known = cloud.eye[2] - viewpoint.position[2] + viewpoint.height
        if self._tally < DECISIVE and known > LOWEST_EYE and plane and plane.share > ONE_PLANE:
            if abs(known + plane.height) < AGREES:
                self._tally += 1
            else:
                self._tally = max(self._tally - 1, -DECISIVE)
                self._refusal = (
                    f"depth puts the floor {-plane.height:.2f} m below the cameras, and the joints "
                    f"{known:.2f} m; if the robot stands on open floor, calibrate the cameras again"
                )
        return self._refusal if self._tally == -DECISIVE else ""
