"""Where the next edges are, and how much of the path ahead is free."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lbf_classifier import legs as leg
from lbf_classifier.cloud import Cloud, Viewpoint, level, percentiles
from lbf_classifier.edge import Edge, Side
from lbf_classifier.outline import MIN_STRIPS, STRIP, fit_edge, outline
from lbf_classifier.scale import ScaleCheck
from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration
from lbf_skills.sensed import heading, turn, wrap

# The robot, in metres.
HALF_WIDTH = 0.135
CRAWLING_HEIGHT = 0.32  # of its back
CROWN = 0.03  # above the cameras
REACH = 0.14  # of hands and feet, ahead of the cameras
LIMB_LANE = (0.04, 0.20)  # left or right of the middle, where they swing

SEATS = (0.32, 0.58)  # m above the floor
SOLID = 12e-4  # m² of surface that is not speckle
SOLID_DEPTH = 0.05  # m along the path that it lies within
SOLID_POINTS = 25  # since far away, a few points already cover that much
GRAZING = 2.8  # camera heights ahead, beyond which the floor is seen too flat to match well
SEAT_RANGE = 0.75  # m from the camera, within which a rim alone gives a usable heading
STEP_RANGE = 0.5  # m; from farther, a low step is lost in the floor and the next passes for it
TOP_NOISE = 0.025  # m below the highest points that a top's own points reach
LEAST_WIDTH = 0.6  # m; assumed where only one end is in view, so that the robot keeps clear of it
SAME_PLACE = 0.25  # m; less than half a chair
BRINK_LANE = 0.25  # m to either side; a platform's own sides are further out
LANE = 0.6  # m to either side, within which edges are sought
# The floor ahead of the cameras that must be in view for the path to count as free.
PATCH = np.mgrid[0.35:0.45:5j, -HALF_WIDTH:HALF_WIDTH:9j, 0:0:1j].reshape(3, -1).T


class Survey(NamedTuple):
    """As lbf_interfaces/Obstacle."""

    edges: list[Edge]
    free: float


class Surveyor:
    """Remembers where the last chair began, since from all fours both ends look alike."""

    def __init__(self) -> None:
        self._entrance = (math.inf, math.inf)  # in odom
        self._scale = ScaleCheck()

    def __call__(self, depth: Array, camera: Calibration, viewpoint: Viewpoint) -> Survey:
        """Edges are in odom, nearest first. Depth of the wrong scale is refused."""
        if doubt := self._scale.doubt(depth, camera, viewpoint):
            raise InputError(doubt)
        cloud = _without_limbs(level(depth, camera, viewpoint))
        free, crawling = _free(cloud), cloud.eye[2] < CRAWLING_HEIGHT
        if math.isnan(free):
            edges = _seat_end(cloud) if crawling else []
        else:
            edges = _edges_ahead(cloud, crawling)
        edges += _brink(cloud)
        edges.sort(key=lambda edge: math.hypot(edge.x, edge.y))
        edges = [_in_odom(edge, viewpoint) for edge in edges]
        if crawling:
            return Survey([self._recognise(edge) for edge in edges], free)
        self._entrance = next(((e.x, e.y) for e in edges if e.overhead), self._entrance)
        return Survey(edges, free)

    def _recognise(self, edge: Edge) -> Edge:
        if (
            edge.side is Side.FAR
            and edge.overhead
            and math.dist((edge.x, edge.y), self._entrance) < SAME_PLACE
        ):
            return _shifted(edge, Side.NEAR, leg.THICKNESS)
        return edge


def _in_odom(edge: Edge, viewpoint: Viewpoint) -> Edge:
    facing = float(heading(viewpoint.attitude))
    x, y = turn(np.array([edge.x, edge.y]), facing) + viewpoint.position[:2]
    return replace(edge, x=x, y=y, heading=float(wrap(edge.heading + facing)))


def _robot_height(cloud: Cloud) -> float:
    return max(cloud.eye[2] + CROWN, CRAWLING_HEIGHT)


def _without_limbs(cloud: Cloud) -> Cloud:
    """The strip between the limbs is kept, so that a wall within reach is still seen."""
    x, y, z = cloud.points.T
    in_lane = (np.abs(y) > LIMB_LANE[0]) & (np.abs(y) < LIMB_LANE[1])
    other = ~(in_lane & (x < cloud.eye[0] + REACH) & (z < _robot_height(cloud)))
    return replace(cloud, points=cloud.points.T.compress(other, axis=1).T, areas=cloud.areas[other])


def _within_sight(cloud: Cloud, points: Array) -> Array:
    return (points[:, 0] > 0) & (points[:, 0] < cloud.eye[0] + GRAZING * cloud.eye[2])


def _blocking(cloud: Cloud) -> Array:
    low = cloud.points[:, 2] < _robot_height(cloud)
    return np.asarray(_within_sight(cloud, cloud.points) & low)


def _first_solid(ahead: Array, areas: Array) -> float:
    """The distance to the first of these points that are too many to be speckle."""
    order = np.argsort(ahead)
    x, total = ahead[order], np.cumsum(areas[order])
    last = np.searchsorted(x, x + SOLID_DEPTH) - 1
    many = (total[last] - total > SOLID) & (last - np.arange(len(x)) > SOLID_POINTS)
    if not many.any():
        return math.inf
    # A little way in, past the strays in front.
    return float(x[np.searchsorted(total, total[many.argmax()] + SOLID / 2)])


def _in_path(points: Array) -> Array:
    return np.abs(points[:, 1]) < HALF_WIDTH


def _free(cloud: Cloud) -> float:
    in_view, _, measured = cloud.look(PATCH + cloud.eye * [1, 0, 0])
    if in_view.mean() < 0.9:
        return math.nan
    in_way = _blocking(cloud) & _in_path(cloud.points)
    gone = _within_sight(cloud, cloud.holes) & _in_path(cloud.holes)
    free = min(
        _first_solid(cloud.points[in_way, 0], cloud.areas[in_way]),
        _first_solid(cloud.holes[gone, 0], cloud.hole_areas[gone]),
    )
    if (measured > 0).mean() < 0.25:  # too near or too plain to match, and so not known to be free
        free = min(free, float(cloud.eye[0]) + REACH)
    return free


def _edges_ahead(cloud: Cloud, crawling: bool) -> list[Edge]:
    legs = leg.find_legs(cloud)
    face = _face(cloud, _blocking(cloud) & ~legs.members)
    gates = [gate for gate in leg.gates(legs) if _is_open(gate, cloud)]
    if crawling:
        edges = [_shifted(gate, _side(gate, legs)) for gate in gates]
    else:
        edges = [
            replace(_shifted(gate, Side.NEAR), height=height)
            for gate in gates
            if not math.isnan(height := _seat_start(gate, cloud))
        ]
    if face and not (face.overhead and edges):  # legs place a seat better than its own rim does
        edges.append(face)
    return edges


def _within(edge: Edge, points: Array, along: tuple[float, float], half_width: float) -> Array:
    past, left = edge.to_local(points).T
    return np.asarray((past > along[0]) & (past < along[1]) & (np.abs(left) < half_width))


def _is_open(gate: Edge, cloud: Cloud) -> bool:
    between = _within(gate, cloud.points, (-0.08, 0.08), gate.width / 4)
    return bool(cloud.areas[between & (cloud.points[:, 2] < leg.BAND[1])].sum() < SOLID)


def _side(gate: Edge, legs: leg.Legs) -> Side:
    """A crawling robot sees no seat, so the last legs in sight are taken for the chair's end."""
    past, left = gate.to_local(legs.centres).T
    more = (past > 0.25) & (np.abs(np.abs(left) - (gate.width + leg.THICKNESS) / 2) < 0.06)
    return Side.NEAR if more.any() else Side.FAR


def _shifted(gate: Edge, side: Side, distance: float = leg.THICKNESS / 2) -> Edge:
    """Moved towards that side: by default, from the legs' centres to their outer faces."""
    x, y = gate.to_world(np.array([distance if side is Side.FAR else -distance, 0.0]))
    return replace(gate, side=side, x=x, y=y)


def _seat_start(gate: Edge, cloud: Cloud) -> float:
    """The height of the underside of a seat that begins at these legs; NaN if none does."""
    z = cloud.points[:, 2]
    at, before = (
        _within(gate, cloud.points, along, gate.width / 3) & (z > leg.BAND[1]) & (z < SEATS[1])
        for along in ((-0.08, 0.05), (-0.7, -0.15))
    )
    if cloud.areas[at].sum() < SOLID or cloud.areas[before].sum() > SOLID:
        return math.nan
    return float(percentiles(z[at], 15)[0])


def _face(cloud: Cloud, chosen: Array) -> Edge | None:
    """The front of a wall, a step or a seat."""
    chosen = chosen & (np.abs(cloud.points[:, 1]) < LANE)
    points = cloud.points.T.compress(chosen, axis=1).T
    ends = outline(points, cloud.areas[chosen], Side.NEAR)
    fit = fit_edge(ends, Side.NEAR)
    if fit is None:
        return None
    edge, rim = fit
    right, left = edge.to_local(rim)[[0, -1], 1] + (-STRIP / 2, STRIP / 2)
    z = points[_within(edge, points, (-0.04, 0.04), HALF_WIDTH), 2]
    if right > 0 or left < 0 or len(z) < 10:  # not across the path
        return None
    if _in_path(rim).sum() < 0.8 * _in_path(ends).sum():  # too ragged to trust
        return None
    bottom, top = percentiles(z, 15, 95)
    top = percentiles(z[z > top - TOP_NOISE], 50)[0]
    overhead = bool(bottom > leg.BAND[1])
    if not overhead and bottom > 0.15:  # neither standing on the floor nor a seat
        return None
    if edge.x - cloud.eye[0] > (SEAT_RANGE if overhead else STEP_RANGE):
        return None
    edge = replace(edge, height=bottom if overhead else top, overhead=overhead)
    beside = edge.to_world(np.array([[0.0, right - 0.06], [0.0, left + 0.06]]))
    past, sideways = edge.to_local(points).T
    sideways = sideways[(np.abs(past) < 0.06) & (np.abs(sideways) < LANE)]
    stops = np.mean([sideways < right - STRIP, sideways > left + STRIP], axis=1) < 0.015
    right_seen, left_seen = stops & cloud.empty_at(np.column_stack([beside, [0.7 * top] * 2]))
    if left_seen and not right_seen and left < LEAST_WIDTH / 2:
        right, right_seen = left - LEAST_WIDTH, True
    elif right_seen and not left_seen and -right < LEAST_WIDTH / 2:
        left, left_seen = right + LEAST_WIDTH, True
    if overhead or not (left_seen and right_seen):
        return edge
    x, y = edge.to_world(np.array([0.0, (left + right) / 2]))
    return replace(edge, x=x, y=y, width=left - right)


def _brink(cloud: Cloud) -> list[Edge]:
    """Where the surface underfoot ends, with how far it is down."""
    chosen = _within_sight(cloud, cloud.holes) & (np.abs(cloud.holes[:, 1]) < BRINK_LANE)
    if not chosen.any():
        return []
    holes, areas = cloud.holes[chosen], cloud.hole_areas[chosen]
    ends = outline(holes, areas, Side.NEAR)
    fit = fit_edge(ends, Side.FAR) if areas[_in_path(holes)].sum() > 2 * SOLID else None
    if fit is None or _in_path(fit[1]).sum() < max(0.8 * _in_path(ends).sum(), MIN_STRIPS):
        return []
    edge = fit[0]
    before = np.column_stack([edge.to_world(np.array([[-0.015, 0.0]])), [0.0]])
    if not cloud.look(before)[0].all():  # it is only where the image ends
        return []
    beyond = _within(edge, holes, (-0.02, 0.1), HALF_WIDTH)
    return [replace(edge, height=-float(np.median(holes[beyond, 2])))]


def _seat_end(cloud: Cloud) -> list[Edge]:
    """The far edge of a seat, as seen from below."""
    z = cloud.points[:, 2]
    nearby = np.linalg.norm(cloud.points[:, :2] - cloud.eye[:2], axis=1) < LANE
    seat = nearby & (z > SEATS[0]) & (z < SEATS[1])
    ends = outline(cloud.points[seat], cloud.areas[seat], Side.FAR)
    fit = fit_edge(ends[cloud.empty_at(ends + np.array([0.06, 0.0, 0.0]))], Side.FAR)
    if fit is None:
        return []
    edge, _ = fit
    under = seat & _within(edge, cloud.points, (-0.15, 0.0), LANE)
    if cloud.areas[under].sum() < 4 * SOLID:  # false matches on the robot's back can line up
        return []
    return [replace(edge, height=float(percentiles(z[under], 25)[0]), overhead=True)]
