"""One bag to one run of a dataset. It is read twice, so that no images pile up in memory."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from sensor_msgs.msg import CameraInfo, Image

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import write_json
from lbf_common.node import NANOSECONDS, StampPairer, to_nanoseconds
from lbf_depth.loading import load_backend
from lbf_depth.messages import STEREO_TOPICS
from lbf_depth.pairs import PairMatcher
from lbf_depth.settings import Matcher
from lbf_interfaces.msg import PolicyState
from lbf_skills.catalogue import Catalogue
from lbf_training.dataset.bags import Bag
from lbf_training.dataset.labels import Labels, State
from lbf_training.dataset.store import MANIFEST, Manifest, write_frame

SPACING = 0.09  # s between the frames that are kept; closer ones are nearly the same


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
    partial, counts = run.with_name(f".{run.name}.partial"), Counter[str]()
    shutil.rmtree(partial, ignore_errors=True)
    latest, fault = -SPACING, "no stereo pairs with their camera_info, from when a skill ran"

    def keep(left: Image, right: Image, *infos: CameraInfo) -> None:
        nonlocal latest, fault
        stamp = to_nanoseconds(left.header.stamp)
        time = stamp / NANOSECONDS
        report((time - span[0]) / (span[1] - span[0]))
        if (skill := labels.at(time)) and time >= latest + SPACING:
            depth, latest = stereo.match(left, right, *infos)[0], time
            fault = depth.fault or fault
            if not depth.fault:
                write_frame(partial, skill, stamp, depth.image)
                counts[skill] += 1

    pairer, topics = StampPairer(len(STEREO_TOPICS), keep, keep=30), list(STEREO_TOPICS)
    for topic, message in bag.messages(STEREO_TOPICS):
        pairer.add(topics.index(topic), message)
    if not counts:
        raise InputError(f"{bag.path}: {bag.damage or fault}")
    manifest = Manifest(version=1, backend=matcher.backend, damage=bag.damage)
    write_json(partial / MANIFEST, manifest.model_dump())
    partial.rename(run)
    return counts


def _states(bag: Bag, span: list[float]) -> Iterator[State]:
    """`span` becomes the first and the last time."""
    goal, skill = None, ""
    for _, state in bag.messages({"policy/state": PolicyState}):
        time, place = to_nanoseconds(state.header.stamp) / NANOSECONDS, state.torso.position
        span[:] = span[0] if span else time, time
        if state.skill != skill:
            goal, skill = state.goal, state.skill
        failed = state.status == state.FAILED and state.goal == goal  # not a later one, refused
        yield State(time, skill, failed, place.x, place.y)
