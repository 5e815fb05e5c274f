"""Calibration to and from CameraInfo."""

import numpy as np
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from lbf_common.errors import InputError
from lbf_depth.calibration import Calibration

FISHEYE, PINHOLE = "equidistant", "plumb_bob"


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
    if info.distortion_model != model:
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
