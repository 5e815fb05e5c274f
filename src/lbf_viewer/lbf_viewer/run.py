"""A run as the page knows it: the history of each topic, whether it is heard live or from a bag."""

import json
import re
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from lbf_common.arrays import Array
from lbf_common.node import NANOSECONDS
from lbf_description.robot import JOINTS, TICK, VARIANTS, load_robot
from lbf_operator.topics import PREVIEWS, decode
from lbf_operator.transforms import as_array

Value = TypeVar("Value")
Decoder = Callable[[str, bytes], Any]
BELIEFS = ("map", "terrain", "plan", "markers", "goal_pose")
FIRST_DAYS = 10**6 * NANOSECONDS  # a clock that reads less than this began with the run


class Track(Generic[Value]):
    """Values by time in seconds. One thread may add to it while another reads."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, Value]] = []

    def __iter__(self) -> Iterator[tuple[float, Value]]:
        return iter(self._rows[:])

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def last(self) -> Value | None:
        return self._rows[-1][1] if self._rows else None

    def add(self, time: float, value: Value) -> None:
        self._rows.append((max(time, self._rows[-1][0]) if self._rows else time, value))

    def change(self, time: float, value: Value) -> None:
        if value != self.last:
            self.add(time, value)

    def row(self, time: float) -> tuple[float, Value] | None:
        """The latest at that time, and when it came."""
        rows = self._rows
        index = bisect_right(rows, time + TICK / 2, key=itemgetter(0))
        return rows[index - 1] if index else None

    def at(self, time: float) -> Value | None:
        return row[1] if (row := self.row(time)) else None

    def between(self, start: float, end: float) -> list[tuple[float, Value]]:
        rows = self._rows
        first, last = (bisect_right(rows, t + TICK / 2, key=itemgetter(0)) for t in (start, end))
        return rows[first:last]

    def forget(self, before: float) -> None:
        """All but what still held then."""
        self._rows = self._rows[max(0, bisect_right(self._rows, before, key=itemgetter(0)) - 1) :]


class Doing(NamedTuple):
    skill: str = ""
    pose: str = ""
    failed: bool = False  # the latest goal


class Intent(NamedTuple):
    state: str = ""  # empty in recordings from before the planner had named states
    reason: str = ""
    halted: str = ""
    autonomous: bool = False


class Status(NamedTuple):
    level: int  # 0: fine; 1: a warning; 2: an error
    message: str
    values: dict[str, str]


class Packed:
    """A large message, kept compressed until it is drawn."""

    def __init__(self, topic: str, data: bytes, decoder: Decoder) -> None:
        self._topic, self._data, self._decoder = topic, zlib.compress(data, 1), decoder

    def unpack(self) -> Any:
        return self._decoder(self._topic, zlib.decompress(self._data))


class Run:
    """Give it thinned messages. Poses are x, y, z, then a quaternion with w last."""

    def __init__(self, title: str = "", decoder: Decoder = decode) -> None:
        self._title, self._decoder, self._origin = title, decoder, -1
        self.robot = load_robot()
        self.start = self.end = 0.0  # s
        self.joints, self.targets, self.true_joints = Track[Array](), Track[Array](), Track[Array]()
        self.believed_pose, self.true_pose = Track[Array](), Track[Array]()  # in odom; in world
        self.doing, self.intent, self.mode = Track[Doing](), Track[Intent](), Track[str]()
        self.scores = Track[dict[str, float]]()  # NaN, for an image that was of no use
        self.pictures = {topic: Track[bytes]() for topic in PREVIEWS.values()}  # JPEG
        self.beliefs = {topic: Track[Packed]() for topic in BELIEFS}
        self.health = defaultdict[str, Track[Status]](Track)  # by node
        self.progress = Track[dict[str, Any]]()  # the referee's
        self.scene: Packed | None = None
        self.report: dict[str, Any] | None = None
        self.damage = ""  # why a recording could not be read to its end

    @property
    def title(self) -> str:
        return str((self.progress.last or {}).get("title", self._title))

    @property
    def pose(self) -> Track[Array]:
        """The best that is known."""
        return self.true_pose or self.believed_pose

    def add(self, topic: str, nanoseconds: int, data: bytes) -> None:
        if self._origin < 0:  # so that times are those of a simulation's report
            wall_clock = nanoseconds > FIRST_DAYS
            self._origin = nanoseconds - round(TICK * NANOSECONDS) if wall_clock else 0
        time = (nanoseconds - self._origin) / NANOSECONDS
        if topic in self.beliefs:
            self.beliefs[topic].add(time, Packed(topic, data, self._decoder))
        elif topic == "sim/scene":
            self.scene = Packed(topic, data, self._decoder)
        else:
            self._take(topic, time, self._decoder(topic, data))
        self.end = max(self.end, time)

    def forget(self, before: float) -> None:
        tracks = [*vars(self).values(), *self.pictures.values(), *self.beliefs.values()]
        for track in (*tracks, *self.health.values()):
            if isinstance(track, Track):
                track.forget(before)
        self.start = max(self.start, before)

    def _take(self, topic: str, time: float, message: Any) -> None:
        if topic in self._angles:
            self._take_angles(self._angles[topic], time, message)
        elif topic in self.pictures:
            self.pictures[topic].add(time, message.data.tobytes())
        elif topic == "sim/pose":
            self.true_pose.add(time, as_array(message.pose))
        elif topic == "policy/state":
            if np.isfinite(pose := as_array(message.torso)).all():
                self.believed_pose.add(time, pose)
            failed = message.status == message.FAILED
            self.doing.change(time, Doing(message.skill, message.pose, failed))
        elif topic == "planner/state":
            state = getattr(message, "state", "")
            intent = Intent(state, message.reason, message.halted, message.autonomous)
            self.intent.change(time, intent)
        elif topic == "skill_scores":
            scores = dict(zip(message.skills, message.scores.tolist(), strict=False))
            self.scores.add(time, scores or dict.fromkeys(self.scores.last or (), np.nan))
        elif topic == "/diagnostics":
            for status in message.status:
                values = {pair.key: pair.value for pair in status.values}
                node = self.health[status.name.rpartition("/")[2]]
                node.add(time, Status(int(status.level), status.message, values))
        else:
            self._take_text(topic, time, message.data)

    def _take_text(self, topic: str, time: float, text: str) -> None:
        if topic == "driver/mode":
            self.mode.change(time, text)
        elif topic == "sim/progress":
            self.progress.add(time, json.loads(text))
        elif topic == "sim/report":
            self.report = json.loads(text)
        elif variant := re.search(f"toddlerbot_({'|'.join(VARIANTS)})", text):
            self.robot = load_robot(variant[1])

    @cached_property
    def _angles(self) -> dict[str, Track[Array]]:
        return {
            "joint_states": self.joints,
            "joint_commands": self.targets,
            "sim/joint_states": self.true_joints,
        }

    def _take_angles(self, track: Track[Array], time: float, message: Any) -> None:
        """A joint that is left out, or not finite, stays where it was."""
        given = dict(zip(message.name, message.position.tolist(), strict=False))
        angles = np.array([given.get(name, np.nan) for name in JOINTS], np.float32)
        last = self.robot.home if track.last is None else track.last
        track.add(time, np.where(np.isfinite(angles), angles, last).astype(np.float32))
