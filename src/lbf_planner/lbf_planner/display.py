"""The planner's map, route and crossings as messages for RViz and the run's page."""

import math
from array import array

import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from lbf_mapper.height_map import CELL
from lbf_planner.inputs import Pose2D
from lbf_planner.journey import Journey
from lbf_planner.route import Route
from lbf_planner.survey import Survey

UNKNOWN, FREE, BARRIER, LETHAL = (
    -1,
    0,
    50,
    100,
)  # Nav2's; a barrier may have a skill that crosses it
EVERY = 3  # of a route's points
LIFT = 0.02  # m above the ground, so that nothing drawn is hidden in it
GREY, GREEN, AMBER = (0.6, 0.6, 0.6), (0.1, 0.7, 0.3), (1.0, 0.7, 0.0)
WIDEST = 0.15  # m to each side, for a window that has no limit there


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
