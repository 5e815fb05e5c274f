"""`doctor`, `calibrate zeros` and the camera node, on emulated devices and video files."""

import time
from contextlib import closing

import numpy as np
import pytest
from owner import film
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image

from lbf_bringup.graph import CAMERA, SIGHT
from lbf_cli import computer, doctor
from lbf_cli.main import main
from lbf_common.node import RELIABLE
from lbf_description.cameras import camera_in_torso
from lbf_description.robot import load_robot
from lbf_driver import devices as opening
from lbf_driver.zeros import read_zeros
from lbf_eval.runner import open_graph
from lbf_sim.emulated.robot import TICK_ANGLE, EmulatedRobot
from lbf_skills.sensed import Sensed


def pose(devices, joints, pitch_deg=0):
    attitude = Rotation.from_euler("y", [[pitch_deg]], degrees=True).as_matrix()
    devices.show(Sensed(joints[None], 0 * joints[None], attitude, np.zeros((1, 3))))


def doctor_says(capsys, check, folder, *flags):
    main(["doctor", "--emulated", str(folder), *flags])
    return next(line for line in capsys.readouterr().out.splitlines() if line.split()[1] == check)


@pytest.fixture
def devices(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "IMU_SHARE", 600.0)  # no physics keeps it fresh
    monkeypatch.setattr(computer, "ROOT", tmp_path)  # whatever is plugged into this machine
    with closing(
        EmulatedRobot(tmp_path / "robot", load_robot(), np.random.default_rng(4))
    ) as devices:
        pose(devices, load_robot().home)
        yield devices


def test_doctor_passes_a_sound_robot_and_writes_nothing(devices, tmp_path, capsys):
    film(tmp_path / "robot")
    assert main(["doctor", "--emulated", str(tmp_path / "robot")]) == 0
    assert capsys.readouterr().out.count("ok  ") == 11
    assert {(servo["torque"], servo["mode"]) for servo in devices.servos} == {(0, 3)}


def test_doctor_names_each_failure_with_its_cure(devices, tmp_path, capsys):
    film(tmp_path / "robot", swap=True)
    devices.servos[13].silent = True
    (tmp_path / "robot" / "latency_timer").write_text("16")
    assert main(["doctor", "--emulated", str(tmp_path / "robot"), "--backend", "onnxruntime"]) == 1
    failures = {
        line.split()[1]: line for line in capsys.readouterr().out.splitlines() if "FAIL" in line
    }
    cures = {
        "latency": "sudo tee",
        "servos": "right_knee",
        "cameras": "swapped",
        "depth": "`weights`",
    }
    assert failures.keys() == cures.keys()
    assert all(cure in failures[name] for name, cure in cures.items())


def test_doctor_finds_an_imu_turned_about_the_vertical_and_its_cure_works(
    devices, tmp_path, capsys, monkeypatch
):
    def hold(prompt):
        pose(devices, load_robot().home, 85 if "face down" in prompt else 4)
        time.sleep(0.5)  # the IMUs are polled on threads

    monkeypatch.setattr("builtins.input", hold)
    monkeypatch.setattr(doctor, "_policies", lambda *_: "")
    folder, both = tmp_path / "robot", ["--poses", "upright", "face_down"]
    devices.imu_mounts[0] = Rotation.from_euler("z", np.pi / 2).as_matrix() @ devices.imu_mounts[0]
    pose(devices, load_robot().home)
    assert "turn about the vertical" in doctor_says(capsys, "imu", folder)
    verdict, cure, _ = doctor_says(capsys, "imu", folder, *both).split("`")
    assert verdict.startswith("FAIL") and cure == "imu_turn_deg: [0,0,90,0,0,0]"
    (folder / "robot.yaml").write_text(f"/**/driver:\n  ros__parameters:\n    {cure}\n")
    assert doctor_says(capsys, "imu", folder, *both).startswith("ok    imu      within 5°")


def test_zeros_are_measured_in_the_jigs(devices, tmp_path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: pose(devices, np.zeros(30)))
    flags = ["--emulated", str(tmp_path / "robot"), "--config", str(tmp_path / "own")]
    assert main(["calibrate", "zeros", *flags]) == 0
    assert read_zeros(tmp_path / "own") == pytest.approx(devices.zeros * TICK_ANGLE, abs=1e-4)


def test_the_camera_node_feeds_depth_from_video_files(tmp_path):
    film(tmp_path)
    with open_graph({"camera": {"config": str(tmp_path)}}, [SIGHT[0], CAMERA]) as graph:
        depths, deadline = [], time.monotonic() + 30
        graph.nodes["camera"].create_subscription(Image, "depth/image", depths.append, RELIABLE)
        graph.spin_until(lambda: len(depths) >= 2 or time.monotonic() > deadline)
    depth = np.frombuffer(depths[-1].data, np.float32).reshape(192, 256)
    height = load_robot().standing_height + camera_in_torso(0.0, 0.9)[0][2]
    assert np.nanmedian(depth[90:102]) == pytest.approx(height / np.sin(0.9), abs=0.03)
