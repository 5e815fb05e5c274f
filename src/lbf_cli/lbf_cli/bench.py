"""Measure the speed figures, each beside its baseline."""

import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from lbf_common.files import check_output, write_json

TICKS = 500


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the figures")


def run(args: Namespace) -> int:
    if args.json:
        check_output(args.json)
    figures = {"driver_tick": driver_tick()}
    for name, figure in figures.items():
        print(f"{name}: {figure['value']} {figure['unit']}; baseline {figure['baseline']}")
    if args.json:
        write_json(args.json, figures)
    return 0


def driver_tick() -> dict[str, Any]:
    """Processor time of the driver node for one tick and one command, with 30 emulated servos.

    The baseline only reads and writes the same registers, with the SDK's own group classes.
    """
    import numpy as np
    from rosgraph_msgs.msg import Clock
    from sensor_msgs.msg import JointState

    from lbf_bringup.graph import DRIVER
    from lbf_cli.runner import open_graph
    from lbf_cli.sim import PATIENT
    from lbf_description.robot import JOINTS, load_robot
    from lbf_sim.emulated.robot import EmulatedRobot
    from lbf_sim.messages import header
    from lbf_skills.sensed import Sensed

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
    return {
        "value": round(1000 * median(times), 2),
        "unit": "ms",
        "baseline": round(1000 * baseline, 2),
    }


def _sdk_tick(folder: Path) -> float:
    import dynamixel_sdk as sdk

    from lbf_driver.registers import GOAL, STATE
    from lbf_sim.emulated.robot import CHAINS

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
