"""Nodes in processes of their own, as on a robot, in a namespace that nothing else uses."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any
from uuid import uuid4

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from lbf_bringup.environment import changed_environment, discovery_within
from lbf_bringup.graph import NodeEntry, process_environment

PATIENCE = 60.0  # s
ECHO = ["-m", "lbf_cli.benchmarks.echo"]


def command_for(entry: NodeEntry) -> list[str]:
    return ["-c", f"from {entry.package}.{entry.module} import main; raise SystemExit(main())"]


class Rig:
    """Whatever it starts is ended with `stack`. `node` is ours, to talk to the others with."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._namespace = stack, f"/bench_{uuid4().hex}"
        variables = {**process_environment(), **discovery_within("LOCALHOST")}
        stack.enter_context(changed_environment(variables))
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(context.try_shutdown)
        self.node = rclpy.create_node("bench", namespace=self._namespace, context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._children: list[subprocess.Popen[bytes]] = []

    def run(self, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", *arguments]
        child = self._stack.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        self._stack.callback(child.kill)
        self._children.append(child)
        return child

    def start(
        self, program: Sequence[str], remap: Mapping[str, str] | None = None, **parameters: object
    ) -> "subprocess.Popen[bytes]":
        words = [*program, "--ros-args"]
        for flag, rules in (("-r", {"__ns": self._namespace, **(remap or {})}), ("-p", parameters)):
            words += [word for name, value in rules.items() for word in (flag, f"{name}:={value}")]
        return self.run(words)

    def until(self, done: Callable[[], object], patience: float = PATIENCE) -> bool:
        deadline = time.monotonic() + patience
        while not done() and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=min(left, 0.1))
        return bool(done())

    def expect(self, done: Callable[[], object], what: str) -> None:
        if not self.until(done):
            raise SystemExit(f"lbf: the benchmark gave up waiting for {what}")

    def result(self, future: Future) -> Any:
        self.expect(future.done, "an answer")
        return future.result()

    def check_alive(self) -> None:
        for child in self._children:
            if child.poll() is not None:
                raise SystemExit(f"lbf: the benchmark's process {child.args!r} has ended")
