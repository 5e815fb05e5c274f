"""Tells a bump from the contacts by which the robot gets along."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lbf_common.arrays import Array
from lbf_sim.terrain import Ground, Obstacle
from lbf_skills.sensed import turn

BUMP_FORCE = 5.0  # N from one obstacle at one instant
SAME_BUMP = 1.0  # s between touches of one obstacle
CROSSING_TIME = 10.0  # s before and after the torso is over or under an obstacle


class Touches(NamedTuple):
    """A tick's contacts with what the robot does not rest on: faces, undersides, steep slopes."""

    instants: Array  # the step of the physics that each belongs to
    points: Array  # (n, 3)
    newtons: Array


@dataclass
class Bump:
    obstacle: int  # its place in the file, from 0
    time: float  # s
    point: Array
    until: float
    newtons: float = 0.0  # the peak


class Bumps:
    def __init__(self, obstacles: Sequence[Obstacle]) -> None:
        owned = [(i, box) for i, obstacle in enumerate(obstacles) for box in obstacle.boxes()]
        self.ground = Ground([[box for _, box in owned]])
        self._owners = np.array([i for i, _ in owned], int)
        table = np.reshape([(*b.centre, *b.half_size, b.yaw) for _, b in owned], (-1, 7))
        self._centres, self._halves, self._yaws = table[:, :3], table[:, 3:6], table[:, 6]
        self._crossed_at = np.full(len(obstacles), -np.inf)
        self.counted: list[Bump] = []  # one drops out if the robot goes on to cross its obstacle
        self._latest: dict[int, Bump] = {}

    def observe(self, time: float, torso: Array, touches: Touches | None) -> None:
        crossing = self._owners[np.isfinite(self.ground.tops(torso[None, None, :2])[0, 0])]
        self._crossed_at[crossing] = time
        self.counted = [
            bump
            for bump in self.counted
            if not 0 <= self._crossed_at[bump.obstacle] - bump.until <= CROSSING_TIME
        ]
        if touches and len(self._owners):
            owners = self._owners_at(touches.points)
            for owner in np.unique(
                owners[time - self._crossed_at[owners] > CROSSING_TIME]
            ).tolist():
                own = owners == owner
                newtons = np.bincount(touches.instants[own], touches.newtons[own]).max()
                if newtons > BUMP_FORCE:
                    self._note(owner, time, touches.points[own][0], float(newtons))

    def _note(self, owner: int, time: float, point: Array, newtons: float) -> None:
        bump = self._latest.get(owner)
        if not bump or time - bump.until > SAME_BUMP:
            bump = self._latest[owner] = Bump(owner, time, point, time)
            self.counted.append(bump)
        bump.until, bump.newtons = time, max(bump.newtons, newtons)

    def _owners_at(self, points: Array) -> Array:
        """The obstacle that each point lies on: that of the box whose faces are nearest."""
        reach = np.linalg.norm(self._halves, axis=1) + np.linalg.norm(np.ptp(points, axis=0))
        apart = np.linalg.norm(self._centres - points[0], axis=1) - reach
        near = np.flatnonzero(apart <= max(apart.min(), 0))
        local = turn(points[:, None] - self._centres[near], -self._yaws[near])
        outside = (np.abs(local) - self._halves[near]).max(axis=2)
        return np.asarray(self._owners[near[np.abs(outside).argmin(axis=1)]])
