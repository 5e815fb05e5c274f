"""The pixels of an image message, as ordinary camera drivers encode them.

cv_bridge would do, but some of its releases ignore padded rows and none knows every encoding here.
"""

import cv2
import numpy as np
from sensor_msgs.msg import CompressedImage, Image

from lbf_common.arrays import Array
from lbf_common.errors import InputError, unknown_name

# By encoding: bytes in a pixel, and OpenCV's conversions to grey and to RGB (None: it is already).
# OpenCV names a Bayer pattern by its second row, and ROS by its first.
ENCODINGS: dict[str, tuple[int, int | None, int | None]] = {
    **dict.fromkeys(("mono8", "8UC1"), (1, None, cv2.COLOR_GRAY2RGB)),
    "mono16": (2, None, cv2.COLOR_GRAY2RGB),
    **dict.fromkeys(("bgr8", "8UC3"), (3, cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2RGB)),
    "rgb8": (3, cv2.COLOR_RGB2GRAY, None),
    "bgra8": (4, cv2.COLOR_BGRA2GRAY, cv2.COLOR_BGRA2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2GRAY, cv2.COLOR_RGBA2RGB),
    **dict.fromkeys(("yuv422", "uyvy"), (2, cv2.COLOR_YUV2GRAY_UYVY, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, cv2.COLOR_YUV2GRAY_YUY2, cv2.COLOR_YUV2RGB_YUY2)),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2GRAY, cv2.COLOR_BayerBG2RGB),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2GRAY, cv2.COLOR_BayerRG2RGB),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2GRAY, cv2.COLOR_BayerGR2RGB),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2GRAY, cv2.COLOR_BayerGB2RGB),
}


def decode(image: Image | CompressedImage, wanted: str) -> Array:
    """`wanted` is mono8 or rgb8."""
    try:
        pixels, encoding = _raw(image) if isinstance(image, Image) else _decompressed(image)
        _, to_grey, to_rgb = ENCODINGS[encoding]
        conversion = to_grey if wanted == "mono8" else to_rgb
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:  # such as no data to decompress
        raise InputError(f"image_raw: the image cannot be decoded ({error.err})") from error


def _raw(image: Image) -> tuple[Array, str]:
    if image.encoding not in ENCODINGS:
        raise InputError(f"image_raw: {unknown_name('encoding', image.encoding, ENCODINGS)}")
    size = ENCODINGS[image.encoding][0]
    step = max(image.step, image.width * size)  # bytes in a row; some senders leave it unset
    if not (image.width and 0 < step * image.height <= len(image.data)):
        raise InputError("image_raw: the image is empty or cut short")
    shape = (image.height, image.width, size)
    pixels: Array = np.ndarray(shape, np.uint8, image.data, strides=(step, size, 1))
    if image.encoding == "mono16":
        return np.ascontiguousarray(pixels[..., 0 if image.is_bigendian else 1]), image.encoding
    return (pixels[..., 0] if size == 1 else pixels), image.encoding


def _decompressed(image: CompressedImage) -> tuple[Array, str]:
    pixels = cv2.imdecode(np.frombuffer(image.data, np.uint8), cv2.IMREAD_ANYCOLOR)
    if pixels is None:
        raise InputError(f"image_raw/compressed: {image.format!r} is not a whole JPEG or PNG")
    if pixels.ndim == 3:
        return pixels, "bgr8"
    # image_transport's format begins with the raw encoding, and it leaves a Bayer pattern as it is.
    original = image.format.partition(";")[0]
    return pixels, original if original.startswith("bayer") and original in ENCODINGS else "mono8"
