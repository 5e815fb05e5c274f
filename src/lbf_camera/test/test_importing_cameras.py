"""`calibrate cameras --from`, on files as other programs write them."""

import os
import pickle
import re

import cv2
import numpy as np
import pytest

from lbf_camera.files import read_cameras, read_lenses, write_lenses
from lbf_camera.importing import import_lenses
from lbf_cli.main import main
from lbf_common.errors import InputError
from lbf_common.files import lock_folder
from lbf_depth.baseline import baseline_of

pytest.importorskip("mujoco")
from lbf_sim.emulated.film import film_floor

# What `calibrate cameras` wrote at version 1, for each side and its P[0, 3].
VERSION_1 = """image_width: 640
image_height: 480
camera_name: {}
distortion_model: equidistant
camera_matrix:
  rows: 3
  cols: 3
  data: [345.0, 0.0, 337.0, 0.0, 344.0, 236.0, 0.0, 0.0, 1.0]
distortion_coefficients:
  rows: 1
  cols: 4
  data: [-0.03, 1.0e-05, 0.0, 0.0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [0.99995, 0.0, 0.01, 0.0, 1.0, 0.0, -0.01, 0.0, 0.99995]
projection_matrix:
  rows: 3
  cols: 4
  data: [300.0, 0.0, 319.5, {}, 0.0, 300.0, 239.5, 0.0, 0.0, 0.0, 1.0, 0.0]
"""


@pytest.fixture(scope="module")
def cameras(tmp_path_factory):
    return film_floor(tmp_path_factory.mktemp("film"), 0.3, neck_pitch=0.9)


@pytest.fixture
def makers(cameras):
    """As ToddlerBot's calibration.pkl, whose first camera is the right one."""
    left, right = cameras.lenses
    return {
        "K1": right.matrix,
        "D1": right.distortion[:, None],
        "K2": np.asfortranarray(left.matrix),
        "D2": left.distortion[:, None].astype(np.float32),
        "R": left.rotation.T @ right.rotation,
        "T": left.rotation.T @ [[baseline_of(left, right)], [0], [0]],
    }


def assert_same(lenses, expected):
    for lens, other in zip(lenses, expected, strict=True):
        for name, value in vars(other).items():
            np.testing.assert_allclose(getattr(lens, name), value, atol=1e-4)


def write_opencv(path, values):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in values.items():
        storage.write(key, value)
    storage.release()
    assert path.read_text().startswith("%YAML:1.0")


def calibrate(source, config, *devices):
    arguments = [*devices, "--from", source, "--config", config]
    return main(["calibrate", "cameras", *map(str, arguments)])


@pytest.mark.parametrize("protocol", [3, 4, 5, "opencv", "ros"])
def test_each_format_gives_the_same_lenses(cameras, makers, tmp_path, protocol):
    path = tmp_path / "calibration.yml"
    if protocol == "opencv":
        write_opencv(path, makers)
    elif protocol == "ros":
        write_lenses(path, cameras.lenses)
    else:
        path.write_bytes(pickle.dumps(makers, protocol))
    assert_same(import_lenses(path), cameras.lenses)


@pytest.mark.parametrize("order", [1, -1])
def test_the_images_tell_which_camera_is_the_left(cameras, makers, tmp_path, order):
    (source := tmp_path / "calibration.pkl").write_bytes(pickle.dumps(makers))
    assert calibrate(source, tmp_path, *cameras.paths[::order]) == 0
    paths, lenses = read_cameras(tmp_path)
    assert paths == cameras.paths
    assert_same(lenses, cameras.lenses)


def test_the_calibration_of_another_pair_is_refused(cameras, makers, tmp_path, capsys):
    makers["K1"] = makers["K1"] + [[0, 0, 0], [0, 0, 14], [0, 0, 0]]
    (source := tmp_path / "calibration.pkl").write_bytes(pickle.dumps(makers))
    assert calibrate(source, tmp_path / "config", *cameras.paths) == 2
    assert "fits only the pair" in capsys.readouterr().err
    assert not list((tmp_path / "config").iterdir())


def test_with_no_cameras_only_the_lenses_are_written_and_by_one_command_at_a_time(
    cameras, makers, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("lbf_camera.capture.BY_PATH", tmp_path / "none")
    write_opencv(source := tmp_path / "stereo.yml", makers)
    with lock_folder(tmp_path):
        assert calibrate(source, tmp_path) == 2
    assert "another lbf command" in capsys.readouterr().err
    assert calibrate(source, tmp_path) == 0
    assert_same(read_lenses(tmp_path), cameras.lenses)
    assert not (tmp_path / "cameras.yaml").exists()


def test_a_pickle_runs_no_code(tmp_path):
    class Making:
        def __init__(self, *call):
            self.__reduce_ex__ = lambda _: call

    for making in (
        Making(os.mkdir, (str(tmp_path / "ran"),)),
        Making(np.save, (str(tmp_path / "ran"), 1)),
    ):
        (path := tmp_path / "calibration.pkl").write_bytes(pickle.dumps({"K1": making}))
        with pytest.raises(InputError, match=r"asks to run|K1 is not an array"):
            import_lenses(path)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("key", "change", "problem"),
    [
        ("K1", lambda _: None, "has no K1"),
        ("K1", lambda k: 2 * k, "not made at 640x480"),
        ("K1", lambda k: k.astype(object), "K1 is not an array of numbers"),
        ("D2", lambda _: np.zeros(5), "4 finite numbers, of OpenCV's fisheye model"),
        ("R", lambda r: -r, "not a rotation"),
        ("T", lambda t: 1000 * t, "in metres"),
        ("T", lambda t: 0 * t, "calibrate the cameras"),
    ],
)
def test_a_wrong_calibration_is_named(makers, tmp_path, key, change, problem):
    (path := tmp_path / "c.pkl").write_bytes(pickle.dumps(makers | {key: change(makers[key])}))
    with pytest.raises(InputError, match=problem):
        import_lenses(path)


def test_a_pickle_cut_anywhere_is_refused(makers, tmp_path):
    for length in range(0, len(whole := pickle.dumps(makers)), 7):
        (path := tmp_path / "c.pkl").write_bytes(whole[:length])
        with pytest.raises(InputError, match=re.escape(str(path))):
            import_lenses(path)


def test_version_1_keeps_its_meaning_also_in_opencvs_dialect(makers, tmp_path):
    for side, offset in (("left", -0.0), ("right", -9.9)):
        (tmp_path / f"{side}.yaml").write_text(VERSION_1.format(side, offset))
    (tmp_path / "cameras.yaml").write_text("{version: 1, left: /dev/a, right: /dev/b}\n")
    paths, lenses = read_cameras(tmp_path)
    assert [path.name for path in paths] == ["a", "b"]
    assert baseline_of(*lenses) == pytest.approx(0.033) and lenses[0].distortion[1] == 1e-5

    left = lenses[0]
    arrays = {"camera_matrix": left.matrix, "distortion_coefficients": left.distortion[None]}
    arrays |= {"rectification_matrix": left.rotation, "projection_matrix": left.projection}
    about = {"image_width": 640, "image_height": 480, "distortion_model": "equidistant"}
    write_opencv(tmp_path / "left.yaml", about | arrays)
    assert_same(read_lenses(tmp_path), lenses)
    write_opencv(tmp_path / "left.yaml", makers)
    with pytest.raises(InputError, match="calibrate cameras --from"):
        read_cameras(tmp_path)
