import numpy as np
import pytest
import torch

from lbf_classifier.model import SHAPE, SHIPPED, Classifier
from lbf_training.classifier import frames, learning, scoring
from lbf_training.classifier.frames import HELD_OUT, TRAINING, Frames
from lbf_training.classifier.resnet import pretrained
from lbf_training.classifier.situations import SKILLS


def brightness(seed, count):
    """A task that takes moments to learn, with one class far more common than the rest."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(5, count, p=[0.6, 0.1, 0.1, 0.1, 0.1])
    images = rng.normal(labels.reshape(-1, 1, 1, 1, 1) / 4, 0.05, (count, 2, *SHAPE))
    return Frames(images.astype(np.float16), np.array(SKILLS)[labels])


@pytest.mark.slow
def test_an_interrupted_training_ends_in_the_same_working_file(tmp_path, monkeypatch):
    def learn(name):
        recipe, out = learning.Recipe(0, 16, 4e-3), tmp_path / f"{name}.onnx"
        learning.learn(brightness(0, 384), SKILLS, recipe, 0, out.with_suffix(".pt"), out)
        return out

    def interrupted(title, steps):
        yield from steps[:4]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(learning, "tracked", interrupted)
        learn("resumed")
    assert (resumed := learn("resumed")).read_bytes() == learn("whole").read_bytes()
    assert np.trace(scoring.count(Classifier(resumed), brightness(1, 100), SKILLS)[0]) > 95


def test_fine_tuning_begins_as_the_shipped_classifier():
    images = np.random.default_rng(0).random((4, *SHAPE), np.float32)
    with torch.no_grad():
        logits = pretrained(SHIPPED, len(SKILLS) + 1).eval()(torch.from_numpy(images))
    expected = Classifier().probabilities(images)
    assert logits[:, :-1].softmax(1).numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_held_out_runs_differ_from_training_runs_of_the_same_seed(monkeypatch):
    monkeypatch.setattr(frames, "FRAMES", 2)
    first, again, held_out = (frames.record(s, 0, 0) for s in (TRAINING, TRAINING, HELD_OUT))
    assert first.features.shape == (2, len(frames.KINDS), *SHAPE)
    assert np.array_equal(first.features, again.features)
    assert not np.array_equal(first.features, held_out.features)


def test_mean_recall_weighs_every_skill_that_came_up_equally():
    confusion = [[90, 10, 0, 0], [1, 1, 0, 0], [0, 0, 5, 0], [0, 0, 0, 0]]
    score = scoring.summarise([[confusion, confusion]] * 2, SKILLS[:4])["depth"]["stereo"]
    assert score["confusion"][0] == [180, 20, 0, 0]
    assert score["recall"] == [0.9, 0.5, 1.0, None]
    assert score["mean_recall"] == pytest.approx(0.8)
