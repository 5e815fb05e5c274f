"""Checking depth's scale against the floor, whose distance the joints give."""

import numpy as np

from lbf_depth.calibration import Calibration
from lbf_mapper.cloud import Cloud, Plane, Viewpoint

DECISIVE = 3  # more frames that agree with the joints than not, or the reverse
AGREES = 0.035  # m, which is 7% for a standing robot
LOWEST_EYE = 0.42  # m; lower, it is not standing, and may be climbing on or off what it sees
STEEP = 1.4  # tangent of the least angle below the horizon of the rays that are used
FEWEST = 200  # of those
ONE_PLANE, ON_PLANE = 0.8, 0.05  # share of them that must end within this share of one depth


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
        if self._tally < DECISIVE and known > LOWEST_EYE and (seen := _at_its_feet(cloud, plane)):
            if abs(known - seen) < AGREES:
                self._tally += 1
            else:
                self._tally = max(self._tally - 1, -DECISIVE)
                self._refusal = (
                    f"depth puts the floor {seen:.2f} m below the cameras, and the joints "
                    f"{known:.2f} m; if the robot stands on open floor, calibrate the cameras again"
                )
        return self._refusal if self._tally == -DECISIVE else ""


def _at_its_feet(cloud: Cloud, plane: Plane | None) -> float | None:
    """How far below the camera the nearest ground is, if that is flat."""
    steep = cloud.sights[:, -cloud.sights[2] > STEEP * np.hypot(*cloud.sights[:2])]
    if not plane or steep.shape[1] < FEWEST:
        return None
    below = plane.gradient @ steep[:2] - steep[2]
    middle = float(np.median(below))
    return middle if (np.abs(below / middle - 1) < ON_PLANE).mean() > ONE_PLANE else None
