"""The robot, drawn as its collision boxes and the rods between its joints."""

import numpy as np
import viser
from scipy.spatial.transform import Rotation

from lbf_common.arrays import Array
from lbf_description.kinematics import Kinematics
from lbf_description.mjcf import COLOURS, TRUNK_COLOUR
from lbf_description.robot import LINKS, Robot
from lbf_viewer.shapes import CUBE, SOLIDS, linear

ROD_COLOUR, ROD_THICKNESS = (52, 55, 62), 0.02  # RGB; m


class Figure:
    def __init__(self, scene: viser.SceneApi, name: str, robot: Robot) -> None:
        self.robot, self._kinematics = robot, Kinematics(robot)
        boxes = [(i, *box) for i, link in enumerate(robot.links) for box in link.boxes]
        self._links, self._middles, halves = map(np.array, zip(*boxes, strict=True))
        self._rods = [(LINKS.index(link.parent), i) for i, link in enumerate(robot.links) if i]
        rgba = [COLOURS.get(LINKS[i].split("_")[0], TRUNK_COLOUR).split() for i in self._links]
        self._torso = scene.add_frame(name, show_axes=False)
        self._boxes = scene.add_batched_meshes_simple(
            f"{name}/boxes",
            SOLIDS[CUBE].vertices,
            SOLIDS[CUBE].faces,
            np.tile([1.0, 0, 0, 0], (len(boxes), 1)),
            self._middles,
            batched_scales=2 * halves,
            batched_colors=linear(255 * np.array(rgba, float)[:, :3]),
            lod="off",
            flat_shading=True,
        )
        self._lines = scene.add_line_segments(
            f"{name}/rods", np.zeros((len(self._rods), 2, 3)), ROD_COLOUR, thickness=ROD_THICKNESS
        )

    def show(self, pose: Array, joints: Array) -> None:
        frames = self._kinematics.frames(joints)
        turns, origins = frames[self._links, :3, :3], frames[self._links, :3, 3]
        self._torso.position, self._torso.wxyz = pose[:3], pose[[6, 3, 4, 5]]
        self._boxes.batched_positions = origins + (turns @ self._middles[..., None])[..., 0]
        self._boxes.batched_wxyzs = Rotation.from_matrix(turns).as_quat(scalar_first=True)
        self._lines.points = frames[:, :3, 3][np.array(self._rods)].astype(np.float32)
