"""Files in version 1 of each format still mean what they did. Never write them again.

Commit 18b0238 wrote those in version1/, or read those that are typed; meaning.json is what it made
of them. The cameras' files are tested in lbf_camera, and the report beside a whole run.
"""

import hashlib
import json

import numpy as np
import pytest
from runs import ROOT, VERSION_1

from lbf_classifier.model import Classifier
from lbf_description.robot import load_robot
from lbf_driver.zeros import read_zeros
from lbf_sim.course import load_course
from lbf_skills.catalogue import load_catalogue
from lbf_skills.policy_file import load_policy
from lbf_training.dataset.store import find_runs, read_run

MEANING = json.loads((VERSION_1 / "meaning.json").read_text())
CART = ROOT / "examples" / "cart"
# If the example is trained again, move these files to version1/ first.
DIGESTS = {
    "cart_exit.yaml": "72fb0219",
    "cart_exit.onnx": "7be0abd0",
    "classifier.onnx": "614c6d4a",
}


@pytest.mark.parametrize("name", ["typed", "edited", "imported"])
def test_skills(name):
    skill = load_catalogue(VERSION_1 / "skills")[name]
    assert skill.model_dump(mode="json", exclude_defaults=True) == MEANING[name]


def test_course():
    course = load_course(str(VERSION_1 / "course.yaml"))
    assert course.model_dump(mode="json", exclude_defaults=True) == MEANING["course"]


def test_policy_and_classifier():
    for name, digest in DIGESTS.items():
        assert hashlib.sha256((CART / name).read_bytes()).hexdigest().startswith(digest)
    catalogue = load_catalogue(CART)
    policy, classifier = (
        load_policy(catalogue, "cart_exit", load_robot()),
        Classifier(None, catalogue),
    )
    width = sum(size for _, size in policy.spec.observation)
    action = policy(np.zeros((1, width), np.float32))
    assert action[0, :3] == pytest.approx(MEANING["action"], abs=1e-3)
    scores = classifier(np.full((96, 128), 0.3, np.float32)).probabilities
    by_skill = dict(zip(classifier.skills, scores, strict=True))
    assert by_skill == pytest.approx(MEANING["scores"], abs=1e-3)


def test_zeros():
    motors = np.arange(30)
    assert read_zeros(VERSION_1 / "config") == pytest.approx(1e-5 * motors + motors % 2 * 3)


def test_dataset():
    (run,) = find_runs(VERSION_1 / "dataset")
    ((depth, label),) = read_run(run)
    assert label == "walk"
    np.testing.assert_array_equal(depth, [[np.nan, -np.inf], [np.inf, 0.5]])
