"""Correcting a frame's tilt and height, which the IMU and the joints give to about 1° and 1 cm.

That is as much as a low edge. So each frame is first matched to the map, which leaves no seams,
and then drawn towards level by the flat ground in it, which keeps the map from warping.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_mapper.cloud import NOISE, Cloud, Plane
from lbf_mapper.height_map import HeightMap

# Flat ground may correct the IMU by so many radians; a steeper plane is a ramp. It may do more in
# the first views, when the IMU's mounting is unknown, and on a robot whose views of it scatter.
LEAST_TILT, MOST_TILT, FIRST_FRAMES = 0.055, 0.14, 10
SCATTER, SCATTER_GAIN = 3.0, 0.03  # times the median tilt of the planes; and a frame, on that
MOUNTING_GAIN = 0.02  # a frame at least, on the IMU's tilt in the torso
LEVELLING_GAIN = 0.3  # a frame, from the map's tilt towards the flat ground's
MATCHED_DEPTH, EVERY = 1.0, 7  # m within which points are matched to the map; and how few
MIN_MATCHES = 60
WORST_MISS = 0.1  # m
SAME_SURFACE = (0.03, 0.015, 0.008)  # m between a point and the map, in each round
TILT_DOUBT = 0.015  # rad, of the IMU
INDEPENDENT = 0.1  # share of the matches, since neighbours err alike
# Most of a frame's miss in height is taken up. But odometry's height drifts only with distance, and
# if every miss were put down to that, any bias in the map would lift it without end.
MATCHING, DRIFTING, BIAS = 0.85, 0.25, 0.01  # share; m of travel; m of miss that may be bias
# Of a larger miss, this share is odometry's. The rest is the frame's own scale, which is out by
# up to so much when the head moves sideways between the eyes' captures.
LASTING, MOST_SCALE = 0.3, 0.12
HOME_LEVEL = 0.06  # m; flat ground this near to the first floor's height is drawn towards it,
HOMING = 0.015  # by at most this slope, so that errors in height do not add up over a room


class Leveller:
    def __init__(self) -> None:
        self.mounting = Rotation.identity()  # that corrects the IMU, in the torso's frame
        self.lift = 0.0  # m to add to odometry's height
        self._levelled = 0  # frames
        self._scatter = LEAST_TILT / SCATTER  # rad
        self._last_place: Array | None = None

    def level(self, cloud: Cloud, plane: Plane | None, attitude: Array, known: HeightMap) -> Cloud:
        """`plane` is the cloud's flat ground, and `attitude` the torso's that it was made with."""
        first = self._levelled < FIRST_FRAMES
        if plane and not self._learn_mounting(plane, attitude) and not first:
            plane = None
        sights = cloud.sights.take(np.flatnonzero(cloud.z < MATCHED_DEPTH)[::EVERY], axis=1)
        points = sights + cloud.eye[:, None]
        misses = known.level_floor(points[:2]) - points[2] - self.lift
        match = _match(sights, misses, -plane.gradient if plane else np.zeros(2))
        gradient = np.zeros(2) if match is None else match[:2]  # to add to the cloud's
        if plane:
            share = 1.0 if first or match is None else LEVELLING_GAIN
            gradient = gradient - share * (gradient + plane.gradient)
        place, last = cloud.eye[:2], self._last_place
        moved, self._last_place = math.inf if last is None else math.dist(place, last), place
        lift, scale = self.lift, 1.0
        if match is not None:  # the match's pivot is the middle of what matched
            miss = float(match[2] + (match[:2] - gradient) @ match[3:5])
            doubtful = min(max(miss, -BIAS), BIAS)
            self.lift += LASTING * (miss - doubtful) + min(1.0, moved / DRIFTING) * doubtful
            own = miss - (1 - MATCHING) * doubtful - (self.lift - lift)
            scale += min(max(own / min(float(match[5]), -WORST_MISS), -MOST_SCALE), MOST_SCALE)
            lift = self.lift + own - (scale - 1) * float(match[5])
        if plane and abs(level := cloud.eye[2] + lift + scale * plane.height) < HOME_LEVEL:
            homing = min(max(level, -HOMING * moved), HOMING * moved)
            lift, self.lift = lift - homing, self.lift - homing
        cloud = cloud.corrected(Rotation.from_rotvec(_turn(gradient)).as_matrix(), scale)
        return replace(cloud, eye=np.add(cloud.eye, (0.0, 0.0, lift)))

    def _learn_mounting(self, plane: Plane, attitude: Array) -> bool:
        """Says whether the plane is level ground.

        A steeper one still counts a little, or a wrong mounting would refuse what could mend it.
        """
        self._levelled += 1
        tilt, limit = float(np.hypot(*plane.gradient)), max(LEAST_TILT, SCATTER * self._scatter)
        self._scatter *= 1 + math.copysign(SCATTER_GAIN, tilt - self._scatter)
        self._scatter = min(max(self._scatter, LEAST_TILT / SCATTER / 2), MOST_TILT / SCATTER * 0.7)
        gain = max(1 / self._levelled, MOUNTING_GAIN)
        if self._levelled > FIRST_FRAMES:
            gain *= min(1.0, self._scatter / max(tilt, 1e-6))
        self.mounting *= Rotation.from_rotvec(gain * _turn(-plane.gradient) @ attitude)
        return tilt < limit


def _turn(gradient: Array) -> Array:
    """The small rotation that adds this gradient to level ground."""
    return np.array([gradient[1], -gradient[0], 0.0])


def _match(sights: Array, misses: Array, guess: Array) -> Array | None:
    """The gradient and the lift that take up the misses; then the middle of those that matched."""
    terms = np.vstack([sights[:2], np.ones(len(misses))]).T
    errors = 0.002 + NOISE * np.linalg.norm(sights, axis=0) * np.abs(sights[2])
    fit, prior = np.append(guess, 0.0), np.diag([TILT_DOUBT**-2, TILT_DOUBT**-2, 0.0])
    if len(near := (misses - terms @ fit)[np.abs(misses) < WORST_MISS]):
        fit[2] = np.median(near)
    for tolerance in SAME_SURFACE:
        on = np.abs(misses - terms @ fit) < tolerance + errors
        if on.sum() < MIN_MATCHES:
            return None
        weights = INDEPENDENT / errors[on] ** 2
        weighted = terms[on].T * weights
        fit = np.linalg.solve(weighted @ terms[on] + prior, weighted @ misses[on])
    return np.append(fit, np.average(sights[:, on], axis=1, weights=weights))
