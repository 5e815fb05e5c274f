"""From a raw 640x480 pair to scores and an updated map, on one core, along `paper1`."""

import time
from argparse import Namespace
from contextlib import closing

import numpy as np

from lbf_classifier.model import Classifier
from lbf_cli.benchmarks import Figure, figure
from lbf_depth.backends import OpenCvBackend
from lbf_depth.rectify import Rectifier
from lbf_depth.stereo import Stereo
from lbf_description.robot import load_robot
from lbf_mapper.cloud import Viewpoint
from lbf_mapper.mapper import Mapper
from lbf_sim.cameras import StereoCameras
from lbf_sim.course import lay_out, load_course
from lbf_sim.scene import scene_model
from lbf_sim.terrain import terrain_boxes
from lbf_skills.catalogue import load_catalogue

DISTANCES = np.linspace(0.15, 0.65, 10)  # m before each obstacle
ROUNDS = 5


def measure(args: Namespace) -> Figure:
    rng, robot, walk = np.random.default_rng(0), load_robot(), load_catalogue()["walk"].gait
    assert walk
    obstacles = lay_out(load_course("paper1"), rng)
    places = [[*o.to_world([-d, 0]), robot.standing_height] for o in obstacles for d in DISTANCES]
    with closing(StereoCameras(scene_model(robot, terrain_boxes(obstacles), rng), rng)) as cameras:
        pairs = [
            cameras.capture(np.r_[xyz, 1, 0, 0, 0, walk.gaze, robot.home[2:]]) for xyz in places
        ]
    backend, classify, mapper = OpenCvBackend(), Classifier(), Mapper()
    stereo, rectify = (
        Stereo(*cameras.calibration, backend),
        Rectifier(*cameras.calibration, backend.size),
    )
    whole, alone = [], []
    for place, pair in list(zip(places, pairs, strict=True)) * ROUNDS:
        rectified = rectify(*pair)
        view = Viewpoint(np.array(place), np.eye(3), np.array(walk.gaze), robot.standing_height)
        began = time.process_time()
        depth = stereo.depth(*pair).image
        classify(depth)
        mapper.see(depth, stereo.camera, view, 0.0)
        whole.append((between := time.process_time()) - began)
        backend.disparity(*rectified)
        alone.append(time.process_time() - between)
    return figure(len(whole) / sum(whole), "Hz", len(alone) / sum(alone))
