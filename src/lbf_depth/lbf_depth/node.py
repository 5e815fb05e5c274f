"""The depth node: answers every stereo pair with a depth image."""

import time
from typing import Any

import numpy as np
from cv_bridge import CvBridge
from sensor_msgs.msg import CameraInfo, Image

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name
from lbf_common.node import ERROR, OK, RELIABLE, WARN, Health, LbfNode, run_node
from lbf_depth.calibration import Calibration
from lbf_depth.loading import load_backend
from lbf_depth.messages import PINHOLE, STEREO_TOPICS, from_camera_info, to_camera_info
from lbf_depth.settings import Matcher
from lbf_depth.stereo import Stereo, no_depth

CHANNELS = {"mono8": 1, "bgr8": 3, "rgb8": 3}  # by encoding
SILENCE = 3.0  # s of wall time without a pair that is worth a warning


class DepthNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("depth", **node_kwargs)
        self._backend = load_backend(self.declare_all(Matcher))
        self._bridge = CvBridge()
        self._stereo: Stereo | None = None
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
        try:
            stereo = self._stereo_for(*map(from_camera_info, infos))
            pair = self._decode(left), self._decode(right)
        except InputError as error:
            depth, info = no_depth(self._backend.size, str(error)), CameraInfo(header=left.header)
        else:
            depth, info = stereo.depth(*pair), to_camera_info(stereo.camera, left.header, PINHOLE)
        figures = {
            "valid": f"{np.isfinite(depth.image).mean():.0%}",
            "milliseconds": f"{1000 * (time.monotonic() - self._heard):.1f}",
        }
        self._health = Health(ERROR if depth.fault else OK, depth.fault or "running", figures)
        image = self._bridge.cv2_to_imgmsg(depth.image, "32FC1")
        image.header = left.header
        return info, image

    def _decode(self, image: Image) -> Array:
        if image.encoding not in CHANNELS:
            raise InputError(f"image_raw: {unknown_name('encoding', image.encoding, CHANNELS)}")
        if not 0 < image.width * image.height * CHANNELS[image.encoding] <= len(image.data):
            raise InputError("image_raw: the image is empty or cut short")
        return self._bridge.imgmsg_to_cv2(image, self._backend.encoding)

    def _stereo_for(self, left: Calibration, right: Calibration) -> Stereo:
        eyes = (left, right)
        if self._stereo is None or not all(map(Calibration.same_as, eyes, self._stereo.eyes)):
            self._stereo = Stereo(left, right, self._backend)
        return self._stereo


def main() -> int:
    return run_node(DepthNode)
