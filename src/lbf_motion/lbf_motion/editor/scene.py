"""The editor's 3D view: robot, obstacle, handles, and what the pose's balance rests on."""

import mink
import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import EFFECTORS, load_robot
from lbf_motion.checks import PRESSED
from lbf_motion.editor.moves import TORSO
from lbf_motion.staging import stage
from lbf_motion.statics import Stance
from lbf_sim.stage import stage_model
from lbf_sim.terrain import floor_level
from lbf_sim.webpage import WebPage
from lbf_skills.skill import Skill

EYE = np.array([0.4, -0.8, 0.25])  # m from the middle of the motion
GREEN, AMBER, RED = (40, 200, 90), (250, 170, 30), (240, 40, 40)
LIFT = np.array([0, 0, 0.002])  # m, so that lines on a surface do not flicker


class Scene(WebPage):
    def __init__(self, skill: Skill, middle: Array) -> None:
        boxes = stage(skill)
        model = stage_model(load_robot(), [(skill.terrain.type if skill.terrain else "", boxes)])
        super().__init__(model, tracking=False)
        scene, camera = self.server.scene, self.server.initial_camera
        camera.position, camera.look_at = middle + EYE, middle * [1, 1, 0.6]
        self._floor = floor_level(boxes)
        self.handles = {
            part: scene.add_transform_controls(
                f"/handles/{part}",
                0.11 if part == TORSO else 0.07,
                disable_rotations=True,
                depth_test=False,
            )
            for part in (TORSO, *EFFECTORS)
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
