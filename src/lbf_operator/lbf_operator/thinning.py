"""Makes a run's messages few and small, for a log and for the web page."""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.node import NANOSECONDS
from lbf_depth import images
from lbf_operator.topics import PREVIEWS, TOPICS, decode, encode, typestore

PERIODS = {
    name: round(topic.period * NANOSECONDS)
    for name, topic in TOPICS.items()
    if topic.period is not None
}
QUIET = NANOSECONDS // 5  # after which a message that was passed over is taken to be the last
PREVIEW_SIZE, QUALITY = (160, 120), 60  # px; of JPEG
MOST_POINTS = 6000
DEPTH_RANGE = 1.5  # m across the colour map
BLANK = (24, 26, 32)  # RGB


class Thinner:
    """Passes on the first message of each period, and the last before a topic falls quiet.

    What it passes on would come through it again unchanged, so logs and bags are read alike.
    """

    def __init__(self, keep: Callable[[str, int, bytes], None]) -> None:
        self._keep = keep
        self._due = dict.fromkeys(PERIODS, 0)
        self._passed_over: dict[str, tuple[int, bytes]] = {}
        self._next_sweep = 0

    def add(self, topic: str, time: int, data: bytes) -> None:
        if topic not in PERIODS:
            return
        if time >= self._due[topic]:
            self._pass_on(topic, time, data)
        else:
            self._passed_over[topic] = time, data
        if time >= self._next_sweep:
            self._next_sweep = time + QUIET
            for name, (heard, last) in list(self._passed_over.items()):
                if time >= max(self._due[name], heard + QUIET):
                    self._pass_on(name, time, last)

    def flush(self) -> None:
        for topic, (heard, last) in list(self._passed_over.items()):
            self._pass_on(topic, heard, last)

    def _pass_on(self, topic: str, time: int, data: bytes) -> None:
        if period := PERIODS[topic]:
            self._due[topic] = (time // period + 1) * period
            self._passed_over.pop(topic, None)
        if topic in PREVIEWS:
            try:
                topic, data = PREVIEWS[topic], _preview(topic, data)
            except InputError:  # the depth node says what is wrong with it
                return
        self._keep(topic, time, _fewer_points(data) if topic == "terrain" else data)


def depth_colours(depth: Array, size: tuple[int, int]) -> Array:
    """RGB. Red is near, blue is far, and what stereo could not measure is blank."""
    depth = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST)
    nearness = 1 - np.nan_to_num(depth.clip(0, DEPTH_RANGE)) / DEPTH_RANGE
    levels = (20 + 235 * nearness).astype(np.uint8)  # the map's first colours are almost black
    colours = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_TURBO), cv2.COLOR_BGR2RGB)
    colours[np.isnan(depth)] = BLANK
    return colours


def _preview(topic: str, data: bytes) -> bytes:
    image = decode(topic, data)
    if topic != "depth/image":
        grey = images.decode(deserialize_message(data, Image), "mono8")
        pixels = cv2.resize(grey, PREVIEW_SIZE, interpolation=cv2.INTER_AREA)
    elif image.encoding == "32FC1" and 0 < len(image.data) == 4 * image.width * image.height:
        depth = image.data.view(np.float32).reshape(image.height, image.width)
        pixels = depth_colours(depth, PREVIEW_SIZE)[..., ::-1]
    else:
        raise InputError("not a depth image")
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
    compressed = typestore().types["sensor_msgs/msg/CompressedImage"]
    return encode(compressed(image.header, "jpeg", jpeg.ravel()))


def _fewer_points(data: bytes) -> bytes:
    cloud = decode("terrain", data)
    count = len(cloud.data) // max(cloud.point_step, 1)
    if count <= MOST_POINTS:
        return data
    rows = cloud.data[: count * cloud.point_step].reshape(count, -1)
    rows = rows[:: math.ceil(count / MOST_POINTS)]
    return encode(replace(cloud, height=1, width=len(rows), row_step=rows.size, data=rows.ravel()))
