"""What the robot can do, gathered from each skill's data. The planner knows no skill by name."""

import math
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lbf_common.errors import InputError
from lbf_description.robot import load_robot
from lbf_skills.catalogue import Catalogue
from lbf_skills.policy_file import load_policy
from lbf_skills.recovery import Recoveries
from lbf_skills.sizing import Measurement
from lbf_skills.skill import Entry, Gait, Ground, Skill
from lbf_skills.sweep import Sweep, sweep_of

UPRIGHT = "standing"  # the pose that it travels in, and ends every crossing in
HEADROOM, ELBOW_ROOM = 0.035, 0.03  # m round a gait whose file does not say what it fits through


class Locomotion(NamedTuple):
    """A gait, with the ground that it takes and the room that it fills."""

    name: str
    pose: str
    gait: Gait
    ground: Ground
    sweep: Sweep
    cycle: float  # s


class Move(NamedTuple):
    """A one-shot skill, with those that always follow it."""

    skills: tuple[str, ...]
    start: str
    end: str
    entry: Entry | None  # None for a change of pose on level ground
    sweep: Sweep
    reliability: float


class Repertoire:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, robot = catalogue, load_robot()
        used = [name for name, skill in catalogue.items() if skill.kind != "manual"]
        self._specs = {name: load_policy(catalogue, name, robot).spec for name in used}
        self._sweeps = {name: sweep_of(spec.reference, robot) for name, spec in self._specs.items()}
        self.gaits = {
            name: self._locomotion(name, skill)
            for name, skill in catalogue.items()
            if skill.kind == "gait"
        }
        if not (upright := self.gaits_of(UPRIGHT)):
            raise InputError(f"the planner needs a gait whose pose is {UPRIGHT}; enable `walk`")
        self.walk = upright[0]
        self.moves = [
            self._move(name)
            for name, skill in catalogue.items()
            if skill.kind == "transition" or (skill.kind == "terrain" and skill.entry)
        ]
        climbs = [move.entry.height for move in self.moves if move.entry and move.entry.height]
        grounds = [gait.ground for gait in self.gaits.values()]
        # In metres: the highest step and the lowest ceiling that any skill gets past.
        self.roughest = max(ground.edge for ground in grounds)  # by a gait
        self.highest = max([self.roughest, *(high for _, high in climbs)])
        self.lowest = min(ground.clearance for ground in grounds)

    @cached_property
    def recoveries(self) -> Recoveries:
        return Recoveries(self.catalogue, load_robot())

    def gaits_of(self, pose: str) -> list[Locomotion]:
        """The quickest first."""
        gaits = [gait for gait in self.gaits.values() if gait.pose == pose]
        return sorted(gaits, key=lambda gait: -gait.gait.cruise)

    def sized(self, move: Move, height: float, length: float) -> Move:
        """A skill that is told the size of its obstacle reaches farther over a longer one."""
        name, sweep = move.skills[0], move.sweep
        if not self._specs[name].sizing:
            return move
        end = self._specs[name].end_pose(Measurement(height, length))[0]
        more, (x, y, yaw), (first, last) = end - self._sweeps[name].end[0], sweep.end, sweep.lands
        reach = sweep._replace(front=sweep.front + more, lands=(first + more, last + more))
        return move._replace(sweep=reach._replace(end=(x + more, y, yaw)))

    def followers(self, move: Move, obstacle: tuple[float, ...]) -> list[tuple[str, Measurement]]:
        """The skills that follow a move's first, each with the obstacle as it will find it."""
        found, measured = [], Measurement(*obstacle)
        for before, name in pairwise(move.skills):
            distance = measured.distance - self._sweeps[before].end[0]
            measured = measured._replace(distance=distance, angle=math.nan)
            found.append((name, measured))
        return found

    def _locomotion(self, name: str, skill: Skill) -> Locomotion:
        assert skill.gait
        sweep, given = self._sweeps[name], skill.gait.ground
        implied = {
            "clearance": sweep.height + HEADROOM,
            "width": 2 * (sweep.half_width + ELBOW_ROOM),
        }
        ground = Ground(**implied | given.model_dump(exclude_unset=True))
        return Locomotion(name, skill.start, skill.gait, ground, sweep, skill.keyframes[-1].time)

    def _move(self, name: str) -> Move:
        """Whether to change pose afterwards is the planner's choice, so that is not chained."""
        first = last = self.catalogue[name]
        names, sweep = [name], self._sweeps[name]
        while last.then and last.then not in names:
            if (following := self.catalogue[last.then]).kind != "terrain":
                break
            names, sweep = [*names, last.then], sweep.then(self._sweeps[last.then])
            last = following
        entry = first.entry if first.kind == "terrain" else None
        reliability = math.prod(self.catalogue[name].reliability for name in names)
        return Move(tuple(names), first.start, last.end, entry, sweep, reliability)


def goes_onwards(move: Move) -> bool:
    """It begins facing along the way; and ends so, unless it ends upright and can turn."""
    turned = abs(move.sweep.end[2]) > math.pi / 4
    return not (move.entry and move.entry.backwards) and (move.end == UPRIGHT or not turned)
