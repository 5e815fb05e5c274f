"""Calibration to and from CameraInfo."""

from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time
from cv_bridge import CvBridge
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_depth.calibration import FISHEYE, Calibration
from lbf_depth.motion import Motion
from lbf_interfaces.msg import CameraMotion

PINHOLE = "plumb_bob"
MODEL_NAMES = {"fisheye": FISHEYE}  # as some drivers have it
IMAGE_TOPICS = ("camera/left/image_raw", "camera/right/image_raw")
INFO_TOPICS = ("camera/left/camera_info", "camera/right/camera_info")
STEREO_TOPICS = dict.fromkeys(IMAGE_TOPICS, Image) | dict.fromkeys(INFO_TOPICS, CameraInfo)
DEPTH_TOPICS = {"depth/motion": CameraMotion, "depth/camera_info": CameraInfo, "depth/image": Image}
_BRIDGE = CvBridge()


def to_camera_info(calibration: Calibration, header: Header, model: str = FISHEYE) -> CameraInfo:
    return CameraInfo(
        header=header,
        width=calibration.size[0],
        height=calibration.size[1],
        distortion_model=model,
        d=calibration.distortion.ravel().tolist(),
        k=calibration.matrix.ravel().tolist(),
        r=calibration.rotation.ravel().tolist(),
        p=calibration.projection.ravel().tolist(),
    )


def from_camera_info(info: CameraInfo, model: str = FISHEYE) -> Calibration:
    if MODEL_NAMES.get(info.distortion_model, info.distortion_model) != model:
        raise InputError(
            f"camera_info of {info.header.frame_id!r}: distortion_model is "
            f"{info.distortion_model!r}; calibrate with the model {model!r}"
        )
    return Calibration(
        size=(info.width, info.height),
        matrix=np.reshape(info.k, (3, 3)),
        distortion=np.array(info.d),
        rotation=np.reshape(info.r, (3, 3)),
        projection=np.reshape(info.p, (3, 4)),
    )


def stereo_messages(
    images: Sequence[Array], lenses: Sequence[Calibration], stamp: Time
) -> dict[str, CameraInfo | Image]:
    """What a source of stereo pairs publishes for one, by topic. Images are grey or BGR."""
    messages = {}
    for side, pixels, lens in zip(("left", "right"), images, lenses, strict=True):
        image = _BRIDGE.cv2_to_imgmsg(pixels, "mono8" if pixels.ndim == 2 else "bgr8")
        image.header = Header(stamp=stamp, frame_id=f"camera_{side}_optical")
        messages[f"camera/{side}/camera_info"] = to_camera_info(lens, image.header)
        messages[f"camera/{side}/image_raw"] = image
    return messages


class DepthMessages:
    """What a source of depth publishes for each frame in turn, by topic."""

    def __init__(self) -> None:
        self._previous = Time()

    def __call__(
        self, header: Header, depth: Array, camera: Calibration | None, motion: Motion | None
    ) -> dict[str, CameraMotion | CameraInfo | Image]:
        moved = CameraMotion(header=header, since=self._previous, found=bool(motion))
        self._previous, place, turn = header.stamp, moved.pose.position, moved.pose.orientation
        if motion:
            place.x, place.y, place.z = motion.position.tolist()
            turn.x, turn.y, turn.z, turn.w = (
                Rotation.from_matrix(motion.rotation).as_quat().tolist()
            )
            moved.covariance = motion.covariance.ravel()
        info = to_camera_info(camera, header, PINHOLE) if camera else CameraInfo(header=header)
        image = _BRIDGE.cv2_to_imgmsg(depth, "32FC1")
        image.header = header
        return dict(zip(DEPTH_TOPICS, (moved, info, image), strict=True))
