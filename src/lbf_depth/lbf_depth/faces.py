"""Depth for plain faces, such as tiles, painted boxes and walls, from their outlines.

A face with no texture is taken to be flat. It is level with the ground, at some height, or it rises
from the line where it meets the ground. Of those planes, the one that makes its outline alike in
both images is used, and none if the outline does not tell.
"""

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.planes import ON_PLANE, find_ground, find_line, leverage, pixel_rays, upright_on

PLAIN = 1.1  # grey levels a pixel: the steepest slope on a plain face; noise gives 0.3
MIN_AREA = 80  # px that stereo left unknown
MAX_FACES = 8  # the largest, apart from tiles; each costs 0.3 ms
MAX_WALLS = 3  # in one face
SPECKLE = 5  # px; a shorter gap in a face is noise
RIM = 2  # px from a plain face's last pixel to its edge
BELOW = 6  # px under that pixel, where what the face stands on is measured
JOINT = 9  # px; a line between plain faces is thinner
MIN_JOINT, ON_GROUND = 12, 0.75  # px of joint measured round a tile; their share on the ground
MEASURED = 0.15  # share of its joints; the long rim of a plain step shows next to nothing
NEARER = np.r_[np.arange(-0.9, 4, 0.15), np.geomspace(4, 24, 24)]  # px more than the ground's
MIN_DISPARITY = 2.5  # px of the ground behind a face; far floor looks plain, whatever it is
OUTLINE = 250  # px of it that are compared, at most
OUTLIER = 20.0  # grey levels, beyond which a difference counts no more
NOISE = 2.0  # grey levels of difference where the images agree
DISTINCT = 1.2  # times the best plane's mismatch, which planes a pixel away must exceed
MAX_LEVERAGE = 8.0  # about 2 for a face with its outline all round it
LEAST_SLOPE = 0.2  # of an outline in the image, for it to tell its distance
AS_GOOD = 1.15  # times that, within which a plane that geometry expects is kept


def fill_faces(left: Array, right: Array, disparity: Array) -> None:
    """Fills `disparity` in place. The images are float32, and equally bright."""
    smooth = cv2.GaussianBlur(left, (3, 3), 0)
    slope = cv2.magnitude(*(cv2.Sobel(smooth, -1, *axis) for axis in ((1, 0), (0, 1)))) / 8
    plain = cv2.morphologyEx((slope < PLAIN).view(np.uint8), cv2.MORPH_OPEN, _square(3))
    if np.count_nonzero(plain & np.isnan(disparity)) < 4 * MIN_AREA:
        return
    _, labels, boxes, centres = cv2.connectedComponentsWithStats(
        plain, connectivity=4, ltype=cv2.CV_16U
    )
    areas = np.bincount(labels[np.isnan(disparity)], minlength=len(boxes))
    areas[0] = 0  # all that is not plain
    if areas.max() < MIN_AREA or (ground := find_ground(disparity)) is None:
        return
    scene = _Scene(left, right, disparity, ground)
    areas[scene.fill_tiles(plain, labels)] = 0
    faces = [index for index in np.argsort(-areas)[:MAX_FACES] if areas[index] >= MIN_AREA]
    for index in sorted(faces, key=lambda index: -centres[index, 1]):  # as things are stacked
        x, y, width, height, _ = boxes[index]
        window = np.s_[max(0, y - RIM) : y + height + RIM, max(0, x - RIM) : x + width + RIM]
        scene.fill((labels[window] == index).view(np.uint8), window)


class _Scene:
    def __init__(self, left: Array, right: Array, disparity: Array, ground: Array) -> None:
        self._left, self._right, self._disparity, self._ground = left, right, disparity, ground
        self._rays = pixel_rays(*left.shape[::-1])
        self._floor = cv2.transform(self._rays, ground[None])  # negative above the horizon
        self._on_floor = np.abs(disparity - self._floor) < ON_PLANE
        self._across = np.abs(cv2.Sobel(left, -1, 1, 0, scale=1 / 8))
        self._upright = np.zeros(left.shape, bool)  # filled in as a face square to the ground

    def fill_tiles(self, plain: Array, labels: Array) -> Array:
        """Faces whose joints with other plain faces lie on the ground. Returns which those are.

        The rest of a tile's outline belongs to whatever stands in front of it.
        """
        wider, count = cv2.dilate(labels, _square(2 * RIM + 3)), labels.max() + 1
        joints = cv2.morphologyEx(plain, cv2.MORPH_CLOSE, _square(JOINT)) > plain
        whole, measured, level = (
            np.bincount(wider[joints & kind], minlength=count)
            for kind in (joints, np.isfinite(self._disparity), self._on_floor)
        )
        tiles: Array = (level >= MIN_JOINT) & (level >= ON_GROUND * measured)
        tiles &= measured >= MEASURED * whole
        tiles[0] = tiles[labels[0]] = tiles[labels[self._floor < 0]] = False  # these may be walls
        if tiles.any():
            new = tiles.take(wider) & ((plain > 0) | (joints & np.isnan(self._disparity)))
            np.copyto(self._disparity, self._floor, where=new)
        return tiles

    def fill(self, face: Array, window: tuple[slice, slice]) -> None:
        """`face` is a mask over that window of the image."""
        rays, inside = self._rays[window], cv2.dilate(face, _square(2 * RIM + 1)) > 0
        columns = np.flatnonzero(face.any(axis=0))
        rows = window[0].start + len(face) - 1 - face[::-1, columns].argmax(axis=0)
        in_view = rows + BELOW < len(self._left)
        rows, columns = rows[in_view], columns[in_view] + window[1].start
        foot, under = (rows + RIM, columns), (rows + BELOW, columns)
        pixel = self._rays[0, 1, 0] - self._rays[0, 0, 0]
        feet = self._rays[foot][self._on_floor[under]]

        if self._floor[window][inside].min() <= 0:  # above the horizon, it cannot be lying down
            # Walls of one shade join up into one face, with whatever low thing stands before them.
            inside = cv2.dilate(_lowest_runs(face), _square(2 * RIM + 1)) > 0
            for _ in range(MAX_WALLS):
                if not (hinge := find_line(feet, 1.5 * pixel)):
                    break
                line, (first, last) = hinge[0], hinge[1][[0, -1], 0]
                over = inside & (rays[..., 0] >= first) & (rays[..., 0] <= last)
                self._paint(upright_on(self._ground, line), face, over, window)
                feet = feet[(feet[:, 0] < first) | (feet[:, 0] > last)]
                inside &= ~over
            return
        stacked = self._upright[under] & np.isfinite(self._disparity[foot])
        if stacked.sum() > face.shape[1] / 3:  # the top of a box, at the height of its front
            ratios = self._disparity[foot][stacked] / self._floor[foot][stacked]
            plane = self._match(face, inside, window, self._ground * np.median(ratios))
        else:
            hinge = find_line(feet, 1.5 * pixel)
            plane = self._match(face, inside, window, line=hinge[0] if hinge else None)
        if plane is not None:
            self._paint(plane, face, inside, window)

    def _paint(self, plane: Array, face: Array, inside: Array, window: tuple[slice, slice]) -> None:
        values, known = cv2.transform(self._rays[window], plane[None]), self._disparity[window]
        np.copyto(known, values, where=inside & (values > 0) & (np.isnan(known) | (face > 0)))
        if abs(plane @ self._ground) < 0.01 * (self._ground @ self._ground):
            self._upright[window] |= inside

    def _match(
        self,
        face: Array,
        inside: Array,
        window: tuple[slice, slice],
        top: Array | None = None,
        line: Array | None = None,
    ) -> Array | None:
        """`top` is a plane that holds unless the outline denies it; `line` is the face's foot."""
        samples = self._rays[window][::3, ::3][face[::3, ::3] > 0]
        samples, ground = samples[:: 1 + len(samples) // 30], self._ground
        if (disparity := (samples @ ground).mean()) < MIN_DISPARITY:
            return None
        planes = np.outer(1 + NEARER / disparity, ground)
        if line is not None and abs(lift := (samples @ line).mean()) > 1e-3:
            tilted = ground + np.outer(NEARER[NEARER < 8], line) / lift
            planes = np.r_[[upright_on(ground, line)], planes, tilted]
        elif top is not None:
            planes = np.r_[[top], planes]
        y, x = np.nonzero(inside > cv2.erode(face, _square(3)))
        y, x = y + window[0].start, x + window[1].start
        seen = np.flatnonzero(x > 2 * self._floor[y, x] + 2 * RIM)  # by the right camera too
        if len(seen) < MIN_JOINT:
            return None
        y, x = (values[seen[:: 1 + len(seen) // OUTLINE]] for values in (y, x))
        across = (x - planes @ self._rays[y, x].T).astype(np.float32)
        down = np.broadcast_to(y, across.shape).astype(np.float32)
        theirs = cv2.remap(self._right, across, down, cv2.INTER_LINEAR)
        mismatch = (theirs - self._left[y, x]) ** 2
        costs = np.minimum(mismatch, OUTLIER**2).mean(axis=1) + NOISE**2
        expected = len(planes) > len(NEARER)
        if expected:
            costs[0] /= AS_GOOD
        best = costs.argmin()
        rivals = np.abs((planes - planes[best]) @ samples.T).mean(axis=1) > 1
        distinct = costs[rivals].min() > DISTINCT * costs[best]
        if expected and best == 0:
            return planes[0] if distinct or top is not None else None
        # The foot of a wall must not pass for floor. One straight edge fits any plane through it,
        # and where two walls meet, their feet fit the ground alone.
        if window[0].start == 0 and (samples @ planes[best]).mean() < disparity + 1:
            return None
        telling = (mismatch[best] < (2 * NOISE) ** 2) & (self._across[y, x] > 2 * PLAIN)
        # Along a level outline, all that matches is the texture of whatever lies behind.
        telling &= _sloping(face)[y - window[0].start, x - window[1].start]
        held = leverage(self._rays[y[telling], x[telling]], samples) < MAX_LEVERAGE
        return planes[best] if distinct and held else None


def _lowest_runs(face: Array) -> Array:
    """In each column, the face from its foot up to where something else first shows."""
    upwards = cv2.morphologyEx(face, cv2.MORPH_CLOSE, np.ones((SPECKLE, 1), np.uint8))[::-1]
    broken = np.maximum.accumulate(np.maximum.accumulate(upwards) > upwards)
    return np.asarray(face & ~broken[::-1])


def _sloping(face: Array) -> Array:
    """Where its outline is far enough from level to differ between the eyes."""
    soft = cv2.blur(face.astype(np.float32), (JOINT + 4, JOINT))
    across, down = (np.abs(cv2.Sobel(soft, -1, *axis)) for axis in ((1, 0), (0, 1)))
    return np.asarray(across > LEAST_SLOPE * down)


def _square(side: int) -> Array:
    return np.ones((side, side), np.uint8)
