"""The depth node: answers every stereo pair with a depth image."""

import time
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from sensor_msgs.msg import CameraInfo, Image

from lbf_common.node import ERROR, OK, RELIABLE, WARN, Health, LbfNode, run_node
from lbf_depth.loading import load_backend
from lbf_depth.messages import PINHOLE, STEREO_TOPICS, to_camera_info
from lbf_depth.pairs import PairMatcher
from lbf_depth.settings import Matcher

SILENCE = 3.0  # s of wall time without a pair that is worth a warning


class DepthNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("depth", **node_kwargs)
        self._matcher = PairMatcher(load_backend(self.declare_all(Matcher)))
        self._bridge = CvBridge()
        self._answer: tuple[CameraInfo, Image] | None = None
        self._health, self._heard = Health(), -np.inf
        self._infos = self.create_publisher(CameraInfo, "depth/camera_info", RELIABLE)
        self._images = self.create_publisher(Image, "depth/image", RELIABLE)
        self.subscribe_paired(STEREO_TOPICS, self._on_pair, newest=list(STEREO_TOPICS)[:2])

    def health(self) -> Health:
        if time.monotonic() - self._heard > SILENCE:
            return Health(WARN, "waiting for two images and their camera_info, all of one stamp")
        return self._health

    def _on_pair(self, left: Image, right: Image, *infos: CameraInfo) -> None:
        self._heard = time.monotonic()
        if self._answer is None or self._answer[0].header.stamp != left.header.stamp:
            self._answer = self._measure(left, right, infos)
        self._infos.publish(self._answer[0])
        self._images.publish(self._answer[1])

    def _measure(
        self, left: Image, right: Image, infos: tuple[CameraInfo, ...]
    ) -> tuple[CameraInfo, Image]:
        depth, camera = self._matcher.match(left, right, *infos)
        info = (
            to_camera_info(camera, left.header, PINHOLE)
            if camera
            else CameraInfo(header=left.header)
        )
        figures = {
            "valid": f"{np.isfinite(depth.image).mean():.0%}",
            "milliseconds": f"{1000 * (time.monotonic() - self._heard):.1f}",
        }
        self._health = Health(ERROR if depth.fault else OK, depth.fault or "running", figures)
        image = self._bridge.cv2_to_imgmsg(depth.image, "32FC1")
        image.header = left.header
        return info, image


def main() -> int:
    return run_node(DepthNode)
