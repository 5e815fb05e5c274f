"""A depth image as points in odom, levelled by the flat ground in it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_depth.calibration import Calibration
from lbf_description.cameras import camera_in_torso
from lbf_skills.sensed import heading

COLUMNS = 128  # that the image is thinned to
FARTHEST = 4.0  # m; beyond this is all the same
NOISE = 0.04  # 1/m. Stereo's error is even in inverse depth
GRAZING = (
    4.5  # tangent of the angle from a surface's normal to the ray, beyond which it is no surface
)
# Where the robot's own limbs swing: m ahead of the torso, upright and on all fours; and aside.
LIMBS_AHEAD, LIMBS_ASIDE = (0.11, 0.31), 0.19
LEVELLING_RANGE = 1.1  # m of depth
MIN_SHARE = 0.2  # of the points below the cameras, that must lie on one plane
MIN_SPREAD = 0.04  # m, as a standard deviation, of those points in any direction
SAMPLES, TRIALS = 500, 60


class Viewpoint(NamedTuple):
    """The robot when the image was captured."""

    position: Array  # of the torso in odom
    attitude: Array  # (3, 3): torso to odom
    neck: Array  # rad: yaw and pitch
    height: float  # m from the ground up to the torso


class Plane(NamedTuple):
    """Flat ground, by its height relative to the camera and its rise along x and y."""

    height: float
    gradient: Array


@dataclass(frozen=True)
class Cloud:
    depth: Array  # the thinned image; NaN where it is unknown, or may show the robot itself
    matrix: Array  # its K
    eye: Array  # the camera's position
    rotation: Array  # from its optical frame
    sights: Array  # (3, n): from the eye to each point. Numpy is slower along rows of three
    z: Array  # (n,) their depths

    def corrected(self, rotation: Array, scale: float) -> "Cloud":
        """Turned and scaled about the eye."""
        sights = (scale * rotation).astype(np.float32) @ self.sights
        turned = rotation @ self.rotation
        return Cloud(scale * self.depth, self.matrix, self.eye, turned, sights, scale * self.z)

    def look(self, sights: Array) -> tuple[Array, Array, Array]:
        """For (3, n) offsets from the eye: which are in view, their depths, and those measured."""
        u, v, own = (self.matrix @ self.rotation.T).astype(np.float32) @ sights
        scale = 1 / np.maximum(own, 1e-3)
        u, v = u * scale + 0.5, v * scale + 0.5
        rows, columns = self.depth.shape
        in_view = (own > 0) & (u > 0) & (u < columns) & (v > 0) & (v < rows)
        measured = np.full(len(own), np.nan, np.float32)
        some = np.flatnonzero(in_view)
        measured[some] = self.depth.take(v[some].astype(int) * columns + u[some].astype(int))
        return in_view, own, measured

    def flat_ground(self, max_tilt: float) -> Plane | None:
        """The nearly level plane that most points lie on, at whatever height, if there is one."""
        below = np.flatnonzero((self.z < LEVELLING_RANGE) & (self.sights[2] < -0.1))
        if len(below) < SAMPLES:
            return None
        rng = np.random.default_rng(0)  # one image, one answer
        sample = rng.choice(below, SAMPLES, replace=False)
        (x, y, heights), terms = self.sights[:, sample], np.ones((SAMPLES, 3))
        terms[:, 0], terms[:, 1] = x, y
        tolerance = 0.002 + 0.7 * NOISE * self.z[sample] * -heights
        triples = rng.integers(SAMPLES, size=(TRIALS, 3))
        triples = triples[np.abs(np.linalg.det(terms[triples])) > 1e-3]
        planes = np.linalg.solve(terms[triples], heights[triples, None])[..., 0]
        planes = np.vstack([planes, [[0.0, 0.0, height] for height in heights[:10]]])
        planes = planes[np.hypot(*planes[:, :2].T) < max_tilt]
        misses = np.minimum(((planes @ terms.T - heights) / tolerance) ** 2, 1)
        plane = planes[misses.sum(axis=1).argmin()]
        for _ in range(3):
            on = np.abs(terms @ plane - heights) < tolerance
            if on.mean() < MIN_SHARE:
                return None
            weights = 1 / tolerance[on]
            plane = np.linalg.lstsq(terms[on] * weights[:, None], heights[on] * weights)[0]
        narrow = np.linalg.eigvalsh(np.cov(x[on], y[on]))[0] < MIN_SPREAD**2
        if narrow or np.hypot(*plane[:2]) > max_tilt:
            return None
        return Plane(float(plane[2]), plane[:2])


def to_cloud(depth: Array, camera: Calibration, viewpoint: Viewpoint) -> Cloud:
    step = max(depth.shape[1] // COLUMNS, 1)
    depth = np.minimum(depth[::step, ::step], FARTHEST)
    matrix = camera.projection[:, :3] / [[step], [step], [1]]
    mount, optical = camera_in_torso(*viewpoint.neck)
    reach, rotation = viewpoint.attitude @ mount, viewpoint.attitude @ optical @ camera.rotation.T
    pixels = np.flatnonzero((depth > 0) & ~_smeared(depth, matrix[0, 0]))
    z = depth.take(pixels)
    sights = rotation.astype(np.float32) @ _rays(depth.shape, matrix.tobytes()).take(pixels, axis=1)
    sights *= z

    facing, upright = heading(viewpoint.attitude), viewpoint.attitude[2, 2]
    x, y = sights[0] + reach[0], sights[1] + reach[1]
    ahead = x * np.cos(facing) + y * np.sin(facing) - np.interp(-upright, (-1, -0.5), LIMBS_AHEAD)
    aside = np.abs(y * np.cos(facing) - x * np.sin(facing)) - LIMBS_ASIDE
    others = (ahead > 0) | (aside > 0) | (sights[2] > 0) | (x * x + y * y > 0.1)
    usable = np.full(depth.shape, np.nan, np.float32)
    usable.put(pixels[others], z := z[others])
    eye = viewpoint.position + reach
    return Cloud(usable, matrix, eye, rotation, sights.compress(others, axis=1), z)


@lru_cache(2)
def _rays(shape: tuple[int, ...], matrix: bytes) -> Array:
    """(3, pixels): the optical direction of each, at unit depth."""
    rows, columns = np.indices(shape).reshape(2, -1)
    inverse = np.linalg.inv(np.frombuffer(matrix).reshape(3, 3))
    return np.asarray(inverse @ [columns, rows, np.ones(len(rows))], np.float32)


def _smeared(depth: Array, focal: float) -> Array:
    """Stereo blends a near thing into the background, leaving points that lie along the ray."""
    inverse = 1 / np.where(depth > 0, depth, np.inf)
    steep = inverse * (GRAZING / focal)
    smeared = np.zeros(depth.shape, bool)
    for mask, values, limit in ((smeared, inverse, steep), (smeared.T, inverse.T, steep.T)):
        steps = np.diff(values, axis=0)
        rising, falling = np.minimum(steps[1:], steps[:-1]), np.maximum(steps[1:], steps[:-1])
        mask[1:-1] |= np.maximum(rising, -falling) > limit[1:-1]
    # The pixel behind a step is often part way across it.
    return np.asarray(smeared | (cv2.dilate(inverse, np.ones((3, 3))) - inverse > 2 * steep))
