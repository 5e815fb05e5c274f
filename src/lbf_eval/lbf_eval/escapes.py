"""Getting up after a fall under or beside something.

The robot's executor and its choice of recovery skills are the real ones. In place of cameras and
planner, it has the true surroundings with an error, and a short look-ahead steers it clear.
"""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import RATE_HZ, TICK, load_robot
from lbf_eval.confines import SOLIDS, cells_of, lower_table, stand_beside
from lbf_eval.pushes import Push, knock_over
from lbf_eval.squad import Script, Squad, Subject
from lbf_sim.terrain import Box
from lbf_skills.policy_file import load_policy
from lbf_skills.recovery import Envelope, Recoveries
from lbf_skills.sensed import heading, turn

PATIENCE = 60 * RATE_HZ  # ticks from lying still to standing
RISING = {"low_crawling": "rise_to_crawl", "crawling": "get_up"}
TOPPLES = 12.0  # N: the weakest push
MAP_ERROR = (0.015, 0.015, 0.006)  # m; standard deviations, drawn once a trial
LOOK_AHEAD = 8  # s
BUMP = 8.0  # s that a litre in the gait's way costs, for each second that it is there
STUCK = 0.015  # m in a second


class Escape(NamedTuple):
    fell: bool
    success: bool
    seconds: float
    body_newtons: float  # the peaks after the fall
    head_newtons: float
    steps: list[str]  # the pose that it lay in, and then the skills
    qpos: Array  # with `boxes`, as `draw_filmstrip` takes them
    boxes: Sequence[Box]


class Escapes:
    def __init__(self, squad: Squad) -> None:
        self._squad, catalogue, robot = squad, squad.catalogue, load_robot()
        self._recoveries = Recoveries(catalogue, robot)
        self._gaits = {pose: catalogue.starting_in(pose, "gait") or "" for pose in RISING}
        self._envelopes = {
            name: Envelope(load_policy(catalogue, name, robot).spec.reference, robot)
            for name in (*RISING.values(), *self._gaits.values())
        }

    def run(self, scene: str, trials: int, seed: list[int]) -> list[Escape]:
        """A wall or box is there as it falls. A table is put over the robot where it then lies."""
        squad, rng = self._squad, np.random.default_rng([*seed, 1])
        pushes = [Push.draw(rng, squad, TOPPLES) for _ in range(trials)]
        errors = rng.normal(0, MAP_ERROR, (trials, 3))
        if scene == "table":
            landings = squad.run([()] * trials, [partial(knock_over, push=p) for p in pushes], seed)
            tables = [lower_table(landing.qpos[-1], rng) for landing in landings]
            scripts = [partial(self._escape, error, None) for error in errors]
            return squad.run(tables, scripts, seed, squad.ends)
        solid = SOLIDS.get(scene)
        terrains = [stand_beside(solid, push.direction, rng) if solid else [] for push in pushes]
        scripts = [partial(self._escape, *both) for both in zip(errors, pushes, strict=True)]
        return squad.run(terrains, scripts, seed)

    def _escape(self, error: Array, push: Push | None, subject: Subject) -> Script[Escape]:
        executor, cells = subject.executor, cells_of(subject.boxes, error)
        if push:
            yield from knock_over(subject, push)
        yield from subject.wait(1, until=lambda: executor.still)
        fell = not executor.skill and executor.pose != "standing"
        subject.peaks, first, steps = np.zeros(2), len(subject.qpos), [executor.pose]
        blocked: set[int] = set()
        while fell and executor.pose != "standing" and len(subject.qpos) - first < PATIENCE:
            pose, around = executor.pose, cells - [*subject.qpos[-1][:2], 0]
            if pose not in RISING:
                tried = [step for step in steps if step in self._recoveries.envelopes]
                skill = self._recoveries.choose(pose, subject.attitude, around, tried)
            elif (yield from self._steer_clear(subject, around, blocked)):
                skill = RISING[pose]
            else:
                if steps[-1] != self._gaits[pose]:
                    steps.append(self._gaits[pose])
                continue
            if not skill:
                break
            steps.append(skill)
            yield from subject.do(skill)
            yield from subject.wait(4, until=lambda: executor.still)
        seconds = (len(subject.qpos) - first) * TICK
        success = fell and executor.pose == "standing" and executor.still
        (body, head), qpos = subject.peaks.tolist(), np.array(subject.qpos)
        return Escape(fell, success, seconds, body, head, steps, qpos, subject.boxes)

    def _steer_clear(self, subject: Subject, cells: Array, blocked: set[int]) -> Script[bool]:
        """Crawl for a second towards where there is room to stand up. True if that is here."""
        executor, gait = subject.executor, self._gaits[subject.executor.pose]
        body, rising = self._envelopes[gait], self._envelopes[RISING["crawling"]]
        cells = turn(cells, -heading(subject.attitude))
        if not rising.in_the_way(cells):
            subject.velocity = np.zeros(3)
            if executor.still:
                return True
            yield from subject.wait(2, until=lambda: executor.still)
            return False
        about = self._squad.catalogue[gait].gait
        assert about
        (back, right, clockwise), (ahead, left, anticlockwise) = about.speeds.bounds
        turns = np.linspace(clockwise, anticlockwise, 5)
        choices = 0.8 * np.array([*product((ahead, back, 0), (0, left, right), turns)])
        costs, going = np.zeros(len(choices)), np.ones(len(choices), bool)
        seen = np.tile(cells[np.hypot(*cells[:, :2].T) < 1], (len(choices), 1, 1))
        for _ in range(LOOK_AHEAD):
            half_turn = -choices[going, 2:] / 2
            moved = turn(seen[going], half_turn) - (choices[going] * [1, 1, 0])[:, None]
            seen[going] = moved = turn(moved, half_turn)
            costs[going] += 1 + BUMP * body.in_the_way(moved)
            going[going] = rising.in_the_way(moved) > 0
        costs += going * (LOOK_AHEAD + rising.in_the_way(seen))
        costs[[*blocked]] = costs[~choices[:, :2].any(axis=1)] = math.inf
        if np.isinf(costs).all():
            blocked.clear()
        subject.velocity, before = choices[best := int(costs.argmin())], subject.qpos[-1][:2]
        yield from subject.wait(1)
        if math.dist(before, subject.qpos[-1][:2]) < STUCK:
            blocked.add(best)
        return False
