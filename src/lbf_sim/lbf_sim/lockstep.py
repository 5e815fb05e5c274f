"""The bridge's side of the lockstep: which answers it has, and whose it is waiting for."""

import time
from typing import Any, NamedTuple

from sensor_msgs.msg import Image, JointState

from lbf_common.node import to_nanoseconds
from lbf_interfaces.msg import MapUpdate, PlannerState, PolicyState, SkillScores
from lbf_sim.messages import TICK_NS


class Answer(NamedTuple):
    topic: str
    type: type
    node: str
    field: str = ""  # that holds the stamp being answered, if not the header


# Each in the order of cause and effect, so that the first one missing names the silent node.
TO_TICK = (
    Answer("joint_commands", JointState, "policy"),
    Answer("policy/state", PolicyState, "policy"),
    Answer("planner/state", PlannerState, "planner"),
)
SKIPPED = "driver/skipped"  # in place of all those, for a tick that had no reading
TO_FRAME = (
    Answer("depth/image", Image, "depth"),
    Answer("skill_scores", SkillScores, "classifier"),
    Answer("map_update", MapUpdate, "mapper"),
    Answer("planner/state", PlannerState, "planner", "frame"),
)


class Lockstep:
    def __init__(self) -> None:
        self.latest: dict[str, Any] = {}  # by topic: the last message that was an awaited answer
        self.missing: list[Answer] = []
        self._stamp, self._since = 0, time.monotonic()

    @property
    def waited(self) -> float:
        """Wall seconds."""
        return time.monotonic() - self._since

    def expect(self, answers: tuple[Answer, ...], tick: int) -> None:
        self.missing, self._stamp, self._since = list(answers), tick * TICK_NS, time.monotonic()

    def hear(self, topic: str, message: Any) -> bool:
        """Say whether this message was the last one missing. Other stamps count for nothing."""
        if topic == SKIPPED and to_nanoseconds(message.stamp) == self._stamp:
            self.missing = []
            return True
        for answer in self.missing:
            if answer.topic == topic:
                stamp = getattr(message, answer.field) if answer.field else message.header.stamp
                if to_nanoseconds(stamp) == self._stamp:
                    self.latest[topic] = message
                    self.missing.remove(answer)
                    return not self.missing
        return False
