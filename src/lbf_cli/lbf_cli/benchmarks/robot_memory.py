"""Memory of the robot's six nodes, while an emulated robot gets up and walks by itself."""

import time
from argparse import Namespace
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from std_srvs.srv import SetBool

from lbf_bringup.graph import AUTONOMY, CAMERA, DRIVER, NodeEntry
from lbf_camera.files import write_cameras
from lbf_cli.benchmarks import Figure, figure
from lbf_cli.benchmarks.processes import ECHO, PATIENCE, Rig, command_for
from lbf_common.node import RELIABLE
from lbf_interfaces.msg import PolicyState
from lbf_sim.emulated.film import film_floor

LENIENT = {"timeout": 2.0, "reply_timeout": 1.0}  # the emulator shares the nodes' cores
SAMPLES = 30
SPARE = 120.0  # s of film for starting up


def measure(args: Namespace) -> Figure:
    seconds, latest = 60 * args.minutes, [PolicyState()]
    with ExitStack() as stack:
        folder, rig = Path(stack.enter_context(TemporaryDirectory())), Rig(stack)
        write_cameras(folder, film_floor(folder, seconds + SPARE, neck_pitch=0.45))
        devices = folder / "devices"
        rig.run(["-m", "lbf_cli", "emulate", str(devices)])
        rig.expect(
            lambda: (devices / "imu").exists() and (devices / "imu").stat().st_size, "the emulator"
        )
        echo = psutil.Process(Rig(stack).start(ECHO).pid)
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
            samples.append(_megabytes(nodes))
            walking += latest[0].skill == "walk" and not latest[0].still
        baseline, summed = _megabytes([echo]), sum(_megabytes([node]) for node in nodes)
    growth = samples[-1] - samples[SAMPLES // 10]
    return figure(
        max(samples),
        "MB",
        baseline,
        counted_apart=summed,
        growth=growth,
        walking_share=walking / SAMPLES,
    )


def _megabytes(processes: list[psutil.Process]) -> float:
    """Resident memory, in which a library or a segment that they share counts once."""
    own, files = 0, defaultdict[str, int](int)
    for part in (part for process in processes for part in process.memory_maps()):
        own += part.anonymous
        files[part.path] = max(files[part.path], part.rss - part.anonymous)
    return (own + sum(files.values())) / 1e6


def _switch_on(rig: Rig, service: str) -> None:
    """Each is refused until the nodes that it needs have been heard."""
    client, refusal = rig.node.create_client(SetBool, service), "no answer"
    for _ in range(round(PATIENCE)):
        reply = client.call_async(SetBool.Request(data=True))
        rig.until(lambda: False, 1.0)
        if reply.done() and reply.result().success:
            return
        refusal = reply.result().message if reply.done() else refusal
    raise SystemExit(f"lbf: the benchmark's `{service}` was refused: {refusal}")
