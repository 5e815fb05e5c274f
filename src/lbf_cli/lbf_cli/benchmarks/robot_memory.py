"""Memory of the robot's six nodes, while an emulated robot gets up and walks by itself."""

import time
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from std_srvs.srv import SetBool

from lbf_bringup.graph import AUTONOMY, CAMERA, DRIVER, NodeEntry
from lbf_camera.files import write_cameras
from lbf_cli.benchmarks import Figure, figure
from lbf_cli.benchmarks.processes import ECHO, Rig, command_for
from lbf_common.node import RELIABLE
from lbf_interfaces.msg import PolicyState
from lbf_sim.emulated.film import film_floor

LENIENT = {"timeout": 2.0, "reply_timeout": 1.0}  # the emulator shares the nodes' cores
SAMPLES = 30
SPARE = 120.0  # s of film for starting up
MEGABYTE = 1e6


def measure(args: Namespace) -> Figure:
    """Proportional set sizes, in which the libraries that the nodes share count once."""
    seconds, latest = 60 * args.minutes, [PolicyState()]
    with ExitStack() as stack:
        folder, rig = Path(stack.enter_context(TemporaryDirectory())), Rig(stack)
        write_cameras(folder, film_floor(folder, seconds + SPARE, neck_pitch=0.45))
        devices = folder / "devices"
        rig.run(["-m", "lbf_cli", "emulate", str(devices)])
        rig.expect(
            lambda: (devices / "imu").exists() and (devices / "imu").stat().st_size, "the emulator"
        )
        echo = psutil.Process(rig.start(ECHO).pid)
        settings: dict[NodeEntry, dict[str, object]] = {
            DRIVER: {"emulated": devices, **LENIENT},
            CAMERA: {"config": folder},
        }
        children = [
            rig.start(command_for(e), **settings.get(e, {})) for e in (DRIVER, CAMERA, *AUTONOMY)
        ]
        nodes = [psutil.Process(child.pid) for child in children]
        rig.node.create_subscription(
            PolicyState, "policy/state", lambda s: latest.__setitem__(0, s), RELIABLE
        )
        for service in ("enable", "autonomy"):
            _switch_on(rig, service)
        rig.expect(lambda: latest[0].skill == "walk", "the robot to get up")
        samples, walking, began = [], 0, time.monotonic()
        for sample in range(1, SAMPLES + 1):
            rig.until(lambda: False, began + sample * seconds / SAMPLES - time.monotonic())
            rig.check_alive()
            samples.append([node.memory_full_info() for node in nodes])
            walking += latest[0].skill == "walk" and not latest[0].still
        baseline = echo.memory_full_info().pss / MEGABYTE
    pss, rss = (
        [sum(getattr(m, kind) for m in row) / MEGABYTE for row in samples]
        for kind in ("pss", "rss")
    )
    unshared = [sum(m.uss for m in row) / MEGABYTE for row in samples]
    growth = unshared[-1] - unshared[SAMPLES // 10]
    return figure(
        max(pss), "MB", baseline, resident=max(rss), growth=growth, walking_share=walking / SAMPLES
    )


def _switch_on(rig: Rig, service: str) -> None:
    """Each is refused until the nodes that it needs have been heard."""
    client = rig.node.create_client(SetBool, service)

    def accepted() -> bool:
        reply = client.call_async(SetBool.Request(data=True))
        return rig.until(reply.done, 1.0) and bool(reply.result().success)

    rig.expect(accepted, f"`{service}` to be accepted")
