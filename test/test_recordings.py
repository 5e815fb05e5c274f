"""From a bag recorded in simulation to a classifier that drives a course."""

import shutil
import tracemalloc
from collections import Counter

import pytest
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from runs import lbf

from lbf_cli.main import main
from lbf_common.bags import Bag
from lbf_depth.messages import STEREO_TOPICS
from lbf_operator.topics import typestore
from lbf_training.classifier import learning

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bags(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bags")
    for seed in (1, 2):
        assert lbf("sim", "--course", "chair", "--seed", seed, "--record", folder).returncode == 0
    return sorted(folder.iterdir())


def convert(out, *bags):
    assert main(["dataset", *map(str, bags), "--out", str(out)]) == 0
    return {file.relative_to(out).parts[1:]: file.read_bytes() for file in out.glob("*/*/*.png")}


@pytest.fixture(scope="module")
def frames(bags, tmp_path_factory):
    return convert(tmp_path_factory.mktemp("whole"), bags[0])


def test_the_labels_are_the_skills_that_ran(frames):
    counts = Counter(skill for skill, _ in frames)
    assert set(counts) - {"walk"} == {"get_down", "crawl", "get_up"}


@pytest.mark.thorough
def test_the_tuned_classifier_drives_a_course(bags, tmp_path, monkeypatch, capsys):
    convert(tmp_path / "data", *bags)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(learning, "FINE_TUNING", learning.FINE_TUNING._replace(runs=4, epochs=3))
    (tmp_path / "mine").mkdir()
    assert main(["train", "classifier", "--data", "data", "--skills", "mine", "--adopt"]) == 0
    printed = capsys.readouterr().out
    assert sum(f"held out: {bag.name}\n" in printed for bag in bags) == 1
    assert (tmp_path / "runs/classifier/confusion.png").read_bytes().startswith(b"\x89PNG")
    assert lbf("sim", "--course", "chair", "--seed", 3, "--skills", "mine").returncode == 0
    (tmp_path / "mine/classifier.onnx").write_bytes(b"broken")  # so it is the one in use
    assert "mine/classifier.onnx" in lbf("sim", "--skills", "mine").stderr


def test_sqlite_gives_the_same_frames(bags, frames, tmp_path):
    copy = Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin.SQLITE3)
    with Reader(bags[0]) as reader, copy:
        store = typestore()
        channels = {
            c.id: copy.add_connection(c.topic, c.msgtype, typestore=store)
            for c in reader.connections
        }
        for connection, time, data in reader.messages():
            copy.write(channels[connection.id], time, data)
    assert convert(tmp_path / "data", tmp_path / "bag") == frames


def test_a_truncated_bag_gives_its_readable_part_or_an_error(bags, frames, tmp_path, capsys):
    (file,) = bags[0].glob("*.mcap")
    (cut := tmp_path / "cut.mcap").write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    part = convert(tmp_path / "data", cut)
    assert "cut short" in capsys.readouterr().out
    assert 10 < len(part) < len(frames)
    assert all(frames[key] == image for key, image in part.items() if key in frames)
    cut.write_bytes(file.read_bytes()[:300])
    assert main(["dataset", str(cut), "--out", str(tmp_path / "none")]) == 2
    assert "cut.mcap is cut short" in capsys.readouterr().err


def test_reading_holds_no_more_of_a_longer_bag(bags, tmp_path):
    def peak(folder):
        tracemalloc.start()
        count = sum(1 for _ in Bag(folder).messages(STEREO_TOPICS))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return count, most

    for part in range(3):
        shutil.copy(next(bags[0].glob("*.mcap")), tmp_path / f"long_{part}.mcap")
    (count, most), (more, then) = peak(bags[0]), peak(tmp_path)
    assert more == 3 * count and then < 1.5 * most < 30e6
