"""One browser's 3D view: the room as it is, the robot, where it has been, and what it believes."""

import math
from collections import defaultdict
from collections.abc import Collection

import numpy as np
import viser

from lbf_common.arrays import Array
from lbf_operator.transforms import odom_in_world
from lbf_skills.sensed import turn
from lbf_viewer import shapes
from lbf_viewer.beliefs import ABOVE, Beliefs
from lbf_viewer.events import Event
from lbf_viewer.figure import Figure
from lbf_viewer.run import Packed, Run
from lbf_viewer.words import EVENT_COLOURS

VIEWS = ("Follow", "Room", "Top")
FOV = math.radians(45)
EYES = {"Follow": (-0.35, -0.8, 0.5), "Room": (-0.12, -0.62, 0.78), "Top": (0.0, -0.01, 1.0)}
FOLLOW_DISTANCE, TORSO_HEIGHT = 2.0, 0.15  # m
SKY, BARE_FLOOR, TRAIL, GREEN = (206, 214, 226), (150, 156, 168), (70, 76, 90), (20, 170, 80)
SWAY = 0.8  # s over which a gait's sway cancels
FLOOR = 250  # m across
TRAIL_POINTS = 400
FLOOR_WHITE, SOLID_WHITE = 0.55, 0.2  # shares mixed in, so that what is drawn on them stands out
TALL, SEE_THROUGH = 0.55, 0.4  # m above which a solid would hide the robot; its opacity then


class Scene:
    """The world is moved under the camera, so that turning and zooming keep the robot in view."""

    def __init__(self, client: viser.ClientHandle, run: Run) -> None:
        self._client, self._run, scene = client, run, client.scene
        self._view, self._middle = VIEWS[0], np.zeros(3)
        self._room: Packed | None = None
        self._corners: Array = np.empty((0, 2))  # of all that stands in the room
        self._odom_pose: Array = np.zeros(4)  # x, y, z and yaw in the world
        scene.set_background_image(np.full((2, 2, 3), SKY, np.uint8), "png")
        scene.configure_environment_map(None)
        scene.configure_default_lights(False)
        scene.add_light_hemisphere("/sky", ground_color=(150, 150, 160), intensity=1.9)
        scene.add_light_directional("/sun", intensity=1.6, position=(-1, -2, 4), cast_shadow=True)
        self._world = scene.add_frame("/world", show_axes=False)
        self._odom = scene.add_frame("/world/odom", show_axes=False)
        self._add_floor(BARE_FLOOR, 0.0)
        self._figure = Figure(scene, "/world/robot", run.robot)
        self._beliefs = Beliefs(scene, "/world/odom")
        self._trail, self._goal = (
            scene.add_line_segments(
                f"/world/{name}", np.zeros((1, 2, 3)), rgb, thickness=px, thickness_units="screen"
            )
            for name, rgb, px in (("trail", TRAIL, 1.5), ("goal", GREEN, 4))
        )
        self._marked: list[Event] = []
        self.look(self._view)

    def look(self, view: str) -> None:
        camera, self._view = self._client.camera, view
        distance, height = FOLLOW_DISTANCE, TORSO_HEIGHT
        if view != "Follow":
            been = [pose[:2] for _, pose in self._run.pose]
            places = np.vstack([self._corners, *been]) if been else np.zeros((1, 2))
            size = np.maximum(np.ptp(places, axis=0), 2.0)
            self._middle = np.r_[places.min(axis=0) + np.ptp(places, axis=0) / 2, 0]
            distance = max(0.74 * size[0] / camera.aspect, 0.66 * size[1]) / math.tan(FOV / 2)
            self._middle[1] -= 0.1 * distance  # clear of the timeline
            height = 0.0
        with self._client.atomic():
            camera.fov, camera.up_direction = FOV, (0, 0, 1)
            camera.position = np.multiply(EYES[view], distance) + np.array([0, 0, height])
            camera.look_at = (0, 0, height)

    def show(self, time: float, happened: list[Event], layers: Collection[str]) -> None:
        run = self._run
        if run.robot is not self._figure.robot:
            self._figure = Figure(self._client.scene, "/world/robot", run.robot)
        if run.scene and run.scene is not self._room:
            self._room = run.scene
            self._add_room(run.scene)
        progress = run.progress.at(time) or {}
        pose, joints = run.pose.at(time), (run.true_joints or run.joints).at(time)
        pose = np.array([0, 0, run.robot.standing_height, 0, 0, 0, 1]) if pose is None else pose
        self._figure.show(pose, run.robot.home if joints is None else joints)
        if self._view == "Follow":
            recent = [past[:2] for _, past in run.pose.between(time - SWAY, time)] or [pose[:2]]
            self._middle = np.r_[np.mean(recent, axis=0), 0]
        self._world.position = -self._middle
        self._place_odom(time)
        self._beliefs.show(run, time, layers)
        self._goal.visible = bool(goal := progress.get("goal"))
        if goal:
            self._goal.points = (shapes.ring(goal, goal[2]) + ABOVE).astype(np.float32)
        self._show_past(time, happened)

    def floor_point(self, origin: Array, direction: Array) -> tuple[Array, Array] | None:
        """Where a ray from the camera meets the floor, as x and y in the world and in odom."""
        if origin[2] <= 0 or direction[2] > -0.02:
            return None
        point = (origin - direction * origin[2] / direction[2] + self._middle)[:2]
        return point, turn(point - self._odom_pose[:2], -self._odom_pose[3])

    def _place_odom(self, time: float) -> None:
        """So that the robot is where it believes it is. Its drift then shows in the far map."""
        run = self._run
        pairs = [
            (true, believed)
            for then, true in run.true_pose.between(time - SWAY, time)
            if (believed := run.believed_pose.at(then)) is not None
        ]
        if pairs:
            self._odom_pose = odom_in_world(*map(np.array, zip(*pairs, strict=True)))
            x, y, _, yaw = self._odom_pose
            self._odom.position = x, y, 0
            self._odom.wxyz = math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)

    def _show_past(self, time: float, happened: list[Event]) -> None:
        rows = self._run.pose.between(-math.inf, math.floor(time * 2) / 2)
        stride = max(round(SWAY / 0.04), len(rows) // TRAIL_POINTS)
        points = np.array([(*pose[:2], ABOVE[2]) for _, pose in rows[::stride] + rows[-1:]])
        self._trail.visible = len(points) > 1
        if len(points) > 1:
            self._trail.points = shapes.strip(points).astype(np.float32)
        marked = [event for event in happened if event.place]
        if marked != self._marked:
            self._marked = marked
            rings = np.reshape([shapes.ring(e.place, 0.05) + ABOVE for e in marked], (-1, 2, 3))
            colours = np.reshape([EVENT_COLOURS[e.kind] for e in marked], (-1, 1, 3))
            self._client.scene.add_line_segments(
                "/world/events",
                rings,
                shapes.linear(colours).repeat(len(rings) // max(len(marked), 1), 0).repeat(2, 1),
                thickness=3,
                thickness_units="screen",
            )

    def _add_floor(self, rgb: tuple[int, int, int], level: float) -> None:
        """The grid's own plane would not do: being translucent, it can be hidden by the map."""
        scene, colour = self._client.scene, _paler(rgb, FLOOR_WHITE)
        under = (0, 0, level - 0.502)  # its top is just below the lines
        scene.add_box(
            "/world/floor",
            color=colour,
            dimensions=(FLOOR, FLOOR, 1),
            position=under,
            cast_shadow=False,
        )
        scene.add_grid(
            "/world/grid",
            FLOOR,
            FLOOR,
            cell_color=0.8 * colour,
            cell_size=0.25,
            section_color=0.8 * colour,
            fade_distance=30,
            shadow_opacity=0.0,
            position=(0, 0, level),
        )

    def _add_room(self, room: Packed) -> None:
        """A few meshes, however many things there are."""
        alike = defaultdict[tuple[tuple[int, int, int], bool], list[tuple[Array, Array]]](list)
        for marker in room.unpack().markers:
            if marker.ns == "floor" and not marker.id:
                self._add_floor(shapes.colour(marker), marker.pose.position.z + marker.scale.z / 2)
            elif solid := shapes.solid(marker):
                alike[shapes.colour(marker), solid[0][..., 2].max() > TALL].append(solid)
        for i, ((rgb, tall), solids) in enumerate(alike.items()):
            triangles, edges = map(np.vstack, zip(*solids, strict=True))
            vertices, scene = triangles.reshape(-1, 3), self._client.scene
            scene.add_mesh_simple(
                f"/world/room{i}",
                vertices,
                np.arange(len(vertices)).reshape(-1, 3),
                color=_paler(rgb, SOLID_WHITE),
                opacity=SEE_THROUGH if tall else None,
                flat_shading=True,
                cast_shadow=not tall,
                receive_shadow=False,
            )
            dark = np.array(rgb) / 255 / 3
            scene.add_line_segments(
                f"/world/edges{i}", edges, dark, thickness=1.2, thickness_units="screen"
            )
            self._corners = np.vstack([self._corners, vertices[:, :2]])
        self.look("Room" if (self._run.progress.last or {}).get("goal") else self._view)


def _paler(rgb: tuple[int, int, int], white: float) -> Array:
    return white + (1 - white) * np.array(rgb) / 255
