"""What the bridge tells those who watch a run: the scene, and the referee's findings so far."""

import json
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PoseStamped
from rclpy.node import Node
from scipy.spatial import ConvexHull
from std_msgs.msg import ColorRGBA, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from lbf_common.node import LATCHED, RELIABLE
from lbf_sim.report import Report, findings, verdict
from lbf_sim.settings import Settings
from lbf_sim.terrain import SPARE, Box, floor_level
from lbf_sim.world import World

PROGRESS_TICKS = 10
FLOOR_MARGIN, FLOOR_THICKNESS = 3.0, 0.01  # m
PLAIN = {"floor": (0.63, 0.66, 0.71), "terrain": (0.80, 0.70, 0.52)}  # RGB, with no cameras


class Commentary:
    """Publishes `sim/scene` and `sim/progress` while someone subscribes, and takes `sim/goal`."""

    def __init__(self, node: Node, world: World, settings: Settings) -> None:
        self._world, self._title = world, f"{settings.course}, seed {settings.seed}"
        self._scenes = node.create_publisher(MarkerArray, "sim/scene", LATCHED)
        self._progress = node.create_publisher(String, "sim/progress", LATCHED)
        node.create_subscription(PoseStamped, "sim/goal", self._on_goal, RELIABLE)
        self._scene_sent, self._said = False, dict[str, Any]()

    def update(self) -> None:
        """Call once a tick."""
        if self._world.tick % PROGRESS_TICKS != 1:
            return
        if not self._scene_sent and self._scenes.get_subscription_count():
            self._scenes.publish(scene_markers(self._world))
            self._scene_sent = True
        if self._progress.get_subscription_count():
            self._say({})

    def conclude(self, report: Report) -> None:
        self._say({"verdict": verdict(report)})

    def _say(self, more: dict[str, Any]) -> None:
        referee = self._world.referee
        goal = referee.goal and [*referee.goal.at, referee.goal.radius]
        progress = {"title": self._title, "goal": goal, **findings(referee), **more}
        if progress != self._said:
            self._said = progress
            self._progress.publish(String(data=json.dumps(progress)))

    def _on_goal(self, goal: PoseStamped) -> None:
        at = goal.pose.position.x, goal.pose.position.y
        if np.isfinite(at).all():
            self._world.referee.move_goal(at)


def scene_markers(world: World) -> MarkerArray:
    """The floor and each solid, in the mean colour of the texture that the cameras see on it."""
    colours = dict(PLAIN)
    if scene := world.scene:
        for texture in map(scene.texture, range(scene.ntex)):
            colours[texture.name] = tuple(texture.data[::8, ::8].mean(axis=(0, 1)) / 255)
    solids = [(o.type, b) for o in world.obstacles for b in o.boxes() if max(b.half_size) > SPARE]
    places = np.vstack([world.qpos[:2], *(obstacle.corners() for obstacle in world.obstacles)])
    (x, y), (half_x, half_y) = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(places, 0) / 2
    z = floor_level([box for _, box in solids]) - FLOOR_THICKNESS / 2
    floor = Box((x, y, z), (half_x + FLOOR_MARGIN, half_y + FLOOR_MARGIN, FLOOR_THICKNESS / 2))
    markers = [_marker("floor", 0, floor, colours["floor"])]
    markers += [_marker(kind, i, box, colours["terrain"]) for i, (kind, box) in enumerate(solids)]
    return MarkerArray(markers=markers)


def _marker(kind: str, number: int, box: Box, rgb: tuple[float, ...]) -> Marker:
    marker = Marker(header=Header(frame_id="world"), ns=kind, id=number)
    marker.color = ColorRGBA(r=float(rgb[0]), g=float(rgb[1]), b=float(rgb[2]), a=1.0)
    place, turn, scale = marker.pose.position, marker.pose.orientation, marker.scale
    place.x, place.y, place.z = map(float, box.centre)
    turn.w, turn.x, turn.y, turn.z = box.quat
    scale.x, scale.y, scale.z = (2.0 * float(half) for half in box.half_size)
    marker.type = Marker.CYLINDER if box.round else Marker.CUBE
    if box.hull:
        hull = ConvexHull(np.divide(box.hull, 2))
        faces = hull.points[hull.simplices]
        normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
        inwards = (normals * hull.equations[:, :3]).sum(axis=1) < 0
        faces[inwards] = faces[inwards, ::-1]
        marker.type = Marker.TRIANGLE_LIST
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in faces.reshape(-1, 3).tolist()]
    return marker
