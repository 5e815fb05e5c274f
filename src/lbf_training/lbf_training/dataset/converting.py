"""One bag to one run of a dataset. It is read twice, so that no images pile up in memory."""

import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from lbf_common.bags import Bag
from lbf_common.errors import InputError, unknown_name
from lbf_common.files import write_json, writing
from lbf_common.node import NANOSECONDS, to_nanoseconds
from lbf_depth.loading import load_backend
from lbf_depth.messages import IMAGE_TOPICS, INFO_TOPICS
from lbf_depth.pairing import StereoPairer
from lbf_depth.pairs import PairMatcher
from lbf_depth.settings import Matcher
from lbf_interfaces.msg import PolicyState
from lbf_mapper.cloud import to_cloud
from lbf_mapper.levelling import MOST_TILT
from lbf_mapper.messages import viewpoint_of
from lbf_mapper.scale import ScaleCheck
from lbf_skills.catalogue import Catalogue
from lbf_training.dataset.labels import Labels, State
from lbf_training.dataset.store import MANIFEST, Manifest, write_frame

SPACING = 0.09  # s between the frames that are kept; closer ones are nearly the same
STATE = "policy/state"
MEMORY = 150  # states, for images that were recorded late


def convert(
    bag: Bag, run: Path, catalogue: Catalogue, matcher: Matcher, report: Callable[[float], None]
) -> Counter[str]:
    """The folder `run` appears only once it is whole. Returns the number of frames by label."""
    stereo, span = PairMatcher(load_backend(matcher)), list[float]()
    labels = Labels(_states(bag, span), catalogue)
    for skill in labels.unknown:
        raise InputError(f"{bag.path}: {unknown_name('skill', skill, catalogue)}; add --skills")
    if not labels:
        raise InputError(f"{bag.path}: {bag.damage or 'policy/state shows no skill that ran'}")
    draft, counts = run.with_name(f".{run.name}.partial"), Counter[str]()
    shutil.rmtree(draft, ignore_errors=True)
    latest, fault = -SPACING, "no stereo pairs from when a skill ran"
    states, scale, wrong_scale = deque[PolicyState](maxlen=MEMORY), ScaleCheck(), ""
    for left, right, *infos in _pairs(bag, states.append):
        stamp = _stamp(left)
        time = stamp / NANOSECONDS
        report((time - span[0]) / (span[1] - span[0]))
        if not (skill := labels.at(time)) or time < latest + SPACING:
            continue
        (depth, camera, _), latest = stereo.match(left, right, *infos), time
        if depth.fault or not camera:
            fault = depth.fault
            continue
        write_frame(draft, skill, stamp, depth.image)
        counts[skill] += 1
        if states:
            state = min(states, key=lambda state: abs(_stamp(state) - stamp))
            state.height = getattr(state, "height", state.torso.position.z)  # in an older bag
            cloud = to_cloud(depth.image, camera, viewpoint := viewpoint_of(state))
            wrong_scale = scale.doubt(camera, viewpoint, cloud, cloud.flat_ground(MOST_TILT))
    if wrong_scale or not counts:
        shutil.rmtree(draft, ignore_errors=True)
        raise InputError(f"{bag.path}: {wrong_scale or bag.damage or fault}")
    manifest = Manifest(version=1, backend=matcher.backend, damage=bag.damage)
    write_json(draft / MANIFEST, manifest.model_dump())
    with writing(run):
        draft.rename(run)
    return counts


def _pairs(bag: Bag, on_state: Callable[[PolicyState], None]) -> Iterator[tuple[Any, ...]]:
    """Both images and their camera_info. The bag must have been read through once."""
    ready, types = deque[tuple[Any, ...]](), dict[str, type]({STATE: PolicyState})
    pairer = StereoPairer(lambda *messages: ready.append(messages), keep=30)
    takers: dict[str, Callable[[Any], None]] = {STATE: on_state}
    for eye, (raw, info) in enumerate(zip(IMAGE_TOPICS, INFO_TOPICS, strict=True)):
        images, kind = (raw, Image) if bag.has(raw) else (f"{raw}/compressed", CompressedImage)
        if not (bag.has(images) and bag.has(info)):
            missing = info if bag.has(images) else f"{raw}, nor {images}"
            raise InputError(f"{bag.path}: {bag.damage or f'has no {missing}'}")
        types |= {images: kind, info: CameraInfo}
        takers |= {images: partial(pairer.add_image, eye), info: partial(pairer.add_info, eye)}
        # One that is rarely sent also describes the images before it.
        pairer.add_info(eye, next(bag.messages({info: CameraInfo}))[1])
    for topic, message in bag.messages(types):
        takers[topic](message)
        while ready:
            yield ready.popleft()
    if not pairer.paired:
        raise InputError(f"{bag.path}: {bag.damage or f'has no {pairer.lacking}'}")


def _stamp(message: Any) -> int:
    return to_nanoseconds(message.header.stamp)


def _states(bag: Bag, span: list[float]) -> Iterator[State]:
    """`span` becomes the first and the last time."""
    goal, skill = None, ""
    for _, state in bag.messages({STATE: PolicyState}):
        time, place = _stamp(state) / NANOSECONDS, state.torso.position
        span[:] = span[0] if span else time, time
        if state.skill != skill:
            goal, skill = state.goal, state.skill
        failed = state.status == state.FAILED and state.goal == goal  # not a later one, refused
        yield State(time, skill, failed, place.x, place.y)
