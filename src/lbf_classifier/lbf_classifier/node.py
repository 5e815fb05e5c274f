"""The classifier node: answers every depth image with a score for each skill."""

import math
import time
from pathlib import Path
from typing import Any

from cv_bridge import CvBridge
from sensor_msgs.msg import Image

from lbf_classifier.model import Classifier, Scores
from lbf_common.node import ERROR, OK, RELIABLE, WARN, Health, LbfNode, run_node
from lbf_common.settings import SKILLS
from lbf_interfaces.msg import SkillScores
from lbf_skills.catalogue import load_catalogue

SILENCE = 3.0  # s of wall time without an answer that is worth a warning


class ClassifierNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("classifier", **node_kwargs)
        path = self.declare("model", "", "an ONNX file; empty: that of `skills`", read_only=True)
        catalogue = load_catalogue(self.declare("skills", "", SKILLS, read_only=True))
        self._classifier, self._bridge = (
            Classifier(Path(path) if path else None, catalogue),
            CvBridge(),
        )
        self._health, self._answered = Health(), -math.inf
        self._scores = self.create_publisher(SkillScores, "skill_scores", RELIABLE)
        self.create_subscription(Image, "depth/image", self._on_depth, RELIABLE)

    def health(self) -> Health:
        silent = time.monotonic() - self._answered > SILENCE
        return Health(WARN, "waiting for depth/image") if silent else self._health

    def _on_depth(self, image: Image) -> None:
        self._answered, scores = time.monotonic(), Scores([])
        fault = f"depth/image: encoding is {image.encoding!r}; send 32FC1"
        if image.encoding == "32FC1":
            scores = self._classifier(self._bridge.imgmsg_to_cv2(image))
            fault = "the depth image is unusable, or the network's output not finite"
        self._scores.publish(
            SkillScores(
                header=image.header,
                skills=self._classifier.skills,
                scores=scores.probabilities,
                nearest=scores.nearest,
                farthest=scores.farthest,
            )
        )
        figures = {"milliseconds": f"{1000 * (time.monotonic() - self._answered):.1f}"}
        usable = bool(scores.probabilities)
        self._health = Health(OK if usable else ERROR, "running" if usable else fault, figures)


def main() -> int:
    return run_node(ClassifierNode)
