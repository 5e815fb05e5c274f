"""How the head moved between the two eyes' captures, found from the pair itself.

Cameras that are not synchronised expose up to half a frame apart, which need not show in their
stamps. In 16 ms a walking robot's head turns by 1 to 2 px, against a disparity of 8 px at 0.5 m.
After rectification a point lies on the same row of both images, so any offset between its rows
comes from that motion. With lenses this wide even a turn to the side shows, in the corners.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.features import View, flatten, follow

MIN_POINTS = 6
ROW_ERROR, MAX_ERROR = 0.08, 0.6  # px: of a point at best; and beyond which nothing is corrected
SPREAD = 2.5  # times the median residual is taken as the error, since neighbours err alike
# What to expect of eyes 16 ms apart: turns in rad, then shifts down and forward in baselines.
SWAY = np.array([0.015, 0.015, 0.01, 0.06, 0.06])
SHARES = (0.02, 0.15, 1.0)  # of that; the one that best explains the pair is used
ROUNDS = (3, 2, 1.5, 1.5)  # times the error, beyond which a point counts for little
GRID = 8  # px between the places where the correction is computed


class Misalignment(NamedTuple):
    """Of the right camera. Image coordinates are divided by the focal length, from the centre."""

    focal: float  # px
    motion: Array  # as SWAY
    plane: Array  # the scene's disparity, roughly: its coefficients of x, y and 1

    def across(self, x: Array, y: Array) -> Array:
        """From where the right image should show a point to where it does, along the row."""
        pitch, yaw, roll = self.motion[:3]
        return np.asarray(yaw * (1 + x * x) - (pitch * x + roll) * y)

    def corrected(self, right: Array) -> Array:
        """The image as it would have been at the moment of the left one."""
        (height, width), focal = right.shape[:2], self.focal
        x, y = np.meshgrid(*(np.arange(-GRID / 2, side + GRID, GRID) for side in (width, height)))
        u, v = (x - width / 2) / focal, (y - height / 2) / focal
        disparity = np.maximum(self.plane[0] * u + self.plane[1] * v + self.plane[2], 0)
        down = (_row_terms(u, v, disparity).T @ self.motion).T
        coarse = (np.dstack([x + focal * self.across(u, v), y + focal * down]) - 0.5).astype("f")
        fine = cv2.resize(coarse, None, fx=GRID, fy=GRID)[GRID : GRID + height, GRID : GRID + width]
        return cv2.remap(right, fine, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def true_disparity(self, disparity: Array) -> Array:
        """An eye that is further forward sees near things further from the centre."""
        x = (np.arange(disparity.shape[1]) - disparity.shape[1] / 2) / self.focal
        return np.asarray(disparity / (1 - x * self.motion[4]), np.float32)


def _row_terms(x: Array, y: Array, disparity: Array) -> Array:
    """How far down each part of the motion moves a point."""
    return np.array([-1 - y * y, x * y, x, -disparity, y * disparity])


def misalignment(left: View, right: Array, matrix: Array) -> Misalignment:
    """By robust least squares on the corners' rows. `matrix` is the rectified camera's."""
    focal, centre = float(matrix[0, 0]), matrix[:2, 2]
    found = aligned = Misalignment(focal, np.zeros(len(SWAY)), np.zeros(3))
    seen = follow(left.image, flatten(right), left.corners)
    good = np.isfinite(seen[:, 0])
    if good.sum() < MIN_POINTS:
        return aligned
    x, y = (seen[good] - centre).T / focal
    across, down = (left.corners - seen)[good].T / focal
    residual = down - np.median(down)
    for reach in ROUNDS:
        error = max(ROW_ERROR / focal, SPREAD * np.sort(np.abs(residual))[len(x) // 2])
        weights = 1 / (1 + (residual / (reach * error)) ** 2) ** 2
        disparity = across + found.across(x, y)
        terms = _row_terms(x, y, disparity) * SWAY[:, None]
        weighted = terms * weights / error**2
        motion = _likeliest(weighted @ terms.T, weighted @ -down)
        residual, found = motion @ terms + down, found._replace(motion=motion * SWAY)
    if error > MAX_ERROR / focal:
        return aligned
    places = np.c_[x, y, np.ones_like(x)] * weights[:, None]
    return found._replace(plane=np.linalg.lstsq(places, disparity * weights, rcond=None)[0])


def _likeliest(normal: Array, pull: Array) -> Array:
    """So that cameras in step are left nearly alone, though a few points say little."""
    shares = np.square(SHARES)[:, None, None]
    systems = np.eye(len(pull)) + shares * normal
    answers = (shares * np.linalg.inv(systems)) @ pull
    return np.asarray(answers[np.argmax(answers @ pull - np.linalg.slogdet(systems)[1])])
