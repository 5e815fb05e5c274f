"""Calibration on rendered checkerboards, the files that hold it, and pairing of frames."""

import re
import time
from contextlib import closing
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_camera import capture
from lbf_camera.capture import MAX_SKEW, Pair, Shot
from lbf_camera.checkerboard import Views
from lbf_camera.exposure import Exposure, set_exposure
from lbf_camera.files import Cameras, read_cameras, write_cameras
from lbf_camera.settings import Shutter
from lbf_cli import doctor
from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_depth.calibration import calibrate_pair

SIZE, SQUARE = (640, 480), 0.025
LENSES = (
    (
        np.array([[345.0, 0, 337], [0, 344, 236], [0, 0, 1]]),
        np.array([-0.028, 0.011, -0.016, 0.008]),
    ),
    (
        np.array([[347.5, 0, 325], [0, 346, 250], [0, 0, 1]]),
        np.array([-0.016, -0.038, 0.066, -0.04]),
    ),
)
TURN, SHIFT = Rotation.from_rotvec([0.003, 0.011, 0.001]), np.array([-0.033, 0.0, 0.0])


@cache
def rays(eye):
    pixels = np.indices(SIZE, dtype=np.float32).T.reshape(1, -1, 2).copy()
    flat = cv2.fisheye.undistortPoints(pixels, *LENSES[eye]).reshape(-1, 2)
    return np.column_stack([flat, np.ones(len(flat))])


def render(rng):
    """Both eyes' view of a board of 10 by 7 squares, somewhere in front."""
    squares = np.pad(np.indices((7, 10)).sum(axis=0) % 2, 1, constant_values=1)
    texture = cv2.blur(np.kron(30 + 190 * squares, np.ones((20, 20))).astype(np.uint8), (3, 3))
    towards = Rotation.from_euler("xy", rng.uniform(-1, 1, 2) * [0.25, 0.45])
    place, tilt = (
        towards.apply([0, 0, rng.uniform(0.27, 0.36)]),
        towards * Rotation.from_rotvec(rng.uniform(-0.4, 0.4, 3)),
    )
    images = []
    for eye, (turn, shift) in enumerate([(Rotation.identity(), np.zeros(3)), (TURN, SHIFT)]):
        to_board = (turn * tilt).as_matrix()
        origin, directions = -(turn.apply(place) + shift) @ to_board, rays(eye) @ to_board
        hits = origin[:2] + directions[:, :2] * (-origin[2] / np.maximum(directions[:, 2:], 1e-3))
        texels = (hits / SQUARE * 20 + [120, 90]).reshape(*SIZE[::-1], 2).astype(np.float32)
        image = cv2.remap(texture, texels, None, cv2.INTER_LINEAR, borderValue=120)
        images.append((image + rng.normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8))
    return images


@pytest.fixture(scope="module")
def pairs():
    rng = np.random.default_rng(0)
    return [render(rng) for _ in range(16)]


def assert_recovered(lenses):
    for lens, (matrix, distortion) in zip(lenses, LENSES, strict=True):
        assert lens.matrix == pytest.approx(matrix, abs=1.5)
        grid = np.dstack([*np.meshgrid(*[np.linspace(-0.7, 0.7, 9)] * 2)]).reshape(1, -1, 2)
        ours = cv2.fisheye.distortPoints(grid, lens.matrix, lens.distortion) - lens.matrix[:2, 2]
        true = cv2.fisheye.distortPoints(grid, matrix, distortion) - matrix[:2, 2]
        assert np.linalg.norm(ours - true, axis=2).mean() < 1.0
    assert -lenses[1].projection[0, 3] / lenses[1].projection[0, 0] == pytest.approx(
        0.033, abs=3e-4
    )


@pytest.mark.slow
def test_calibration_recovers_the_lenses(pairs):
    views = Views((9, 6), SQUARE)
    for pair in pairs:
        views.offer(pair)
    with pytest.raises(InputError, match="only 0 places"):  # it was never still
        views.solve()
    for pair in pairs:
        views.offer(pair)
        views.offer(pair)
    result = views.solve()
    assert result.error < 0.5 and not result.swapped
    assert_recovered(result.lenses)


@pytest.mark.slow
def test_the_command_calibrates_from_videos_and_notices_a_swap(pairs, tmp_path, capsys):
    for eye, name in enumerate(("a.avi", "b.avi")):
        video = cv2.VideoWriter(
            str(tmp_path / name), cv2.VideoWriter.fourcc(*"MJPG"), 10, SIZE, False
        )
        for pair in pairs:
            for _ in range(2):
                video.write(pair[eye])
        video.release()
    videos = [str(tmp_path / name) for name in ("b.avi", "a.avi")]
    assert (
        main(["calibrate", "cameras", *videos, "--square", "0.025", "--config", str(tmp_path)]) == 0
    )
    assert "swapped" in capsys.readouterr().out
    paths, lenses = read_cameras(tmp_path)
    assert [path.name for path in paths] == ["a.avi", "b.avi"]
    assert_recovered(lenses)

    (left := tmp_path / "left.yaml").write_text(
        left.read_text().replace("equidistant", "plumb_bob")
    )
    with pytest.raises(InputError, match=r"left.yaml: distortion_model"):
        read_cameras(tmp_path)


class Device:
    """A V4L2 camera at 30 Hz that works while its link is there. The right one is dimmer."""

    longest = 5000  # exposure that it takes, in V4L2's units of 0.1 ms

    def __init__(self, path):
        self.path, self.alive = path, path.exists()
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 3, cv2.CAP_PROP_EXPOSURE: 156}
        self.get = self.controls.get

    def isOpened(self):
        return self.alive

    def set(self, control, value):
        if control == cv2.CAP_PROP_AUTO_EXPOSURE or self.get(cv2.CAP_PROP_AUTO_EXPOSURE) == 1:
            self.controls[control] = min(value, self.longest)

    def grab(self):
        time.sleep(1 / 30)
        self.alive &= self.path.exists()
        return self.alive

    def retrieve(self):
        light = self.get(cv2.CAP_PROP_EXPOSURE) / {"left": 30, "right": 37}[self.path.name]
        return True, np.full((8, 8, 3), min(255, 120 * light**0.6), np.uint8)

    def release(self):
        self.alive = False


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert result
    return result


def test_frames_are_paired_by_time_and_an_unplugged_camera_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "RETRY", 0.05)
    paths = [tmp_path / "left", tmp_path / "right"]
    with pytest.raises(InputError, match="no camera or video here"):
        Pair(paths, Shutter(), Device)
    for path in paths:
        path.mkdir()
    pair = Pair(paths, Shutter(), Device)
    shots = [wait_for(pair.newest) for _ in range(5)]
    assert all(abs(left.time - right.time) <= MAX_SKEW for left, right in shots)
    assert all(a[eye].time < b[eye].time for a, b in pairwise(shots) for eye in (0, 1))

    paths[1].rmdir()
    assert "right has stopped" in wait_for(lambda: pair.problem)
    time.sleep(0.2)
    assert pair.newest() is None
    paths[1].mkdir()
    assert wait_for(pair.newest)
    pair.close()


def test_exposure_is_fixed_and_matched_and_set_again_after_unplugging(tmp_path, monkeypatch):
    monkeypatch.setattr(capture, "RETRY", 0.05)
    paths, opened = [tmp_path / "left", tmp_path / "right"], {}

    def opener(path):
        opened[path.name] = Device(path)
        return opened[path.name]

    def matched():
        pair.newest()
        left, right = (opened[path.name].get(cv2.CAP_PROP_EXPOSURE) for path in paths)
        return left == 30 and 35 <= right <= 39

    for path in paths:
        path.mkdir()
    with closing(Pair(paths, Shutter(), opener)) as pair:
        wait_for(lambda: matched() and not pair.exposure.problem)
        paths[0].rmdir()
        wait_for(lambda: not opened["left"].path.exists() and not opened["left"].isOpened())
        paths[0].mkdir()
        wait_for(lambda: opened["left"].isOpened() and matched())


def test_an_exposure_that_the_camera_clamps_is_noticed_and_zero_is_automatic(tmp_path):
    device = Device(tmp_path)
    device.longest = 100
    assert set_exposure(device, 10.0) and not set_exposure(device, 20.0)
    assert set_exposure(device, 0.0) and device.get(cv2.CAP_PROP_AUTO_EXPOSURE) == 3


@pytest.mark.parametrize(
    ("greys", "problem", "right"),
    [
        ((120, 118), "", 3.0),
        ((12, 12), "raise exposure_ms", 3.0),
        ((250, 250), "lower exposure_ms", 3.0),
        ((120, 0), "the right image is 99% darker", 4.8),
    ],
)
def test_bad_exposure_is_named_and_the_trim_is_bounded(greys, problem, right):
    exposure = Exposure(3.0)
    for second in range(20):
        exposure.see(second, [np.full((8, 8), grey) for grey in greys])
    assert problem in exposure.problem and bool(problem) == bool(exposure.problem)
    assert exposure.milliseconds == pytest.approx([3.0, right])


def test_an_image_midway_between_two_of_the_other_eye_is_given_once(tmp_path):
    (tmp_path / "left").mkdir(), (tmp_path / "right").mkdir()
    (pair := Pair([tmp_path / "left", tmp_path / "right"], Shutter(), Device)).close()
    lefts, rights = (eye.shots for eye in pair._eyes)
    lefts.clear(), rights.clear()
    image = np.ones((8, 8))
    lefts.append(Shot(1.0, image)), rights.append(Shot(1.016, image))
    assert pair.newest()
    lefts.append(Shot(1.033, image))
    assert pair.newest() is None


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ([], r"ok +cameras +stereo matches; exposure 3.0 and 3.\d ms"),
        (["--exposure-ms", "20"], r"FAIL +cameras +the left camera does not take .* 20.0 ms"),
    ],
)
def test_doctor_reports_the_exposure(tmp_path, monkeypatch, capsys, flags, line):
    texture = cv2.resize(np.random.default_rng(0).uniform(0.3, 1.7, (80, 112, 1)), (670, 480))

    class Camera(Device):
        longest = 100

        def retrieve(self):
            view = texture[:, 30:] if self.path.name == "right" else texture[:, :640]
            grey = cv2.convertScaleAbs(view, alpha=float(super().retrieve()[1].mean()))
            return True, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)

    paths = (tmp_path / "left", tmp_path / "right")
    for path in paths:
        path.mkdir()
    write_cameras(
        tmp_path, Cameras(paths, calibrate_pair(SIZE, *[LENSES[0]] * 2, np.eye(3), SHIFT))
    )
    monkeypatch.setattr(cv2, "VideoCapture", lambda name, _: Camera(Path(name)))
    monkeypatch.setattr(doctor, "CAMERA_PATIENCE", 2.0 if flags else 20.0)
    main(["doctor", "--emulated", str(tmp_path), *flags])
    assert re.search(line, capsys.readouterr().out)
