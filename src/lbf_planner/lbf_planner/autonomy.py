"""Who drives: the planner or a person. Switching autonomy off pauses it, and forgets nothing."""

from concurrent.futures import Executor

import numpy as np

from lbf_description.robot import TICK
from lbf_mapper.height_map import CELL
from lbf_planner.inputs import Decision, Pose2D, RobotState, Settings
from lbf_planner.planner import Planner
from lbf_planner.repertoire import UPRIGHT, Repertoire
from lbf_planner.shadow import Proposal, Shadow
from lbf_planner.surroundings import Surroundings
from lbf_skills.catalogue import Catalogue

# How far a paused robot may be moved and still go on: seconds of motion, and radians of turn.
# On all fours, it is more likely that a person is lining it up than that they have a new course.
DISTURBED = {True: (0.4, 0.15), False: (4.0, 0.5)}
FREE = np.arange(0, 1.0, CELL)  # m ahead at which the floor is checked
HALF_TRACK = 0.13  # m


class Autonomy:
    def __init__(
        self, catalogue: Catalogue, settings: Settings, worker: Executor | None = None
    ) -> None:
        self._can, self._settings = Repertoire(catalogue), settings
        self.surroundings = Surroundings(self._can, settings, worker)
        if worker:  # in real time, loading these at the first fall would hold up its ticks
            _ = self._can.recoveries
        self.planner: Planner | None = None  # driving, or paused
        self.on = False
        self.goal: Pose2D | None = None
        self._aimed = False  # it has had a goal, so it never again just keeps to a heading
        self._shadow = Shadow(self._can, self.surroundings)
        self._at_rest: RobotState | None = None  # where the pause found it, once it had stopped
        self._moved = 0.0  # s since then

    @property
    def speed(self) -> float:
        """m/s at which it walks on open floor."""
        return self._settings.speed_scale * self._can.walk.gait.cruise

    def aim(self, goal: Pose2D | None) -> None:
        """None cancels the goal."""
        self.goal, self._aimed = goal, True
        if self.planner:
            self.planner.aim(goal)

    def switch(self, on: bool) -> None:
        if self.on and not on:
            self._at_rest, self._moved = None, 0.0
        self.on = on

    def forget(self) -> None:
        self.on, self.planner = False, None
        self.surroundings.map.doubt()  # a limp robot may be carried off

    def drive(self, state: RobotState) -> Decision:
        """A tick with autonomy on."""
        self.surroundings.move(state)
        if not self.planner:
            self.planner = Planner(self._can, self._settings, self.surroundings, state.place)
            if self._aimed:
                self.planner.aim(self.goal)
        return self.planner.tick(state)

    def watch(self, state: RobotState, others_goal: bool) -> Proposal:
        """A tick with autonomy off. `others_goal`: the latest goal was not the planner's."""
        self.surroundings.move(state)
        if self.planner and (others_goal or self.planner.given_up or self._disturbed(state)):
            self.planner = None
            self.surroundings.map.doubt()
        return self._shadow.tick(state)

    def free(self, state: RobotState) -> float:
        """Metres ahead of the torso that are known to be level and clear."""
        survey = self.surroundings.nearby(state.place, state.time)
        index = survey.index(
            state.place.xy + FREE[:, None] * (state.place.moved(1).xy - state.place.xy)
        )
        clear = (survey.clearance[index] > HALF_TRACK) & survey.fresh[index]
        stop = int(np.append(~clear, True).argmax())
        return stop * CELL + HALF_TRACK * bool(0 < stop < len(FREE) and survey.fresh[index][stop])

    def _disturbed(self, state: RobotState) -> bool:
        """Whether it has been driven, carried or knocked over, which odometry may not know."""
        if state.tilt_error > self._settings.fall_tilt:
            return True
        if not self._at_rest:
            self._at_rest = state if state.still and state.goal != "running" else None
            return False
        if not state.still:
            self._moved += TICK
        seconds, turn = DISTURBED[self._at_rest.pose == UPRIGHT]
        return self._moved > seconds or abs(self._at_rest.place.offset_of(state.place)[2]) > turn
