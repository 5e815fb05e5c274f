"""Stamps and encodings as other people's camera drivers send them."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from lbf_common.errors import InputError
from lbf_common.node import to_stamp
from lbf_depth.images import ENCODINGS, decode
from lbf_depth.pairing import StereoPairer


def shot(milliseconds, frame=0):
    return SimpleNamespace(header=Header(stamp=to_stamp(1e6 * milliseconds)), frame=frame)


def pairer_and_pairs(infos=True):
    pairs = []
    pairer = StereoPairer(lambda left, right, *_: pairs.append((left.frame, right.frame)))
    for eye in (0, 1) * infos:
        pairer.add_info(eye, shot(0))
    return pairer, pairs


@pytest.mark.parametrize("hertz", [5, 10, 30, 60])
@pytest.mark.parametrize("skew", [0.0, 0.12, -0.3, 0.45, -0.45])
@pytest.mark.parametrize("lag", [0, 3, -3])
def test_eyes_are_paired_within_half_a_period(hertz, skew, lag):
    """`skew` is between the stamps and `lag` between the arrivals, both in periods."""
    rng, (pairer, pairs) = np.random.default_rng(0), pairer_and_pairs()
    arrivals = [(n + eye * (skew + lag), eye, n) for n in range(1, 41) for eye in (0, 1)]
    for _, eye, n in sorted(arrivals):
        pairer.add_image(eye, shot((n + eye * skew + rng.uniform(0, 0.02)) * 1000 / hertz, n))
    assert pairs[-35:] == [(n, n) for n in range(6, 41)]


def test_frames_dropped_behind_a_slow_matcher_do_not_widen_the_pairing():
    pairer, pairs = pairer_and_pairs()
    for n in range(10, 400, 10):  # when it looks again, one eye's queue is a frame ahead
        for eye, frame in [(0, n), (1, n + 1), (0, n + 1)] if n > 200 else [(0, n), (1, n)]:
            pairer.add_image(eye, shot(frame * 1000 / 30, frame))
    assert len(pairs) == 39 and all(left == right for left, right in pairs)


def test_a_retry_and_a_clock_that_steps_back_lose_no_pair():
    pairer, pairs = pairer_and_pairs()
    pairer.add_image(0, shot(9000, "unpaired"))
    for n, milliseconds in enumerate([9100, 9100, 9200, 100, 200]):
        for eye in (n % 2, 1 - n % 2):
            pairer.add_image(eye, shot(milliseconds, n))
    assert pairs == [(n, n) for n in range(5)]


def test_a_pair_waits_for_the_first_camera_info_and_what_is_lacking_is_named():
    pairer, pairs = pairer_and_pairs(infos=False)
    for add, eye, lacking in [
        (pairer.add_image, 0, "images from the left camera"),
        (pairer.add_info, 0, "camera/left/camera_info"),
        (pairer.add_image, 1, "images from the right camera"),
        (pairer.add_info, 1, "camera/right/camera_info"),
    ]:
        assert pairer.lacking == lacking and not pairs
        add(eye, shot(100))
    assert len(pairs) == 1
    pairer.add_image(0, shot(200)), pairer.add_image(1, shot(5200))
    assert pairer.lacking == "left and right images stamped within 17 ms"


RGB = cv2.resize(np.array([[[200, 90, 40], [60, 120, 180]]], np.uint8), (32, 16))
GREY = cv2.cvtColor(RGB, cv2.COLOR_RGB2GRAY)


def encoded(encoding):
    """By the definitions in sensor_msgs' image_encodings.hpp."""
    r, g, b = RGB.transpose(2, 0, 1).astype(float)
    if encoding.startswith("bayer"):
        mosaic = np.empty_like(r)
        for place, colour in enumerate(encoding[6:10]):
            where = np.s_[place // 2 :: 2, place % 2 :: 2]
            mosaic[where] = {"r": r, "g": g, "b": b}[colour][where]
        return mosaic
    y = 16 + 219 / 255 * GREY  # ITU-R BT.601
    chroma = 128 + np.where(np.arange(32) % 2, 0.627 * (r - GREY), 0.496 * (b - GREY))
    planes = {
        ("mono8", "8UC1"): [GREY],
        ("mono16",): [0 * GREY + 7, GREY],
        ("bgr8", "8UC3"): [b, g, r],
        ("rgb8",): [r, g, b],
        ("bgra8",): [b, g, r, 0 * r],
        ("rgba8",): [r, g, b, 0 * r],
        ("yuv422", "uyvy"): [chroma, y],
        ("yuv422_yuy2", "yuyv"): [y, chroma],
    }
    return np.dstack(next(value for names, value in planes.items() if encoding in names))


@pytest.mark.parametrize("padding", [0, 5])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_gives_the_same_picture(encoding, padding):
    rows = np.pad(
        encoded(encoding).round().astype(np.uint8).reshape(16, -1), [(0, 0), (0, padding)]
    )
    image = Image(height=16, width=32, encoding=encoding, step=rows.shape[1], data=rows.tobytes())
    colour = np.dstack([GREY] * 3) if encoding in ("mono8", "8UC1", "mono16") else RGB
    assert decode(image, "mono8") == pytest.approx(GREY.astype(float), abs=6)
    assert decode(image, "rgb8") == pytest.approx(colour.astype(float), abs=12)


@pytest.mark.parametrize(
    ("form", "encoding", "suffix"),
    [
        ("jpeg", "bgr8", ".jpg"),
        ("rgb8; png compressed bgr8", "bgr8", ".png"),
        ("bayer_rggb8; png compressed ", "bayer_rggb8", ".png"),
    ],
)
def test_a_compressed_image_gives_the_same_picture(form, encoding, suffix):
    data = cv2.imencode(suffix, encoded(encoding).astype(np.uint8))[1].tobytes()
    image = CompressedImage(format=form, data=data)
    assert decode(image, "rgb8") == pytest.approx(RGB.astype(float), abs=12)


@pytest.mark.parametrize(
    ("image", "problem"),
    [
        (Image(encoding="mono8"), "empty"),
        (Image(height=2, width=2, step=4, encoding="mono8", data=bytes(6)), "cut short"),
        (CompressedImage(format="h264", data=bytes(99)), "'h264' is not a whole JPEG"),
        (CompressedImage(format="jpeg"), "cannot be decoded"),
    ],
)
def test_a_broken_image_is_named(image, problem):
    with pytest.raises(InputError, match=problem):
        decode(image, "mono8")
