"""How the head moved between the two eyes' captures.

Cameras that are not synchronised expose up to half a frame apart, which need not show in their
stamps. In 16 ms a walking robot's head turns by 2 px, against a disparity of 8 px at 0.5 m.
After rectification a point lies on the same row of both images, so any offset between its rows
comes from that motion. But a turn to the side, which does the most harm, hardly moves the rows.
So the rows are used to learn how far apart in time the eyes are, and the gyro gives the turn.
"""

from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.features import View, flatten, follow

MIN_POINTS = 6
ROW_ERROR, MAX_ERROR = 0.08, 0.6  # px: of a point at best; and beyond which nothing is corrected
SPREAD = 2.5  # times the median residual is taken as the error, since neighbours err alike
# What to expect of eyes 16 ms apart: turns in rad; shifts down, forward and right in baselines.
SWAY = np.array([0.015, 0.015, 0.01, 0.06, 0.06, 0.06])
SHARES = (0.02, 0.15, 1.0)  # of that; with no gyro, the one that best explains the pair is used
TWIST_ERROR = np.array([0.13, 0.13, 0.11, 0.1, 0.15, 0.09])  # rad/s and m/s, in that order
SKEW_DOUBT, SKEW_DRIFT = 0.012, 0.0005  # s at first, and more at each frame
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
        return np.asarray(disparity / (1 + self.motion[5] - x * self.motion[4]), np.float32)


def _row_terms(x: Array, y: Array, disparity: Array) -> Array:
    """How far down each part of the motion moves a point."""
    return np.array([-1 - y * y, x * y, x, -disparity, y * disparity, 0 * x])


class Aligner:
    """`matrix` is the rectified camera's, and `baseline` is in metres."""

    def __init__(self, matrix: Array, baseline: float) -> None:
        self._focal, self._centre = float(matrix[0, 0]), matrix[:2, 2]
        self._units = np.repeat([-1.0, 1 / baseline], 3)  # from a twist to the motion in a second
        # Seconds by which the right eye is later. The second, on the twist's change, takes up any
        # offset between the cameras' clock and the gyro's.
        self.skew, self._doubt = np.zeros(2), SKEW_DOUBT**2 * np.eye(2)

    def __call__(self, left: View, right: Array, sway: Array | None = None) -> Misalignment:
        """By robust least squares on the corners' rows. `sway` is as `Sway.at` gives it."""
        focal, rates = self._focal, np.zeros((len(SWAY), 2))
        priors = np.square(SHARES)[:, None, None] * np.diag(SWAY**2)
        if sway is not None:
            rates = (sway[:, [0, 1, 2, 4, 5, 3]] * self._units).T
            self._doubt = self._doubt + SKEW_DRIFT**2 * np.eye(2)
            errors = np.diag(
                (self.skew[0] ** 2 + self._doubt[0, 0]) * (TWIST_ERROR * self._units) ** 2
            )
            priors = priors[:1] + errors + rates @ self._doubt @ rates.T
        found = expected = Misalignment(focal, rates @ self.skew, np.zeros(3))
        x, y = (left.corners - self._centre).T / focal
        shift = np.c_[expected.across(x, y), expected.motion @ _row_terms(x, y, 0 * x)]
        seen = follow(left.image, flatten(right), left.corners, left.corners + focal * shift)
        if (good := np.isfinite(seen[:, 0])).sum() < MIN_POINTS:
            return expected
        x, y = (seen[good] - self._centre).T / focal
        across, down = (left.corners - seen)[good].T / focal
        residual = down + shift[good, 1]
        residual -= np.median(residual)
        for reach in ROUNDS:
            error = max(ROW_ERROR / focal, SPREAD * np.sort(np.abs(residual))[len(x) // 2])
            weights = 1 / (1 + (residual / (reach * error)) ** 2) ** 2
            disparity = across + found.across(x, y)
            terms = _row_terms(x, y, disparity)
            weighted = terms * weights / error**2
            normal, pull = weighted @ terms.T, weighted @ -(down + expected.motion @ terms)
            prior, gain = _likeliest(priors, normal, pull)
            found = found._replace(motion=expected.motion + prior @ gain @ pull)
            residual = found.motion @ terms + down
        if error > MAX_ERROR / focal:
            return expected
        learning = self._doubt @ rates.T @ gain  # a Kalman filter's update
        self.skew = self.skew + learning @ pull
        self._doubt = self._doubt - learning @ normal @ rates @ self._doubt
        places = np.c_[x, y, np.ones_like(x)] * weights[:, None]
        return found._replace(plane=np.linalg.lstsq(places, disparity * weights, rcond=None)[0])


def _likeliest(priors: Array, normal: Array, pull: Array) -> tuple[Array, Array]:
    """The covariance that best explains the pair, and the matrix that weighs the pull against it.

    So cameras in step are left nearly alone, though a few points say little.
    """
    systems = np.eye(len(pull)) + normal @ priors
    gains = np.linalg.inv(systems)
    best = np.argmax(priors @ gains @ pull @ pull - np.linalg.slogdet(systems)[1])
    return priors[best], gains[best]
