"""The planner's map, route and crossings as messages for RViz and the run's page."""

import math
from array import array
from concurrent.futures import Future
from functools import partial

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from lbf_common.node import LATCHED, RELIABLE
from lbf_mapper.height_map import CELL
from lbf_planner.autonomy import Autonomy
from lbf_planner.inputs import Pose2D, RobotState
from lbf_planner.journey import Journey
from lbf_planner.route import Route
from lbf_planner.survey import Survey

UNKNOWN, FREE, LETHAL = -1, 0, 100  # Nav2's
BARRIER = 50  # it cannot be walked over, but a skill may cross it
SHOW_TICKS, MAP_TICKS = 25, 50  # between messages on plan and markers; and on map
UNWATCHED_TICKS = 5 * MAP_TICKS  # on map while nobody subscribes, for a late joiner's sake
EVERY = 3  # of a route's points
LIFT = 0.02  # m above the ground, so that nothing drawn is hidden in it
GREY, GREEN, AMBER = (0.6, 0.6, 0.6), (0.1, 0.7, 0.3), (1.0, 0.7, 0.0)
WIDEST = 0.15  # m to each side, for a window that has no limit there


class Display:
    """Publishes `plan`, `markers` and `map`."""

    def __init__(self, node: Node, autonomy: Autonomy) -> None:
        self._autonomy, self._ticks = autonomy, 0
        self._plan = node.create_publisher(Path, "plan", RELIABLE)
        self._map = node.create_publisher(OccupancyGrid, "map", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "markers", RELIABLE)
        self._survey: Survey | None = None  # that the latest route was planned on
        self._surveyed = 0  # the tick at which it was
        self._grid: Future[OccupancyGrid] | None = None  # that is being made

    def tick(self, robot: RobotState, header: Header) -> None:
        autonomy, self._ticks = self._autonomy, self._ticks + 1
        journey = autonomy.planner.journey if autonomy.planner and autonomy.on else None
        if journey and journey.navigator.survey not in (None, self._survey):
            self._survey, self._surveyed = journey.navigator.survey, self._ticks
        if self._ticks % SHOW_TICKS == 0:
            self._show(journey, robot, header)
        if self._grid and self._grid.done():
            self._map.publish(self._grid.result())
            self._grid = None

    def _show(self, journey: Journey | None, robot: RobotState, header: Header) -> None:
        autonomy = self._autonomy
        route, ground = journey.navigator.route if journey else None, autonomy.surroundings.ground
        if self._plan.get_subscription_count():
            self._plan.publish(path(route, ground, header))
        if self._markers.get_subscription_count():
            self._markers.publish(markers(journey, autonomy.goal, ground, header))
        if self._ticks % (MAP_TICKS if self._map.get_subscription_count() else UNWATCHED_TICKS):
            return
        # A survey is much of what a route costs, so the latest serves while it is recent.
        if self._survey and self._ticks - self._surveyed <= MAP_TICKS + SHOW_TICKS:
            self._map.publish(occupancy_grid(self._survey, header))
        elif not self._grid:
            draw = partial(occupancy_grid, header=header)
            self._grid = autonomy.surroundings.survey_all(robot.place, robot.time, draw)


def to_pose(place: Pose2D, z: float) -> Pose:
    half = place.heading / 2
    position = Point(x=float(place.x), y=float(place.y), z=float(z))
    return Pose(position=position, orientation=Quaternion(z=math.sin(half), w=math.cos(half)))


def occupancy_grid(survey: Survey, header: Header) -> OccupancyGrid:
    values = np.select(
        [survey.lethal, survey.blocked, np.isfinite(survey.seen_floor)],
        [LETHAL, BARRIER, FREE],
        UNKNOWN,
    )
    grid = OccupancyGrid(header=header, data=array("b", values.T.astype(np.int8).tobytes()))
    grid.info.resolution, (grid.info.width, grid.info.height) = CELL, values.shape
    grid.info.origin = to_pose(Pose2D.at(survey.layers.corner * CELL), 0.0)
    return grid


def path(route: Route | None, ground: float, header: Header) -> Path:
    """Empty when there is no route."""
    legs = [np.vstack([leg[:-1:EVERY], leg[-1:]]) for leg in route.legs] if route else []
    points = np.vstack([*legs, np.empty((0, 2))])
    steps = np.diff(points, axis=0)
    headings = np.arctan2(steps[:, 1], steps[:, 0]).tolist()
    poses = [
        PoseStamped(header=header, pose=to_pose(Pose2D(x, y, heading), ground + LIFT))
        for (x, y), heading in zip(
            points.tolist(), headings + (headings or [0.0])[-1:], strict=False
        )
    ]
    return Path(header=header, poses=poses)


def markers(journey: Journey | None, goal: Pose2D | None, z: float, header: Header) -> MarkerArray:
    drawn, z = [Marker(header=header, action=Marker.DELETEALL)], z + LIFT

    def draw(name: str, kind: int, colour: tuple[float, ...], *size: float) -> Marker:
        marker = Marker(header=header, ns=name, id=len(drawn), type=kind)
        marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
        marker.scale.x, marker.scale.y, marker.scale.z = size
        drawn.append(marker)
        return marker

    if goal:
        draw("goal", Marker.CYLINDER, GREEN, 0.16, 0.16, 0.01).pose = to_pose(goal, z)
    if not journey:
        return MarkerArray(markers=drawn)
    route = journey.navigator.route
    for link in journey.navigator.links.all:
        chosen = bool(route and link in route.links)
        arrow = draw("crossings", Marker.ARROW, GREEN if chosen else GREY, 0.01, 0.04, 0.06)
        arrow.points = [to_pose(end, z).position for end in (link.entry, link.exit)]
        if chosen:
            label = draw("crossings", Marker.TEXT_VIEW_FACING, GREEN, 0.0, 0.0, 0.06)
            label.pose, label.text = (
                to_pose(link.line, z + 0.3),
                ", ".join(link.crossing.skills[1:-1]),
            )
    if (traverse := journey.traverse) and (window := traverse.window):
        aside = min(window.aside, WIDEST)
        corners = [(window.first, -aside), (window.last, -aside), (window.last, aside)]
        corners += [(window.first, aside), corners[0]]
        outline = draw("entry_window", Marker.LINE_STRIP, AMBER, 0.005, 0.0, 0.0)
        outline.points = [to_pose(traverse.line.moved(*corner), z).position for corner in corners]
    return MarkerArray(markers=drawn)
