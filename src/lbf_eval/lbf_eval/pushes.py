"""Pushing a robot over, with bracing and without, and how hard it then lands."""

from functools import partial
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import TICK
from lbf_eval.squad import Script, Squad, Subject
from lbf_sim.world import PUSH_FORCE, PUSH_TICKS
from lbf_skills.sensed import heading, turn

GAIT = "walk"
WEAKEST = 5.0  # N; a push of this much is often survived
WALKING = 0.5  # share of the trials; in the others the robot stands still
SECONDS_BEFORE = (0.6, 1.4)  # s of that
TOPPLING, SETTLING = 2.0, 12.0  # s at most: until the gait is dropped, and then until it lies still


class Push(NamedTuple):
    newtons: float
    direction: float  # rad left of ahead
    seconds: float  # before it comes
    velocity: Array  # of the gait until then

    @classmethod
    def draw(cls, rng: np.random.Generator, squad: Squad, weakest: float = WEAKEST) -> "Push":
        gait = squad.catalogue[GAIT].gait
        assert gait
        velocity = rng.uniform(*gait.speeds.bounds) * (rng.random() < WALKING)
        newtons, direction = rng.uniform(weakest, PUSH_FORCE), rng.uniform(-np.pi, np.pi)
        return cls(newtons, direction, rng.uniform(*SECONDS_BEFORE), velocity)


class Landing(NamedTuple):
    fell: bool
    body_newtons: float  # the peaks from the push until it lies still
    head_newtons: float
    qpos: Array  # a row a tick, from the push on


def knock_over(subject: Subject, push: Push) -> Script[Landing]:
    executor = subject.executor
    yield from subject.do(GAIT)
    subject.velocity = push.velocity
    yield from subject.wait(push.seconds)
    subject.peaks, first = np.zeros(2), len(subject.qpos)
    towards = heading(subject.attitude) + push.direction
    subject.push[:] = turn(np.array([push.newtons, 0, 0]), towards)
    yield from subject.wait(PUSH_TICKS * TICK)
    subject.push[:], subject.velocity = 0.0, np.zeros(3)
    yield from subject.wait(TOPPLING, until=lambda: not executor.skill)
    if fell := not executor.skill:
        yield from subject.wait(SETTLING, until=lambda: executor.still)
    body, head = subject.peaks.tolist()
    return Landing(fell, body, head, np.array(subject.qpos[first:]))


def push_over(squad: Squad, trials: int, seed: list[int], braces: bool) -> list[Landing]:
    """On an open floor. The seed alone decides the robots and the pushes."""

    def script(push: Push, subject: Subject) -> Script[Landing]:
        subject.executor.braces = braces
        return knock_over(subject, push)

    rng = np.random.default_rng([*seed, 1])
    scripts = [partial(script, Push.draw(rng, squad)) for _ in range(trials)]
    return squad.run([()] * trials, scripts, seed)
