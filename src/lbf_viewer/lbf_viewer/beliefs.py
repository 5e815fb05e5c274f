"""What the robot believes, drawn in odom: its map, heights, route, crossings and goal."""

from collections.abc import Collection, Iterator
from typing import Any

import cv2
import numpy as np
import viser

from lbf_common.arrays import Array
from lbf_operator.transforms import as_array
from lbf_viewer import shapes
from lbf_viewer.run import Packed, Run

ABOVE = np.array([0.0, 0.0, 0.008])  # m, so that lines on the floor do not flicker
OVERHEAD = np.array([0.0, 0.0, 0.2])  # m more for a label, so that it does not cover the robot
FREE, COSTLY, LETHAL = (70, 200, 150, 70), (250, 180, 50, 130), (235, 60, 60, 200)  # RGBA
BLUE = (40, 120, 255)
HEIGHTS = (-0.15, 0.45)  # m across the colour map
FLOAT32 = 7  # PointField's code for it
MOST_LABELS = 40


class Beliefs:
    def __init__(self, scene: viser.SceneApi, name: str) -> None:
        self._scene, self._name = scene, name
        self._drawn: dict[str, Packed | None] = {}
        self._handles: dict[str, dict[str, Any]] = {}  # by topic, then by name

    def show(self, run: Run, time: float, topics: Collection[str]) -> None:
        drawers = {
            "map": self._map,
            "terrain": self._terrain,
            "plan": self._plan,
            "markers": self._markers,
            "goal_pose": self._goal,
        }
        for topic, draw in drawers.items():
            packed = run.beliefs[topic].at(time) if topic in topics else None
            if packed is self._drawn.get(topic):
                continue
            drawn = draw(f"{self._name}/{topic}", packed.unpack()) if packed else ()
            handles = {handle.name: handle for handle in drawn}  # each replaces one of its name
            for name, handle in self._handles.get(topic, {}).items():
                if name not in handles:
                    handle.remove()
            self._drawn[topic], self._handles[topic] = packed, handles

    def _lines(self, name: str, lines: Array, colours: Any, pixels: float) -> Iterator[Any]:
        if len(lines):
            yield self._scene.add_line_segments(
                name, lines + ABOVE, colours, thickness=pixels, thickness_units="screen"
            )

    def _map(self, name: str, grid: Any) -> Iterator[Any]:
        info = grid.info
        if not 0 < len(grid.data) == info.width * info.height:
            return
        palette = np.zeros((256, 4), np.uint8)  # unknown, at 255, stays clear
        palette[:100], palette[100] = np.linspace(FREE, COSTLY, 100), LETHAL
        image = palette[grid.data.view(np.uint8).reshape(info.height, info.width)]
        size, origin = np.array([info.width, info.height]) * info.resolution, as_array(info.origin)
        yield self._scene.add_frame(name, False, position=origin[:3], wxyz=origin[[6, 3, 4, 5]])
        yield self._scene.add_image(
            f"{name}/cells", image, *size, position=(*size / 2, ABOVE[2] / 2), cast_shadow=False
        )

    def _terrain(self, name: str, cloud: Any) -> Iterator[Any]:
        offsets = {field.name: field.offset for field in cloud.fields if field.datatype == FLOAT32}
        if not (len(cloud.data) and {*"xyz"} <= offsets.keys()):
            return
        rows = cloud.data.reshape(-1, cloud.point_step)
        points = np.hstack([rows[:, offsets[axis] :][:, :4] for axis in "xyz"]).view(np.float32)
        if len(points := points[np.isfinite(points).all(axis=1)]):
            levels = np.interp(points[:, 2], HEIGHTS, (0, 255)).astype(np.uint8)
            colours = cv2.applyColorMap(levels, cv2.COLORMAP_TURBO).reshape(-1, 3)[:, ::-1]
            yield self._scene.add_point_cloud(
                name, points + ABOVE, colours, point_size=0.018, precision="float32"
            )

    def _plan(self, name: str, path: Any) -> Iterator[Any]:
        points = np.reshape([as_array(step.pose)[:3] for step in path.poses], (-1, 3))
        return self._lines(name, shapes.strip(points), BLUE, 4)

    def _goal(self, name: str, goal: Any) -> Iterator[Any]:
        """A flag. Of a goal that was given in another frame, only `markers` knows the place."""
        if goal.header.frame_id == "odom":
            flag = np.array([[0, 0, 0], [0, 0, 0.4], [0.12, 0, 0.35], [0, 0, 0.3]])
            yield from self._lines(name, shapes.strip(as_array(goal.pose)[:3] + flag), BLUE, 4)

    def _markers(self, name: str, array: Any) -> Iterator[Any]:
        """Each message is taken to hold them all."""
        markers = [marker for marker in array.markers if marker.action == shapes.ADD]
        lines: list[Array] = [np.empty((0, 2, 3))]
        colours = lines[:]
        for marker in markers:
            solid = shapes.solid(marker)
            lines.append(solid[1] if solid else shapes.segments(marker))
            colours.append(np.full(lines[-1].shape, shapes.colour(marker)))
        yield from self._lines(
            f"{name}_lines", np.vstack(lines), shapes.linear(np.vstack(colours)), 3
        )
        texts = [marker for marker in markers if marker.type == shapes.TEXT]
        for i, text in enumerate(texts[:MOST_LABELS]):
            place = as_array(text.pose)[:3] + OVERHEAD
            yield self._scene.add_label(
                f"{name}_{i}",
                text.text,
                position=place,
                anchor="bottom-center",
                font_screen_scale=0.8,
            )
