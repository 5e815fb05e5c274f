"""A motion as a sheet of stills."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_common.files import write_atomic
from lbf_description.mjcf import robot_mjcf
from lbf_description.robot import TICK, load_robot
from lbf_sim.opengl import needing_opengl
from lbf_sim.terrain import Box, add_terrain

WIDTH, HEIGHT, COLUMNS, STILLS = 240, 220, 6, 24


def draw_filmstrip(
    qpos: Array, boxes: Sequence[Box], path: Path, times: Sequence[float] = ()
) -> None:
    """Write a PNG of evenly spaced frames, seen from the robot's right. A row of `qpos` is a tick,
    unless `times` says otherwise.
    """
    stills = min(len(qpos), STILLS)
    spec = mujoco.MjSpec.from_string(robot_mjcf(load_robot()))
    floor, *obstacles = add_terrain(spec, list(boxes))
    floor.rgba = [0.55, 0.55, 0.55, 1]
    for geom in obstacles:
        geom.rgba = [0.7, 0.5, 0.25, 0.6]
    spec.visual.headlight.ambient = [0.5] * 3
    model = spec.compile()
    data, camera = mujoco.MjData(model), mujoco.MjvCamera()
    camera.distance, camera.azimuth, camera.elevation = 0.85, 100, -12
    sheet = np.zeros((-(-stills // COLUMNS) * HEIGHT, COLUMNS * WIDTH, 3), np.uint8)
    with needing_opengl("a filmstrip needs"):
        renderer = mujoco.Renderer(model, HEIGHT, WIDTH)
    with renderer:
        for i, tick in enumerate(np.linspace(0, len(qpos) - 1, stills).astype(int)):
            data.qpos = qpos[tick]
            mujoco.mj_forward(model, data)
            camera.lookat = [*qpos[tick, :2], (qpos[:, 2].mean() + qpos[tick, 2]) / 2]
            renderer.update_scene(data, camera)
            still = cv2.cvtColor(renderer.render(), cv2.COLOR_RGB2BGR)
            cv2.putText(
                still,
                f"{times[tick] if times else tick * TICK:.2f} s",
                (4, 14),
                0,
                0.4,
                (255, 255, 255),
            )
            top, left = i // COLUMNS * HEIGHT, i % COLUMNS * WIDTH
            sheet[top : top + HEIGHT, left : left + WIDTH] = still
    write_atomic(path, cv2.imencode(".png", sheet)[1].tobytes())
