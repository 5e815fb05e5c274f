"""From `joint_states` to `joint_commands`, while every node of the robot runs in real time."""

from argparse import Namespace
from contextlib import ExitStack
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from lbf_cli.benchmarks import Figure, figure
from lbf_cli.benchmarks.processes import ECHO, Rig
from lbf_cli.benchmarks.whole_robot import WholeRobot
from lbf_common.arrays import Array
from lbf_common.node import to_nanoseconds
from lbf_description.robot import RATE_HZ
from lbf_interfaces.msg import PlannerState

SETTLING = 3.0  # s for the echo to work off what piled up as it started
LAST_ANSWERS = 1.0  # s for which they are awaited


class Passing:
    """When each tick's first message on a topic was sent, or came, by the middleware's own stamps.

    So it does not matter how late this process gets to them.
    """

    def __init__(self, rig: Rig, kind: type, topic: str, moment: str) -> None:
        self.times: dict[int, int] = {}  # ns, by the tick's stamp
        self._key = f"{moment}_timestamp"
        rig.node.create_subscription(kind, topic, self._hear, 2 * RATE_HZ)

    def _hear(self, message: Any, about: dict[str, int]) -> None:
        self.times.setdefault(to_nanoseconds(message.header.stamp), about[self._key])

    def after(self, earlier: dict[int, int]) -> Array:
        """Milliseconds. A tick with no answer counts for all the time that one was awaited."""
        never = 1e9 * LAST_ANSWERS
        return np.array([self.times.get(s, t + never) - t for s, t in earlier.items()]) / 1e6


def measure(args: Namespace) -> Figure:
    """The 99th percentile. The baseline hears the same readings, and shares the same cores."""
    seconds = 60 * args.minutes
    with ExitStack() as stack:
        robot = WholeRobot(stack, seconds)
        rig = robot.rig
        rig.start(ECHO, remap={"joint_commands": "echo"})
        topics = {"joint_commands": JointState, "echo": JointState, "planner/state": PlannerState}
        answers = [Passing(rig, kind, topic, "received") for topic, kind in topics.items()]
        readings = Passing(rig, JointState, "joint_states", "source")
        rig.expect(lambda: all(answer.times for answer in answers), "the first answers")
        rig.until(lambda: False, SETTLING)
        since = max(max(answer.times) for answer in answers)
        rig.until(lambda: False, seconds)
        sent = {stamp: time for stamp, time in readings.times.items() if stamp > since}
        rig.until(lambda: False, LAST_ANSWERS)
        rig.check_alive()
    ours, echo, planner = (answer.after(sent) for answer in answers)
    p99, baseline, planner_p99 = np.percentile([ours, echo, planner], 99, axis=1, method="higher")
    return figure(
        p99,
        "ms",
        baseline,
        median=np.median(ours),
        baseline_median=np.median(echo),
        worst=ours.max(),
        planner_p99=planner_p99,
        ticks_a_second=len(sent) / seconds,
        walking_share=robot.walking_share,
    )
