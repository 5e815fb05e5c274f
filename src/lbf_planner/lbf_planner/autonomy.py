"""Who drives: the planner or a person. Switching autonomy off pauses it, and forgets nothing."""

from lbf_description.robot import TICK
from lbf_planner.inputs import Body, Frame, Settings
from lbf_planner.planner import Planner
from lbf_planner.selection import Selector
from lbf_planner.shadow import Proposal, Shadow
from lbf_skills.catalogue import Catalogue

# How far a paused robot may be moved and still go on: seconds of motion, and radians of turn.
# On an obstacle, it is more likely that a person is lining it up than that they have a new course.
DISTURBED = {"floor": (0.4, 0.15), "obstacle": (4.0, 0.5)}


class Autonomy:
    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self._catalogue, self._settings = catalogue, settings
        self.planner: Planner | None = None  # driving, or paused
        self.on = False
        self._shadow = Shadow(catalogue, settings)
        self._at_rest: Body | None = None  # where the pause found it, once it had stopped
        self._moved = 0.0  # s since then

    @property
    def selector(self) -> Selector:
        return self.planner.selector if self.planner and self.on else self._shadow.selector

    def free(self, body: Body) -> float:
        """Metres ahead that are known to be."""
        watcher = self.planner if self.planner and self.on else self._shadow
        return watcher.surroundings.free(body.place)

    def switch(self, on: bool) -> None:
        if on:
            self.planner = self.planner or Planner(self._catalogue, self._settings)
        elif self.on and self.planner:
            self._shadow = Shadow(self._catalogue, self._settings, self.planner.memory())
            self._at_rest, self._moved = None, 0.0
        self.on = on

    def forget(self) -> None:
        self.switch(False)
        self.planner = None

    def see(self, frame: Frame) -> None:
        if self.planner:
            self.planner.see(frame)
        if not self.on:
            self._shadow.see(frame)

    def watch(self, body: Body, others_goal: bool) -> Proposal:
        """A tick with autonomy off. `others_goal`: the latest goal was not the planner's."""
        if self.planner:
            self.planner.wait(body)
            if others_goal or self.planner.given_up or self._disturbed(body, self.planner):
                self.planner = None
        return self._shadow.tick(body)

    def _disturbed(self, body: Body, planner: Planner) -> bool:
        """Whether it has been driven, carried or knocked over, which odometry may not know."""
        if body.tilt_error > self._settings.fall_tilt:
            return True
        if not self._at_rest:
            self._at_rest = body if body.still and body.goal != "running" else None
            return False
        self._moved += TICK * (not body.still)
        seconds, turn = DISTURBED["obstacle" if planner.on_top else "floor"]
        return self._moved > seconds or abs(self._at_rest.place.offset_of(body.place)[2]) > turn
