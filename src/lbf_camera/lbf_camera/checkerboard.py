"""Calibrating the pair from views of a checkerboard."""

from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration, calibrate_either_order
from lbf_depth.rectify import Rectifier

FEWEST_VIEWS = 10
NEW_VIEW = 25.0  # px that the corners must have moved from every view so far
STEADY = 2.0  # px since the last pair; the eyes are not synchronised, so a moving board misleads
MAX_ERROR = 1.0  # px
FOCAL_GUESS = 0.54  # of the image's width
CRITERIA = (cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, 100, 1e-8)


class Result(NamedTuple):
    lenses: tuple[Calibration, Calibration]  # left, right
    swapped: bool  # the camera that was given first is the right one
    error: float  # px: root mean square reprojection error


class Views:
    """`corners` counts the inner ones, across and down. `square` is in metres."""

    def __init__(self, corners: tuple[int, int], square: float) -> None:
        self._pattern, self._size = corners, (0, 0)
        grid = np.mgrid[: corners[0], : corners[1], :1].T.reshape(1, -1, 3)
        self._board = grid * square
        self._last: Array | None = None
        self.found: list[Array] = []  # each (2 eyes, corners, 2)

    def offer(self, images: tuple[Array, Array]) -> None:
        """Keep this pair if both eyes see the board, at rest, in a new place."""
        self._size = (images[0].shape[1], images[0].shape[0])
        last, self._last = self._last, None
        found = [cv2.findChessboardCornersSB(image, self._pattern) for image in images]
        if not all(seen for seen, _ in found):
            return
        first, second = (corners.reshape(-1, 2).astype(float) for _, corners in found)
        if np.dot(first[-1] - first[0], second[-1] - second[0]) < 0:  # counted from the other end
            second = second[::-1]
        self._last = view = np.array([first, second])
        if last is not None and _apart(view, last) < STEADY:
            self.found += [view] * all(_apart(view, other) > NEW_VIEW for other in self.found)

    def solve(self) -> Result:
        if len(self.found) < FEWEST_VIEWS:
            raise InputError(
                f"both cameras saw the board in only {len(self.found)} places, of {FEWEST_VIEWS} "
                "needed; check --corners, and hold it still in each"
            )
        eyes = list(np.ascontiguousarray(np.swapaxes(self.found, 0, 1)[:, :, None]))
        boards, fisheye = [self._board] * len(self.found), cv2.fisheye
        flags = fisheye.CALIB_RECOMPUTE_EXTRINSIC | fisheye.CALIB_FIX_SKEW
        # A board seldom reaches the rim, where higher terms would then be free to fold the image.
        flags |= fisheye.CALIB_USE_INTRINSIC_GUESS | fisheye.CALIB_FIX_K3 | fisheye.CALIB_FIX_K4
        (width, height), focal = self._size, FOCAL_GUESS * self._size[0]
        guess = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        try:
            alone = [
                fisheye.calibrate(
                    boards,
                    list(eye),
                    self._size,
                    guess.copy(),
                    np.zeros(4),
                    flags=flags,
                    criteria=CRITERIA,
                )[1:3]
                for eye in eyes
            ]
            error, *solved = fisheye.stereoCalibrate(
                boards,
                *map(list, eyes),
                *alone[0],
                *alone[1],
                self._size,
                flags=flags,
                criteria=CRITERIA,
            )[:7]
        except cv2.error as problem:
            raise InputError(
                "these views fit no lens; tilt the board more, and try again"
            ) from problem
        if not error < MAX_ERROR:
            raise InputError(
                f"the fit is {error:.1f} px off; use a flat, stiff board and more light"
            )
        first, second = ((solved[i], solved[i + 1].ravel()) for i in (0, 2))
        pair, swapped = calibrate_either_order(
            self._size, first, second, solved[4], solved[5].ravel()
        )
        Rectifier(*pair, self._size)  # refuses what depth could not use
        return Result(pair, swapped, float(error))


def _apart(view: Array, other: Array) -> float:
    """The board may be counted from either end."""
    return float(min(np.linalg.norm(view - o, axis=2).mean() for o in (other, other[:, ::-1])))
