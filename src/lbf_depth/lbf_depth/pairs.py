"""Depth from the four messages of one stereo pair, for the node and for recordings alike."""

from typing import NamedTuple

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from lbf_common.errors import InputError
from lbf_common.node import NANOSECONDS, to_nanoseconds
from lbf_depth.backends import Backend
from lbf_depth.calibration import Calibration
from lbf_depth.freeze import FreezeWatch
from lbf_depth.images import decode
from lbf_depth.messages import from_camera_info
from lbf_depth.motion import Motion, VisualOdometry
from lbf_depth.stereo import Depth, Stereo, no_depth
from lbf_depth.sway import Sway


class Match(NamedTuple):
    depth: Depth
    camera: Calibration | None = None  # that it is seen by, unless the messages are unusable
    motion: Motion | None = None  # since the previous pair


class PairMatcher:
    def __init__(self, backend: Backend) -> None:
        self._backend, self.sway = backend, Sway()
        self._captured = 0.0  # s: the latest pair
        self._stereo: Stereo | None = None
        self._odometry: VisualOdometry | None = None
        self._watches = {"left": FreezeWatch(), "right": FreezeWatch()}

    def match(
        self, left: Image | CompressedImage, right: Image | CompressedImage, *infos: CameraInfo
    ) -> Match:
        since, self._captured = self._captured, to_nanoseconds(left.header.stamp) / NANOSECONDS
        depth, camera, _ = self._measure(left, right, *infos)
        if not self._odometry:
            return Match(depth, camera)
        depth, motion = self._odometry.update(depth, self.sway.turn(since, self._captured))
        return Match(depth, camera, motion)

    def _measure(
        self, left: Image | CompressedImage, right: Image | CompressedImage, *infos: CameraInfo
    ) -> Match:
        try:
            stereo = self._stereo_for(*map(from_camera_info, infos))
            pair = decode(left, self._backend.encoding), decode(right, self._backend.encoding)
        except InputError as error:
            return Match(no_depth(self._backend.size, str(error)))
        frozen = [
            f"the {side} camera is frozen: it repeats an earlier frame"
            for (side, watch), image, pixels in zip(
                self._watches.items(), (left, right), pair, strict=True
            )
            if watch.frozen(to_nanoseconds(image.header.stamp), pixels)
        ]
        if frozen:
            return Match(no_depth(self._backend.size, "; ".join(frozen)), stereo.camera)
        return Match(stereo.depth(*pair, self.sway.at(self._captured)), stereo.camera)

    def _stereo_for(self, left: Calibration, right: Calibration) -> Stereo:
        eyes = (left, right)
        if self._stereo is None or not all(map(Calibration.same_as, eyes, self._stereo.eyes)):
            self._stereo = Stereo(left, right, self._backend)
            self._odometry = VisualOdometry(self._stereo.camera)
        return self._stereo
