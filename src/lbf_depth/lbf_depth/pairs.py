"""Depth from the four messages of one stereo pair, for the node and for recordings alike."""

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from lbf_common.errors import InputError
from lbf_common.node import to_nanoseconds
from lbf_depth.backends import Backend
from lbf_depth.calibration import Calibration
from lbf_depth.freeze import FreezeWatch
from lbf_depth.images import decode
from lbf_depth.messages import from_camera_info
from lbf_depth.stereo import Depth, Stereo, no_depth


class PairMatcher:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._stereo: Stereo | None = None
        self._watches = {"left": FreezeWatch(), "right": FreezeWatch()}

    def match(
        self, left: Image | CompressedImage, right: Image | CompressedImage, *infos: CameraInfo
    ) -> tuple[Depth, Calibration | None]:
        """With the camera that the depth is seen by, unless the messages are unusable."""
        try:
            stereo = self._stereo_for(*map(from_camera_info, infos))
            pair = [decode(image, self._backend.encoding) for image in (left, right)]
        except InputError as error:
            return no_depth(self._backend.size, str(error)), None
        frozen = [
            f"the {side} camera is frozen: it repeats an earlier frame"
            for (side, watch), image, pixels in zip(
                self._watches.items(), (left, right), pair, strict=True
            )
            if watch.frozen(to_nanoseconds(image.header.stamp), pixels)
        ]
        if frozen:
            return no_depth(self._backend.size, "; ".join(frozen)), stereo.camera
        return stereo.depth(*pair), stereo.camera

    def _stereo_for(self, left: Calibration, right: Calibration) -> Stereo:
        eyes = (left, right)
        if self._stereo is None or not all(map(Calibration.same_as, eyes, self._stereo.eyes)):
            self._stereo = Stereo(left, right, self._backend)
        return self._stereo
