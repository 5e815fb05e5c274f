"""What a video shows of the robot."""

import mujoco
import numpy as np

from lbf_description.robot import load_robot
from lbf_sim.panels import EYE_OFFSET
from lbf_sim.stage import stage_model
from lbf_sim.terrain import Box
from lbf_sim.video import in_the_way


def test_only_the_walls_between_the_camera_and_the_robot_are_seen_through():
    focus = np.array([0.0, 0.0, 0.25])
    places = [share * EYE_OFFSET[1] for share in (0.4, 0.7, -0.5)]
    walls = [("box", [Box((0.0, y, 1.0), (3.0, 0.02, 1.0))]) for y in places]
    model = stage_model(load_robot(), walls)
    mujoco.mj_kinematics(model, data := mujoco.MjData(model))
    hiding = in_the_way(model, data, focus)
    assert np.allclose(sorted(data.geom_xpos[hiding, 1]), sorted(places[:2]))
    assert (model.geom_rgba[hiding, 3] == 1).all()
