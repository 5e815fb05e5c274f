"""The classifier node: answers every depth image with skill scores and the edges in it."""

import math
import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from lbf_classifier.cloud import Viewpoint
from lbf_classifier.edge import Edge
from lbf_classifier.geometry import Survey, Surveyor
from lbf_classifier.model import Classifier, Scores
from lbf_common.errors import InputError
from lbf_common.node import ERROR, OK, RELIABLE, WARN, Health, LbfNode, run_node, to_nanoseconds
from lbf_common.settings import SKILLS
from lbf_common.timeline import Timeline
from lbf_depth.messages import PINHOLE, from_camera_info
from lbf_description.robot import RATE_HZ
from lbf_interfaces import msg
from lbf_skills.catalogue import load_catalogue

MEMORY = 2 * RATE_HZ  # states
MAX_GAP = 30_000_000  # ns between a capture and the state that stands for it
SILENCE = 3.0  # s of wall time without an answer that is worth a warning


class ClassifierNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("classifier", **node_kwargs)
        path = self.declare("model", "", "an ONNX file; empty: that of `skills`", read_only=True)
        catalogue = load_catalogue(self.declare("skills", "", SKILLS, read_only=True))
        self._classifier = Classifier(Path(path) if path else None, catalogue)
        self._survey = Surveyor()
        self._bridge = CvBridge()
        self._states: deque[tuple[int, msg.PolicyState]] = deque(maxlen=MEMORY)
        self._timeline = Timeline()
        self._waiting: tuple[Image, CameraInfo] | None = None
        self._answer: tuple[msg.SkillScores, msg.Obstacle] | None = None
        self._health, self._answered = Health(), -math.inf
        self._scores = self.create_publisher(msg.SkillScores, "skill_scores", RELIABLE)
        self._obstacles = self.create_publisher(msg.Obstacle, "obstacle", RELIABLE)
        self.create_subscription(msg.PolicyState, "policy/state", self._on_state, RELIABLE)
        self.subscribe_paired(
            {"depth/image": Image, "depth/camera_info": CameraInfo}, self._on_depth
        )

    def health(self) -> Health:
        if time.monotonic() - self._answered > SILENCE:
            return Health(WARN, f"waiting for {'policy/state' if self._waiting else 'depth/image'}")
        return self._health

    def _on_state(self, state: msg.PolicyState) -> None:
        self._timeline.advance(_time(state))
        self._states.append((self._timeline.now, state))
        self._answer_if_ready()

    def _on_depth(self, image: Image, info: CameraInfo) -> None:
        self._waiting = (image, info)
        self._answer_if_ready()

    def _answer_if_ready(self) -> None:
        """An image waits for the states to catch up, so the order of arrival does not matter."""
        if not self._waiting or not self._states:
            return
        image, info = self._waiting
        if self._timeline.time_of(_time(image)) > self._timeline.now:
            return
        self._waiting, self._answered = None, time.monotonic()
        if self._answer is None or self._answer[0].header.stamp != image.header.stamp:
            self._answer = self._interpret(image, info)
        self._scores.publish(self._answer[0])
        self._obstacles.publish(self._answer[1])

    def _interpret(self, image: Image, info: CameraInfo) -> tuple[msg.SkillScores, msg.Obstacle]:
        try:
            scores, found = self._look(image, info)
            fault = ""
        except InputError as error:
            scores, found, fault = Scores([]), Survey([], math.nan), str(error)
        figures = {
            "edges": len(found.edges),
            "milliseconds": f"{1000 * (time.monotonic() - self._answered):.1f}",
        }
        self._health = Health(ERROR if fault else OK, fault or "running", figures)
        return (
            msg.SkillScores(
                header=image.header,
                skills=self._classifier.skills,
                scores=scores.probabilities,
                nearest=scores.nearest,
                farthest=scores.farthest,
            ),
            msg.Obstacle(
                header=Header(stamp=image.header.stamp, frame_id="odom"),
                edges=[_edge_message(edge) for edge in found.edges],
                free=found.free,
            ),
        )

    def _look(self, image: Image, info: CameraInfo) -> tuple[Scores, Survey]:
        if image.encoding != "32FC1":
            raise InputError(f"depth/image: encoding is {image.encoding!r}; send 32FC1")
        depth = self._bridge.imgmsg_to_cv2(image)
        scores = self._classifier(depth)
        if not scores.probabilities:
            raise InputError("the depth image is unusable, or the network's output not finite")
        camera = from_camera_info(info, PINHOLE)
        if camera.size != depth.shape[::-1] or not camera.projection[0, 0] > 0:
            raise InputError("depth/camera_info does not describe depth/image")
        captured = self._timeline.time_of(_time(image))
        then, state = min(self._states, key=lambda entry: abs(entry[0] - captured))
        if abs(then - captured) > MAX_GAP:
            raise InputError("there is no policy/state from the time of the capture")
        return scores, self._survey(depth, camera, viewpoint_of(state))


def _time(message: Any) -> int:
    return to_nanoseconds(message.header.stamp)


def viewpoint_of(state: msg.PolicyState) -> Viewpoint:
    p, q = state.torso.position, state.torso.orientation
    position, quaternion = np.array([p.x, p.y, state.height]), np.array([q.x, q.y, q.z, q.w])
    if not np.isfinite([*position, *quaternion, *state.neck]).all() or not quaternion.any():
        raise InputError("policy/state holds no usable pose")
    return Viewpoint(position, Rotation.from_quat(quaternion).as_matrix(), state.neck)


def _edge_message(edge: Edge) -> msg.Edge:
    lengths = {
        name: float(getattr(edge, name)) for name in ("x", "y", "heading", "width", "height")
    }
    return msg.Edge(side=int(edge.side), overhead=edge.overhead, **lengths)


def main() -> int:
    return run_node(ClassifierNode)
