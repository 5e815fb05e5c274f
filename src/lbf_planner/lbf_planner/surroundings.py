"""What the cameras have shown: the map, the classifier's choice, and how fresh they are."""

import math
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import TypeVar

import numpy as np

from lbf_mapper.height_map import CELL, HeightMap, Layers, cell_of
from lbf_planner.inputs import Frame, Pose2D, RobotState, Settings
from lbf_planner.repertoire import Repertoire
from lbf_planner.selection import Selector
from lbf_planner.survey import Survey
from lbf_skills.sensed import turn

UNDERFOOT = 0.18  # m round the torso
AHEAD, RADIUS = 0.5, 1.5  # m: the middle and the reach of what is surveyed at each frame
BLANK_CEILING = 3.0  # s more without a usable frame, while it looks up at what may be one
MARGIN = 0.6  # m of unseen floor round the map, through which a route may go
# An edge that is suspected: its height, and its cells along the way and aside.
FELT_HEIGHT = 0.025
FELT_CELLS = np.mgrid[-0.03 : 0.04 : CELL / 2, -0.4 : 0.4 : CELL / 2].reshape(2, -1).T
FELT_NEAR, FELT_SECONDS = 0.4, 90.0  # m within which it is the same edge; s until it is forgotten

Result = TypeVar("Result")


class Surroundings:
    """With a `worker`, what is done with the whole map is done there, so that no tick waits."""

    def __init__(self, can: Repertoire, settings: Settings, worker: Executor | None = None) -> None:
        self._can, self._settings, self._worker = can, settings, worker
        self.map, self.selector = HeightMap(), Selector(settings)
        self.choice = ""  # Algorithm 1's
        self.frame: Frame | None = None
        self.frames = 0
        self.usable_at = -math.inf  # s: the capture of the latest frame that could be used
        self.ground = 0.0
        self._nearby: Survey | None = None
        self._felt: list[tuple[Pose2D, float, float]] = []  # each with its ground, and the time

    def see(self, frame: Frame) -> None:
        self.frame, self._nearby = frame, None
        self.frames += 1
        if frame.scores:
            self.choice = self.selector.select(frame.scores, self.choice)
        if frame.update:
            self.usable_at, self.ground = frame.time, frame.update.ground
            self.map.paste(frame.update.columns, frame.time)

    def move(self, state: RobotState) -> None:
        self.map.follow(state.place.xy)
        self.map.tread(state.place.xy, UNDERFOOT, state.time, state.skill in self._can.gaits)

    def suspect(self, place: Pose2D, time: float) -> bool:
        """Mark a low edge across `place`, which the cameras miss. False if one is marked there."""
        self._felt = [felt for felt in self._felt if time - felt[2] < FELT_SECONDS]
        if any(place.distance(other) < FELT_NEAR for other, _, _ in self._felt):
            return False
        self._felt.append((place, self.ground, time))
        self._nearby = None
        return True

    def forget_choice(self) -> None:
        self.choice = ""
        self.selector.forget()

    def blind(self, time: float, looking_up: bool = False) -> str:
        """Why the robot cannot go by its cameras, if it cannot. One odd frame is no reason."""
        timeout = self._settings.depth_timeout
        if not self.frame or time - self.frame.time > timeout:
            return "depth is stale" if self.frame else "waiting for depth"
        unusable = time - self.usable_at > timeout + BLANK_CEILING * looking_up
        return "the cameras see nothing usable" if unusable else ""

    def nearby(self, place: Pose2D, time: float) -> Survey:
        """As of the latest frame."""
        if not self._nearby:
            layers = self._with_felt(self.map.around(place.moved(AHEAD).xy, RADIUS), time)
            self._nearby = Survey(layers, self.ground, time, self._can)
        return self._nearby

    def survey_all(
        self, place: Pose2D, time: float, use: Callable[[Survey], Result]
    ) -> Future[Result]:
        """What `use` makes of the whole map as it is now. With no worker, that is ready at once."""
        layers, ground = self._with_felt(self.map.explored(place.xy, MARGIN), time), self.ground

        def work() -> Result:
            return use(Survey(layers, ground, time, self._can))

        if self._worker:
            return self._worker.submit(work)
        ready = Future[Result]()
        ready.set_result(work())
        return ready

    def _with_felt(self, layers: Layers, time: float) -> Layers:
        for place, ground, when in self._felt:
            cells = cell_of(turn(FELT_CELLS, place.heading) + place.xy) - layers.corner
            x, y = cells[((cells >= 0) & (cells < layers.floor.shape)).all(axis=1)].T
            if time - when < FELT_SECONDS:
                layers.floor[x, y] = np.maximum(layers.floor[x, y], ground + FELT_HEIGHT)
        return layers
