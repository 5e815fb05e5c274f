"""Where the robot is when a user's own skill is called for, and where it only nearly is."""

import numpy as np

from lbf_common.arrays import Array
from lbf_description.robot import load_robot
from lbf_sim.shapes import shape_of
from lbf_sim.start_pose import placed, start_of
from lbf_sim.terrain import Obstacle
from lbf_skills.catalogue import Catalogue
from lbf_training.classifier.lanes import SPACING, Lane
from lbf_training.classifier.situations import CALLS, SKILLS, label, situate

RUN_UP = 0.35  # m before its entry from which a skill is called for, where a gait leads there
ELSEWHERE = 0.3  # share of frames in the same pose on the open floor
JOINT_SCATTER, NECK_SCATTER = 0.08, 0.15  # rad


def learnable(catalogue: Catalogue) -> list[str]:
    """Skills on a type of obstacle of their own, which no other skill leads to by itself."""
    return [
        name
        for name, skill in catalogue.items()
        if skill.kind == "terrain" and skill.terrain and skill.terrain.has_shape
        if name not in SKILLS and not catalogue.before(name)
    ]


class OwnLane:
    """One skill's obstacle, beside the other lanes."""

    def __init__(
        self, catalogue: Catalogue, name: str, index: int, rng: np.random.Generator
    ) -> None:
        skill, y = catalogue[name], -(index + 1) * SPACING
        assert skill.terrain and skill.entry
        self._catalogue, self._name, self._entry, self._rng = catalogue, name, skill.entry, rng
        self._gait = catalogue.starting_in(skill.start, "gait")
        height = rng.uniform(*skill.entry.height) if skill.entry.height else skill.terrain.height
        self.obstacle = Obstacle(
            skill.terrain.type, 0.0, y, 0.0, height, shape=shape_of(skill.terrain)
        )
        self._start = start_of(catalogue, name, self.obstacle, rng)

    def draw(self, walking: Array) -> tuple[Array, str]:
        """A state and its label. `walking` is a posture of that gait."""
        rng, obstacle, robot = self._rng, self.obstacle, load_robot()
        if self._entry.edge == "near":
            qpos = situate(walking, [Lane(obstacle.y, [obstacle], (1, 1))], rng)
            reach = max(CALLS["wall"][1], self._entry.distance[1] + RUN_UP)
            return qpos, label(qpos, [obstacle], {obstacle.type: (self._name, reach)})
        x, y, heading, posture = self._start
        assert posture is not None
        x = max(min(x, 0.1), x - RUN_UP * rng.random()) if self._gait else x
        qpos = placed(posture, *rng.normal((x, y, heading), (0.005, 0.005, 0.03)))
        if self._gait and (gait := self._catalogue[self._gait].gait):
            qpos[7:9] = (gait.gaze, self._entry.gaze or gait.gaze_overhead or gait.gaze)[
                rng.integers(2)
            ]
        qpos[7:9] += rng.normal(0, NECK_SCATTER, 2)
        qpos[7:] = rng.normal(qpos[7:], JOINT_SCATTER).clip(robot.lower, robot.upper)
        if rng.random() > ELSEWHERE:
            return qpos, self._name
        qpos[1:3] -= SPACING / 2, obstacle.height * self._entry.on_top
        return qpos, self._gait if self._gait in SKILLS and self._gait else SKILLS[0]
