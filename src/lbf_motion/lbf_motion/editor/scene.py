"""The editor's 3D view: robot, obstacle, handles, and what the pose's balance rests on."""

import math
from collections.abc import Callable
from typing import Any

import mink
import mujoco
import numpy as np
from mjviser import ViserMujocoScene

from lbf_common.arrays import Array
from lbf_common.web import WebServer
from lbf_description.robot import EFFECTORS, load_robot
from lbf_motion.checks import PRESSED
from lbf_motion.editor.moves import TORSO
from lbf_motion.staging import stage
from lbf_motion.statics import Stance
from lbf_sim.stage import stage_model
from lbf_sim.terrain import floor_level
from lbf_skills.skill import Skill

HANDLES = (TORSO, *EFFECTORS)
EYE = np.array([0.4, -0.8, 0.25])  # m from the middle of the motion
GREEN, AMBER, RED = (40, 200, 90), (250, 170, 30), (240, 40, 40)
LIFT = np.array([0, 0, 0.002])  # m, so that lines on a surface do not flicker


class Scene:
    def __init__(self, skill: Skill, middle: Array, title: str) -> None:
        boxes = stage(skill)
        model = stage_model(load_robot(), [(skill.terrain.type if skill.terrain else "", boxes)])
        self.server, self._model, self._data = WebServer(title), model, mujoco.MjData(model)
        self._bodies = ViserMujocoScene(self.server, model, num_envs=1)
        self._bodies.camera_tracking_enabled = False
        scene, camera = self.server.scene, self.server.initial_camera
        camera.position, camera.look_at = middle + EYE, middle * [1, 1, 0.6]
        camera.fov = math.radians(50)
        self._floor = floor_level(boxes)
        scene.add_grid(  # in place of mjviser's, whose distant lines shimmer
            "/fixed_bodies/world/floor",
            cell_size=0.1,
            cell_color=(105, 105, 105),
            section_size=0.5,
            section_color=(140, 140, 140),
            infinite_grid=True,
            fade_distance=5.0,
            shadow_opacity=0.2,
            plane_opacity=0.25,
            position=(0, 0, self._floor),
        )
        self.handles = {
            part: scene.add_transform_controls(
                f"/handles/{part}",
                0.11 if part == TORSO else 0.07,
                disable_rotations=True,
                depth_test=False,
            )
            for part in HANDLES
        }
        self._centre = scene.add_icosphere("/centre", 0.009, GREEN, cast_shadow=False)
        self._lines = scene.add_line_segments(
            "/support", np.zeros((1, 2, 3)), GREEN, thickness=0.003
        )
        self._contacts = scene.add_point_cloud(
            "/contacts",
            np.zeros((1, 3)),
            GREEN,
            point_size=0.008,
            point_shape="circle",
            precision="float32",
        )

    def show(self, qpos: Array) -> None:
        self._data.qpos = qpos
        mujoco.mj_kinematics(self._model, self._data)
        self._bodies.update_from_mjdata(self._data)

    def report_drags(self, report: Callable[[str, mink.SE3 | None], None]) -> None:
        """`report` is given the part and its place; then None, when it is let go."""

        async def moved(event: Any) -> None:  # async ones are called in order
            handle = event.target
            if event.phase != "start":
                place = mink.SE3(np.r_[handle.wxyz, handle.position])
                report(handle.name.rpartition("/")[2], place if event.phase == "update" else None)

        for handle in self.handles.values():
            handle.on_update(moved)

    def show_rings(self, shown: bool) -> None:
        for handle in self.handles.values():
            handle.disable_rotations = not shown

    def place_handles(self, places: dict[str, mink.SE3], held: str = "") -> None:
        """Those not in `places` are hidden. The one that is `held` stays with the pointer."""
        for part, handle in self.handles.items():
            handle.visible = part in places
            if part in places and part != held:
                handle.position, handle.wxyz = (
                    places[part].translation(),
                    places[part].rotation().wxyz,
                )

    def show_stance(self, stance: Stance) -> None:
        """The support's outline, with the centre of mass plumbed down to it; and the contacts."""
        colour, outline = GREEN if stance.balanced else RED, stance.support + LIFT
        below = np.r_[stance.centre[:2], outline[:, 2].mean() if len(outline) else self._floor]
        edges = np.stack([outline, np.roll(outline, 1, axis=0)], axis=1)
        self._lines.points = np.concatenate([edges, [[stance.centre, below]]]).astype(np.float32)
        self._lines.colors = np.array(colour, np.uint8)
        self._centre.position, self._centre.color = below, colour
        colours = [
            RED if c.depth > PRESSED else AMBER if c.other else GREEN for c in stance.contacts
        ]
        self._contacts.visible = bool(colours)
        if colours:
            with self.server.atomic():
                self._contacts.points = np.array([c.point for c in stance.contacts], np.float32)
                self._contacts.colors = np.array(colours, np.uint8)
