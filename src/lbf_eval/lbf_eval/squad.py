"""Many robots on the bridge's physics, each with its own executor and a script that directs it."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ, VARIANTS, load_robot
from lbf_policy.executor import STANDSTILL, Executor, Goal, load_policies
from lbf_sim.conditions import Conditions
from lbf_sim.fleet import FineFleet, Member
from lbf_sim.physics import Variation
from lbf_sim.sensors import Sensors
from lbf_sim.terrain import Box
from lbf_skills.catalogue import Catalogue
from lbf_skills.sensed import Sensed

Result = TypeVar("Result")
Script = Generator[None, None, Result]  # it yields to let a tick pass


class Subject:
    """One robot, as its script sees it."""

    def __init__(self, fleet: FineFleet, index: int, executor: Executor) -> None:
        self.executor, self.boxes = executor, fleet.members[index].boxes
        self.velocity: Array = STANDSTILL  # what its gait is asked for
        self.push = fleet.push[index]  # N on the torso; write into it
        self.peaks: Array = np.zeros(2)  # N so far: on the whole robot, and on its head
        self.attitude: Array = np.eye(3)  # as its IMU has it
        self.qpos: list[Array] = []  # the true state after each tick, in our model's joints

    def wait(self, seconds: float, until: Callable[[], object] = bool) -> Script[None]:
        """For at least a tick."""
        for _ in range(round(seconds * RATE_HZ)):
            yield
            if until():
                return

    def do(self, skill: str) -> Script[bool]:
        self.executor.request(goal := Goal(skill))
        while goal.success is None:
            yield
        return goal.success


class Squad:
    """Both variants in turn, each robot with its own variation. A `robot_model` is of a 2xc."""

    def __init__(
        self, catalogue: Catalogue, conditions: str = "", robot_model: Path | None = None
    ) -> None:
        self.catalogue, self._conditions = catalogue, Conditions.parse(conditions)
        self._model, self._variants = robot_model, VARIANTS[:1] if robot_model else VARIANTS
        self._policies = load_policies(load_robot(), catalogue)

    def run(
        self,
        terrains: Sequence[Sequence[Box]],
        scripts: Sequence[Callable[[Subject], Script[Result]]],
        seed: Sequence[int],
        starts: Array | None = None,
    ) -> list[Result]:
        """Run each script to its end. With no `starts`, each robot stands at the origin.

        The same seed gives the same robots. Afterwards, `ends` holds starts for another run.
        """
        rng, size = np.random.default_rng(seed), len(scripts)
        robots = [load_robot(self._variants[i % len(self._variants)]) for i in range(size)]
        variations = [Variation.draw(rng, self._conditions) for _ in robots]
        fleet = FineFleet(list(map(Member, robots, terrains, variations)), self._model)
        fleet.reset(np.arange(size), self._standing(fleet) if starts is None else starts)
        sensors, sent = Sensors(fleet, rng), fleet.joints.copy()
        subjects = [
            Subject(fleet, i, Executor(robot, self.catalogue, self._policies))
            for i, robot in enumerate(robots)
        ]
        running = {i: script(subjects[i]) for i, script in enumerate(scripts)}
        results: dict[int, Result] = {}
        while running:
            sensed, fleet.running = sensors.read(fleet.truth()), np.array(list(running))
            fleet.step(sensors.command(sent))  # a command takes a tick to arrive
            qpos = np.hstack([fleet.qpos[:, :7], fleet.joints])
            for i, script in list(running.items()):
                subject = subjects[i]
                own = Sensed(*(values[i : i + 1] for values in vars(sensed).values()))
                sent[i] = subject.executor.tick(own, subject.velocity, None)
                subject.attitude = own.attitude[0]
                subject.peaks = np.maximum(subject.peaks, fleet.forces[i, :2])
                subject.qpos.append(qpos[i])
                try:
                    next(script)
                except StopIteration as end:
                    results[i] = end.value
                    del running[i]
        self.ends = fleet.qpos.copy()
        return [results[i] for i in range(size)]

    def _standing(self, fleet: FineFleet) -> Array:
        if self._model:
            return np.array(fleet.models[0].key("home").qpos)
        robot = load_robot()
        return np.asarray(np.r_[0, 0, robot.standing_height, 1, 0, 0, 0, robot.home])
