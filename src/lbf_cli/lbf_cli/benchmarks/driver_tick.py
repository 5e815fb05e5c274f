"""What the driver costs."""

import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import dynamixel_sdk as sdk
import numpy as np
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from lbf_bringup.graph import DRIVER
from lbf_cli.benchmarks import Figure, figure
from lbf_description.robot import JOINTS, load_robot
from lbf_driver.registers import GOAL, STATE
from lbf_eval.runner import open_graph
from lbf_eval.simulation import PATIENT
from lbf_sim.emulated.robot import CHAINS, EmulatedRobot
from lbf_sim.messages import header
from lbf_skills.sensed import Sensed

TICKS = 500


def measure(args: Namespace) -> Figure:
    """Processor time of the driver node for one tick and one command, with 30 emulated servos.

    The baseline only reads and writes the same registers, with the SDK's own group classes.
    """
    robot, times = load_robot(), []
    sensed = Sensed(robot.home[None], 0 * robot.home[None], np.eye(3)[None], np.zeros((1, 3)))
    with (
        TemporaryDirectory() as folder,
        closing(EmulatedRobot(Path(folder), robot, np.random.default_rng(0))) as devices,
    ):
        with open_graph({"driver": {"emulated": folder, **PATIENT}}, [DRIVER]) as graph:
            node = graph.nodes[DRIVER.name]
            hear = {
                subscription.msg_type: subscription.callback for subscription in node.subscriptions
            }
            for tick in range(1, TICKS):
                devices.show(sensed)
                command = JointState(header=header(tick), name=JOINTS, position=robot.home.tolist())
                clock, began = Clock(clock=command.header.stamp), time.thread_time()
                hear[Clock](clock)
                hear[JointState](command)
                times.append(time.thread_time() - began)
                node.driver.enable()
        baseline = _sdk_tick(Path(folder))
    return figure(1000 * median(times), "ms", 1000 * baseline)


def _sdk_tick(folder: Path) -> float:
    packets, groups, times = sdk.PacketHandler(2.0), [], []
    for number, ids in enumerate(CHAINS):
        (port := sdk.PortHandler(str(folder / f"port{number}"))).openPort()
        reader = sdk.GroupSyncRead(port, packets, STATE.address, 10)
        writer = sdk.GroupSyncWrite(port, packets, GOAL.address, 4)
        for i in ids:
            reader.addParam(i)
            writer.addParam(i, [0] * 4)
        groups.append((port, ids, reader, writer))
    for _ in range(TICKS):
        began = time.thread_time()
        for _, ids, reader, writer in groups:
            reader.txRxPacket()
            for i in ids:
                reader.getData(i, STATE.address + 2, 4)
                position = reader.getData(i, STATE.address + 6, 4)
                writer.changeParam(i, list(position.to_bytes(4, "little")))
            writer.txPacket()
        times.append(time.thread_time() - began)
    for port, *_ in groups:
        port.closePort()
    return median(times)
