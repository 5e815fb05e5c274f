import json

import numpy as np
import pytest

from lbf_classifier.model import METADATA_KEY, SHAPE, SHIPPED, Classifier, features
from lbf_common.errors import InputError

SKILLS = ["walk", "get_down", "crawl", "get_up", "climb_wall"]
SKILLS += ["climb_platform", "rotate", "climb_stairs", "climb_block", "climb_box"]


def test_holes_do_not_change_the_nearness_of_a_patch():
    depth = np.full((192, 256), 0.4, np.float32)
    holed = np.where(np.indices(depth.shape).sum(axis=0) % 2, np.nan, depth)
    assert features(depth).shape == SHAPE
    np.testing.assert_allclose(features(holed), features(depth) * [[[1.0]], [[0.5]]], rtol=1e-5)


@pytest.mark.parametrize(
    ("depth", "expected"), [(-np.inf, [1, 1]), (np.inf, [0, 1]), (np.nan, [0, 0])]
)
def test_features_of_special_values(depth, expected):
    assert features(np.full((192, 256), depth))[:, 0, 0] == pytest.approx(expected)


def test_extremes_ignore_speckle():
    depth = np.linspace(0.3, 0.9, 192, dtype=np.float32)[:, None].repeat(256, axis=1)
    depth[:8, :8], depth[-8:, :8] = -np.inf, np.inf
    scores = Classifier()(depth)
    assert sum(scores.probabilities) == pytest.approx(1)
    assert (scores.nearest, scores.farthest) == pytest.approx((0.3, 0.9), abs=0.03)


def test_an_empty_image_gets_no_scores():
    scores = Classifier()(np.full((192, 256), np.nan, np.float32))
    assert scores.probabilities == [] and np.isnan(scores[1:]).all()


@pytest.mark.parametrize(
    ("stored", "problem"),
    [
        (None, "not an lbf classifier"),
        ({"version": 2, "skills": SKILLS}, "version"),
        ({"version": 1, "skills": SKILLS[:3]}, "ports: expected"),
        ({"version": 1, "skills": [*SKILLS[:3], "fly"]}, "unknown skill 'fly'"),
    ],
)
def test_a_mismatched_file_is_refused(stored, problem, tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(SHIPPED)
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(stored)} if stored else {})
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=problem):
        Classifier(tmp_path / "other.onnx")


def test_a_network_that_gives_nan_chooses_nothing(tmp_path):
    onnx = pytest.importorskip("onnx")
    model = onnx.load(SHIPPED)
    bias = next(part for part in model.graph.initializer if part.dims == [len(SKILLS)])
    bias.raw_data = np.full(len(SKILLS), np.nan, np.float32).tobytes()
    onnx.save(model, tmp_path / "nan.onnx")
    assert Classifier(tmp_path / "nan.onnx")(np.ones((192, 256), np.float32)).probabilities == []
