"""The camera and depth nodes, on video files."""

import time

import numpy as np
import pytest
from rclpy.time import Time
from sensor_msgs.msg import Image

from lbf_bringup.graph import CAMERA, SIGHT
from lbf_camera.files import write_cameras
from lbf_common.node import NANOSECONDS, RELIABLE, to_nanoseconds
from lbf_eval.runner import open_graph

pytest.importorskip("mujoco")
from lbf_sim.emulated.film import film_floor


def test_a_still_scene_goes_on_giving_depth_when_the_clock_steps_back(tmp_path, monkeypatch):
    write_cameras(tmp_path, film_floor(tmp_path, 40, neck_pitch=0.9))
    with open_graph({"camera": {"config": str(tmp_path)}}, [SIGHT[0], CAMERA]) as graph:
        camera, depths, deadline = graph.nodes["camera"], [], time.monotonic() + 30
        camera.create_subscription(Image, "depth/image", depths.append, RELIABLE)
        graph.spin_until(lambda: len(depths) >= 3 or time.monotonic() > deadline)
        before, true_time = len(depths), time.time
        monkeypatch.setattr(time, "time", lambda: true_time() - 3600)
        monkeypatch.setattr(
            camera.get_clock(), "now", lambda: Time(nanoseconds=round(time.time() * NANOSECONDS))
        )
        graph.spin_until(lambda: len(depths) >= before + 12 or time.monotonic() > deadline)
    assert len(depths) >= before + 12
    stamps = [to_nanoseconds(depths[i].header.stamp) / NANOSECONDS for i in (0, -1)]
    assert stamps == pytest.approx([true_time(), true_time() - 3600], abs=60)
    assert all(np.isfinite(np.frombuffer(d.data, np.float32)).mean() > 0.5 for d in depths)
