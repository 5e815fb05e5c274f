"""A depth image as points on and above the floor.

Points are in the robot's level frame: origin on the floor under the torso, x along the heading.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_depth.calibration import Calibration
from lbf_description.cameras import camera_in_torso
from lbf_skills.sensed import heading, turn

COLUMNS = 128  # that the image is thinned to
RANGE = 1.0  # m along the floor from the camera; stereo is good to about 4 cm there
FARTHEST = 3.0  # m; for the depth of a drop, beyond this is all the same
# Stereo's error is even in inverse depth, so the floor is fitted and recognised there.
FLOOR_NOISE = 0.05  # 1/m
ABOVE_FLOOR = 0.09  # 1/m nearer than the floor, and
MIN_HEIGHT = 0.018  # m higher, a point belongs to something else
MIN_DROP = 0.05  # m
BELOW_FLOOR = 1.5  # times the doubt that a point above the floor must overcome
SMEAR = 0.2  # 1/m between neighbours in a row, which no surface in view is steep enough for
MIN_PATCH = 20  # pixels of the thinned image, which must rise
CLEARLY = 1.6  # times as far as the least that counts
# How far the floor may correct the IMU and the joints.
MAX_TILT = 0.13  # rad
MAX_LIFT = 0.035  # m
MIN_FLOOR = 0.15  # share of the points near its expected place that must lie on it
UNLEVELLED = 0.05  # rad that a floor may seem to rise by when it could not be fitted
FLOOR_SAMPLES, FLOOR_TRIALS = 600, 60
# To measure the floor's distance, rather than to correct it.
STEEP = 0.6  # sine of the least angle below the horizon of the rays that are used
LOWEST_EYE = 0.42  # m; lower, it is not standing, and may be climbing on or off what it sees
ON_PLANE = 0.05  # share of its depth by which a point on the plane may miss it
ONE_PLANE = 0.85  # share of the points that must lie on it


class Viewpoint(NamedTuple):
    """The robot when the image was captured."""

    position: Array  # of the torso in odom; z is its height above the floor
    attitude: Array  # (3, 3): torso to odom
    neck: Array  # rad: yaw and pitch


@dataclass(frozen=True)
class Cloud:
    depth: Array  # the thinned image
    matrix: Array  # its K
    eye: Array  # the camera's position
    rotation: Array  # from its optical frame
    points: Array  # (n, 3): those above the floor
    areas: Array  # (n,) m² that each covers. False matches are near, so they count for little
    holes: Array  # (m, 3): where rays pass through the floor's plane, and the z at which they end
    hole_areas: Array

    def look(self, points: Array) -> tuple[Array, Array, Array]:
        """For each point: whether it is in view, its own depth, and the depth measured there."""
        optical = (points - self.eye) @ self.rotation
        own = optical[:, 2]
        pixels = (optical @ self.matrix[:2].T / np.maximum(own, 1e-6)[:, None]).round().astype(int)
        kept = pixels.clip(0, np.subtract(self.depth.shape[::-1], 1))
        in_view = (own > 0) & (kept == pixels).all(axis=1)
        return in_view, own, self.depth[kept[:, 1], kept[:, 0]]

    def empty_at(self, points: Array) -> Array:
        """Whether the camera sees through each point, to something farther."""
        in_view, own, measured = self.look(points)
        return np.asarray(in_view & (measured > own))


class _Sight(NamedTuple):
    """A thinned depth image, and the camera's pose as the joints and the IMU have it."""

    depth: Array
    matrix: Array
    pixels: Array  # (n,) flat indices of those that were measured
    rays: Array  # (3, n): numpy is several times slower along rows of three
    z: Array  # (n,) their depths
    close: Array  # (n,) whether each is near enough to trust
    eye: Array
    rotation: Array


def _sight(depth: Array, camera: Calibration, viewpoint: Viewpoint) -> _Sight:
    step = max(depth.shape[1] // COLUMNS, 1)
    depth = depth[::step, ::step]
    matrix = camera.projection[:, :3] / [[step], [step], [1]]
    pixels = np.flatnonzero((depth > 0) & ~_smeared(depth))
    rays = _rays(depth.shape, matrix.tobytes()).take(pixels, axis=1)
    z = np.minimum(depth.take(pixels), FARTHEST)

    torso = turn(viewpoint.attitude.T, -heading(viewpoint.attitude)).T
    mount, optical = camera_in_torso(*viewpoint.neck)
    eye = torso @ mount + [0.0, 0.0, viewpoint.position[2]]
    rotation = torso @ optical @ camera.rotation.T
    return _Sight(depth, matrix, pixels, rays, z, z < 1.2 * RANGE, eye, rotation)


def floor_distances(
    depth: Array, camera: Calibration, viewpoint: Viewpoint
) -> tuple[float, float] | None:
    """How far below the camera the floor is: by stereo, and by the joints.

    None unless the robot stands, and one level plane fills its view of the ground just ahead.
    """
    *_, rays, z, close, eye, rotation = _sight(depth, camera, viewpoint)
    descents = -rotation[2] @ rays  # m down for each m of depth
    steep = descents > STEEP * np.linalg.norm(rays, axis=0)
    if eye[2] < LOWEST_EYE or steep.sum() < FLOOR_SAMPLES:
        return None
    rays, z = rays[:, steep], z[steep]
    floor = _fit_floor(rays, 1 / z, close[steep], -rotation[2] / np.median(descents[steep] * z))
    if floor is None or (np.abs(floor @ rays * z - 1) < ON_PLANE).mean() < ONE_PLANE:
        return None
    return float(1 / np.linalg.norm(floor)), float(eye[2])


def level(depth: Array, camera: Calibration, viewpoint: Viewpoint) -> Cloud:
    depth, matrix, pixels, rays, z, close, eye, rotation = _sight(depth, camera, viewpoint)
    floor = _fit_floor(rays, 1 / z, close, -rotation[2] / eye[2]) if eye[2] > MAX_LIFT else None
    if floor is not None:
        eye[2] = 1 / np.linalg.norm(floor)
        down = rotation @ floor * eye[2]
        correction = Rotation.from_rotvec([-down[1], down[0], 0.0])
        rotation = correction.as_matrix() @ rotation

    sights = rotation @ rays
    sights *= z
    heights, doubt = sights[2] + eye[2], ABOVE_FLOOR * eye[2] + UNLEVELLED * (floor is None)
    rise = heights / np.maximum(MIN_HEIGHT, doubt * z)
    above = np.flatnonzero(close & (rise > 1) & (sights[0] ** 2 + sights[1] ** 2 < RANGE**2))
    above = above[_in_patch(pixels[above], rise[above] > CLEARLY, depth.shape)]
    below = np.flatnonzero(-heights > np.maximum(MIN_DROP, BELOW_FLOOR * doubt * z))
    below = below[_in_patch(pixels[below], np.ones(len(below)), depth.shape)]
    share = -eye[2] / sights[2, below]
    holes = np.vstack([eye[:2, None] + share * sights[:2, below], heights[below]]).T
    points, areas = (sights.take(above, axis=1) + eye[:, None]).T, (z / matrix[0, 0]) ** 2
    return Cloud(depth, matrix, eye, rotation, points, areas[above], holes, areas[below] * share**2)


@lru_cache(2)
def _rays(shape: tuple[int, ...], matrix: bytes) -> Array:
    """(3, pixels): the optical direction of each, at unit depth."""
    rows, columns = np.indices(shape).reshape(2, -1)
    return np.linalg.inv(np.frombuffer(matrix).reshape(3, 3)) @ [columns, rows, np.ones(len(rows))]


def percentiles(values: Array, *percents: float) -> Array:
    """As np.percentile, whose overhead is most of its time on arrays of this size."""
    places = np.multiply(percents, (len(values) - 1) / 100)
    return np.asarray(np.interp(places, np.arange(len(values)), np.sort(values)))


def _smeared(depth: Array) -> Array:
    """Beside a near object stereo blends it into the background, leaving points in mid-air."""
    inverse = 1 / np.where(depth > 0, depth, np.inf)
    return np.asarray(cv2.dilate(inverse, np.ones((1, 3), np.uint8)) - inverse > SMEAR)


def _in_patch(pixels: Array, sure: Array, shape: tuple[int, ...]) -> Array:
    """Which pixels are joined to enough `sure` ones. Speckle and ripples in the floor are not."""
    if len(pixels) < MIN_PATCH:
        return np.zeros(len(pixels), bool)
    mask = np.zeros(shape, np.uint8)
    mask.put(pixels, 1)
    patches = cv2.connectedComponents(mask)[1].take(pixels)
    return np.asarray(np.bincount(patches, sure)[patches] >= MIN_PATCH)


def _fit_floor(rays: Array, inverse_depth: Array, close: Array, expected: Array) -> Array | None:
    """The plane near `expected` that most points agree with, if enough do.

    A plane is its downward normal over its distance, so that `ray @ plane` is inverse depth.
    """
    height = 1 / np.linalg.norm(expected)
    near = np.flatnonzero(close & (np.abs(expected @ rays - inverse_depth) < 2 * MAX_TILT / height))
    if len(near) < FLOOR_SAMPLES:
        return None
    rng = np.random.default_rng(0)  # one image, one answer
    sample = rng.choice(near, FLOOR_SAMPLES, replace=False)
    rays, inverse_depth = rays[:, sample].T, inverse_depth[sample]
    triples = rng.integers(FLOOR_SAMPLES, size=(FLOOR_TRIALS, 3))
    triples = triples[np.abs(np.linalg.det(rays[triples])) > 1e-3]
    planes = np.linalg.solve(rays[triples], inverse_depth[triples, None])[..., 0]
    planes = np.vstack([expected, planes[_plausible(planes, expected)]])
    beyond = planes @ rays.T - inverse_depth
    # Nothing but a drop lies under the floor; without that, a plane through a low step can win.
    under = (beyond > FLOOR_NOISE) & (beyond * height < 1.3 * MIN_DROP * inverse_depth)
    votes = (np.abs(beyond) < FLOOR_NOISE).sum(axis=1) - 3 * under.sum(axis=1)
    plane = planes[votes.argmax()]
    for _ in range(2):
        agree = np.abs(rays @ plane - inverse_depth) < FLOOR_NOISE
        plane = np.linalg.lstsq(rays[agree], inverse_depth[agree], rcond=None)[0]
        if agree.mean() < MIN_FLOOR or not _plausible(plane, expected):
            return None
    return np.asarray(plane)


def _plausible(planes: Array, expected: Array) -> Array:
    heights, height = 1 / np.linalg.norm(planes, axis=-1), 1 / np.linalg.norm(expected)
    upright = planes @ expected * heights * height > np.cos(MAX_TILT)
    return np.asarray(upright & (np.abs(heights - height) < MAX_LIFT))
