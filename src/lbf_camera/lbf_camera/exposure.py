"""A short, fixed exposure, with the right eye trimmed to be as bright as the left."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from lbf_camera.settings import LONGEST_EXPOSURE
from lbf_common.arrays import Array
from lbf_description.robot import SIDES

# OpenCV's V4L2 back end passes values to the driver as they are, so these are V4L2's own.
MANUAL, AUTOMATIC = 1, 3  # V4L2_EXPOSURE_MANUAL, V4L2_EXPOSURE_APERTURE_PRIORITY
UNIT = 0.1  # ms, of V4L2_CID_EXPOSURE_ABSOLUTE

SETTLE = 0.2  # s for a change to show in the images
MATCHED = 1.04  # ratio of the eyes' brightness that is left alone
UNMATCHED = 1.15  # and that is worth a warning
MAX_TRIM = 1.6  # ratio of the exposures; ToddlerBot's own pair needs 1.23
BRIGHTNESS = (30, 225)  # mean grey levels of a usable image


def set_exposure(capture: Any, milliseconds: float) -> bool:
    """Say whether the camera took it. Zero is automatic: a camera keeps the last mode set."""
    if not milliseconds:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, AUTOMATIC)
        return True
    units = max(1, round(milliseconds / UNIT))
    capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, MANUAL)
    capture.set(cv2.CAP_PROP_EXPOSURE, units)
    # A driver may round or clamp a value, and still report success.
    taken = math.isclose(capture.get(cv2.CAP_PROP_EXPOSURE), units, rel_tol=0.2)
    return taken and capture.get(cv2.CAP_PROP_AUTO_EXPOSURE) == MANUAL


class Exposure:
    """What each eye should be set to, and how well that works. Lists are left, right."""

    def __init__(self, milliseconds: float) -> None:
        self.milliseconds = [milliseconds, milliseconds]
        self.taken = [True, True]  # by the cameras
        self._brightness: list[float] = []
        self._seen_at = -math.inf

    def __str__(self) -> str:
        left, right = self.milliseconds
        return f"{left:.1f} and {right:.1f} ms" if left else "automatic"

    @property
    def problem(self) -> str:
        for side, taken, wanted in zip(SIDES, self.taken, self.milliseconds, strict=True):
            if not taken:
                return (
                    f"the {side} camera does not take an exposure of {wanted:.1f} ms; "
                    "choose another exposure_ms, or 0 for automatic"
                )
        if not self._brightness:
            return ""
        dimmer, brighter = sorted(self._brightness)
        if brighter < BRIGHTNESS[0]:
            return "the images are dark; add light, or raise exposure_ms"
        if dimmer > BRIGHTNESS[1]:
            return "the images are washed out; lower exposure_ms"
        if brighter > UNMATCHED * dimmer:
            side = SIDES[self._brightness.index(dimmer)]
            return (
                f"the {side} image is {1 - dimmer / brighter:.0%} darker; uncover or clean its lens"
            )
        return ""

    def see(self, time: float, images: Sequence[Array]) -> None:
        if time < self._seen_at + SETTLE:
            return
        self._seen_at = time
        self._brightness = [max(1.0, float(image[::8, ::8].mean())) for image in images]
        (left, right), ratio = self.milliseconds, self._brightness[0] / self._brightness[1]
        if all(self.taken) and not 1 / MATCHED < ratio < MATCHED:
            # Brightness grows no faster than exposure, so this does not overshoot.
            longest = min(left * MAX_TRIM, LONGEST_EXPOSURE)
            self.milliseconds[1] = float(np.clip(right * ratio, left / MAX_TRIM, longest))
