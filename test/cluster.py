"""Scores a skill here and on two Ray nodes, killing a worker; test_cluster.py runs this.

It needs a network namespace of its own: Ray listens on every interface, and its head asks cloud
metadata addresses where it is.
"""

import fcntl
import json
import shutil
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
from runs import LBF, running

HEAD, OTHER = "127.0.0.2", "127.0.0.3"  # Ray takes 127.0.0.1 to mean the outward address
ADDRESS = f"{HEAD}:6379"
START = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1"]
START += ["--object-store-memory=100000000"]
SCORE = [*LBF, "eval", "skills", "get_down", "--trials", "100"]
TRAIN = [*LBF, "train", "walk", "--steps=1", "--set=ppo.num_envs=4", "--set=validation.trials=2"]
SET_FLAGS, UP = 0x8914, 1


def kill_a_busy_worker():
    while True:
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[:1] == ["ray::_checked"]:
                    return process.kill()
        time.sleep(0.1)


def wait_for(head):
    while socket.socket().connect_ex((HEAD, 6379)):
        assert head.poll() is None
        time.sleep(0.2)


def stored():
    return {str(path): path.stat().st_mtime_ns for path in Path("runs/trials").glob("*.json")}


if __name__ == "__main__":
    assert not any(interface.isup for interface in psutil.net_if_stats().values())
    fcntl.ioctl(socket.socket(), SET_FLAGS, struct.pack("16sH22x", b"lo", UP))
    subprocess.run([*SCORE, "--json", "here.json"], check=True)
    shutil.rmtree("runs")
    with ExitStack() as stack:
        head = [
            "--head",
            f"--node-ip-address={HEAD}",
            "--include-dashboard=false",
            "--disable-usage-stats",
        ]
        wait_for(stack.enter_context(running([*START, *head, f"--temp-dir={sys.argv[1]}"])))
        stack.enter_context(running([*START, f"--address={ADDRESS}", f"--node-ip-address={OTHER}"]))
        with running([*SCORE, "--json", "there.json", "--ray", ADDRESS]) as scoring:
            while not stored() and scoring.poll() is None:
                time.sleep(0.1)
            before = stored()
            assert before
            kill_a_busy_worker()
            assert scoring.wait() == 0
        subprocess.run([*TRAIN, "--ray", ADDRESS], check=True)

        import ray

        ray.init(ADDRESS)
        facts = {"nodes": len(ray.nodes()), "kept": before.items() <= stored().items()}
        Path("facts.json").write_text(json.dumps(facts))
