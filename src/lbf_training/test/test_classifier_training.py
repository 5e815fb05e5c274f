import numpy as np
import pytest

from lbf_classifier.model import SHAPE, Classifier
from lbf_training.classifier import frames, learning, scoring
from lbf_training.classifier.frames import HELD_OUT, TRAINING, Frames


def brightness_run(stream, seed, run):
    """A task that takes moments to learn, with one class far more common than the rest."""
    rng = np.random.default_rng([stream, seed, run])
    labels = rng.choice(5, 96, p=[0.6, 0.1, 0.1, 0.1, 0.1])
    images = rng.normal(labels.reshape(-1, 1, 1, 1, 1) / 4, 0.05, (96, 2, *SHAPE))
    return Frames(images.astype(np.float16), labels)


@pytest.mark.slow
def test_an_interrupted_training_ends_in_the_same_working_file(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "record", brightness_run)
    whole = learning.train(tmp_path / "whole", runs=4, epochs=16)

    def interrupted(steps, title, **_):
        yield from steps[:4]
        if title == "learning":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learning, "track", interrupted)
        learning.train(tmp_path / "resumed", runs=4, epochs=16)
    monkeypatch.setattr(learning, "record", None)  # nothing is recorded twice
    resumed = learning.train(tmp_path / "resumed", runs=4, epochs=16)

    assert resumed.read_bytes() == whole.read_bytes()
    images, labels = brightness_run(HELD_OUT, 0, 0)
    chosen = Classifier(resumed).probabilities(images[:, 0].astype(np.float32)).argmax(axis=1)
    assert (chosen == labels).mean() > 0.95


@pytest.mark.slow
def test_held_out_runs_differ_from_training_runs_of_the_same_seed(monkeypatch):
    monkeypatch.setattr(frames, "FRAMES", 2)
    first, again, held_out = (frames.record(s, 0, 0) for s in (TRAINING, TRAINING, HELD_OUT))
    assert first.features.shape == (2, len(frames.KINDS), *SHAPE)
    assert np.array_equal(first.features, again.features)
    assert not np.array_equal(first.features, held_out.features)


def test_mean_recall_weighs_every_skill_that_came_up_equally():
    confusion = [[90, 10, 0, 0], [1, 1, 0, 0], [0, 0, 5, 0], [0, 0, 0, 0]]
    score = scoring.summarise([[confusion, confusion]] * 2)["depth"]["stereo"]
    assert score["confusion"][0] == [180, 20, 0, 0]
    assert score["recall"] == [0.9, 0.5, 1.0, None]
    assert score["mean_recall"] == pytest.approx(0.8)
