"""The camera node: publishes the latest pair of images, with their calibration."""

import time
from typing import Any

from rclpy.clock import Clock, ClockType

from lbf_camera.capture import FPS, UNPAIRED, Pair
from lbf_camera.files import read_cameras
from lbf_camera.settings import Shutter
from lbf_common.node import ERROR, NANOSECONDS, RELIABLE, WARN, Health, LbfNode, run_node, to_stamp
from lbf_common.settings import CONFIG, config_folder
from lbf_depth.messages import STEREO_TOPICS, stereo_messages

SILENCE = 2.0  # s


class CameraNode(LbfNode):
    def __init__(self, **node_kwargs: Any) -> None:
        super().__init__("camera", **node_kwargs)
        folder = config_folder(self.declare("config", "", CONFIG, read_only=True))
        rate = self.declare("rate", 10.0, "Pairs a second.", (1, FPS), read_only=True)
        paths, self._lenses = read_cameras(folder)
        self._pair = Pair(paths, self.declare_all(Shutter))
        self._sent_at, self._sent = time.monotonic(), 0
        self._out = {
            t: self.create_publisher(kind, t, RELIABLE) for t, kind in STEREO_TOPICS.items()
        }
        self.create_timer(1 / rate, self._send, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def health(self) -> Health:
        problem, exposure = self._pair.problem, self._pair.exposure
        values = {"pairs": self._sent} | ({} if self._pair.filmed else {"exposure": str(exposure)})
        if problem or time.monotonic() - self._sent_at > SILENCE:
            return Health(ERROR, problem or UNPAIRED, values)
        return Health(WARN, exposure.problem, values) if exposure.problem else Health(values=values)

    def destroy_node(self) -> None:
        self._pair.close()
        super().destroy_node()

    def _send(self) -> None:
        if shots := self._pair.newest():
            age = round((time.monotonic() - shots[0].time) * NANOSECONDS)
            stamp = to_stamp(max(0, self.get_clock().now().nanoseconds - age))
            images = [shot.image for shot in shots]
            for topic, message in stereo_messages(images, self._lenses, stamp).items():
                self._out[topic].publish(message)
            self._sent_at, self._sent = time.monotonic(), self._sent + 1


def main() -> int:
    return run_node(CameraNode)
