"""From `joint_states` to `joint_commands`, between processes, at 50 Hz with the robot walking."""

import time
from argparse import Namespace
from contextlib import ExitStack

import numpy as np
from geometry_msgs.msg import Twist
from sensor_msgs.msg import Imu, JointState

from lbf_bringup.graph import POLICY
from lbf_cli.benchmarks import Figure, figure
from lbf_cli.benchmarks.processes import ECHO, Rig, command_for
from lbf_common.node import RELIABLE
from lbf_description.robot import JOINTS, TICK, load_robot
from lbf_interfaces.msg import PolicyState
from lbf_sim.messages import header

TURNS, TICKS = 5, 100  # the two take turns, so that both meet the same load


class Driver:
    """Sends what the driver would to one node, and times each answer."""

    def __init__(self, stack: ExitStack, program: list[str]) -> None:
        self.rig, self._tick, self._answered = Rig(stack), 0, 0.0
        self.rig.start(program)
        node, home = self.rig.node, load_robot().home
        self._joints = JointState(name=JOINTS, position=home.tolist(), velocity=(0 * home).tolist())
        self._imu, self._twist = Imu(), Twist()
        self._twist.linear.x = 0.2
        topics = {"imu/data": Imu, "joint_states": JointState, "cmd_vel": Twist}
        self._out = [node.create_publisher(kind, topic, RELIABLE) for topic, kind in topics.items()]
        node.create_subscription(JointState, "joint_commands", self._hear, RELIABLE)
        self.rig.expect(lambda: self.tick() < TICK, "a first answer")

    def _hear(self, command: JointState) -> None:
        if command.header.stamp == self._joints.header.stamp:
            self._answered = time.perf_counter()

    def tick(self) -> float:
        """Seconds to the answer; infinite if none comes within a second."""
        self._tick, self._answered = self._tick + 1, np.inf
        self._imu.header = self._joints.header = header(self._tick)
        self._out[0].publish(self._imu)
        began = time.perf_counter()
        self._out[1].publish(self._joints)
        self.rig.until(lambda: self._answered < np.inf, 1.0)
        self.rig.until(lambda: False, TICK / 2)
        self._out[2].publish(self._twist)
        self.rig.until(lambda: False, began + TICK - time.perf_counter())
        return self._answered - began


def measure(args: Namespace) -> Figure:
    with ExitStack() as stack:
        policy, echo, skills = Driver(stack, command_for(POLICY)), Driver(stack, ECHO), list[str]()
        watch = policy.rig.node.create_subscription(
            PolicyState, "policy/state", lambda state: skills.append(state.skill), RELIABLE
        )
        policy.rig.expect(lambda: policy.tick() and "walk" in skills, "the policy to walk")
        policy.rig.node.destroy_subscription(watch)
        turns = [[[d.tick() for _ in range(TICKS)] for d in (policy, echo)] for _ in range(TURNS)]
    ours, theirs = 1000 * np.swapaxes(turns, 0, 1)
    p99, baseline_p99 = (
        float(np.percentile(times, 99, method="higher")) for times in (ours, theirs)
    )
    return figure(np.median(ours), "ms", np.median(theirs), p99=p99, baseline_p99=baseline_p99)
