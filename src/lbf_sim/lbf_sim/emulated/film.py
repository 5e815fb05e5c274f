"""Video files that stand in for the cameras."""

from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from lbf_camera.files import Cameras
from lbf_description.robot import load_robot
from lbf_sim.cameras import SIZE, StereoCameras
from lbf_sim.scene import scene_model

RATE = 10  # frames a second
NOISE = 4  # grey levels, new in each frame; or depth would take the cameras for frozen
STRIDE = 101  # px that the noise moves by each frame; a prime, so that it does not come round soon


def film_floor(folder: Path, seconds: float, neck_pitch: float) -> Cameras:
    """A still view from a standing robot, with the calibration of the cameras that took it."""
    rng, robot = np.random.default_rng(0), load_robot()
    qpos = np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, 0, neck_pitch, robot.home[2:]]
    with closing(StereoCameras(scene_model(robot, [], rng), rng)) as cameras:
        images = cameras.capture(qpos)
    paths = (folder / "one.avi", folder / "other.avi")
    for path, image in zip(paths, images, strict=True):
        noise = rng.integers(-NOISE, NOISE + 1, image.shape, np.int8)
        video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), RATE, SIZE, False)
        for frame in range(round(RATE * seconds)):
            video.write(cv2.add(image, np.roll(noise, STRIDE * frame), dtype=cv2.CV_8U))
        video.release()
    return Cameras(paths, cameras.calibration)
