"""One simulated run without ROS: the robot on its course, the delays, the push and the referee."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_description.robot import RATE_HZ, in_joint_order, load_robot
from lbf_sim.cameras import StereoCameras
from lbf_sim.conditions import Conditions
from lbf_sim.course import load_course
from lbf_sim.emulated.robot import EmulatedRobot
from lbf_sim.faults import Faults
from lbf_sim.frames import Frames
from lbf_sim.plant import Plant
from lbf_sim.referee import UPRIGHT, Referee, Truth
from lbf_sim.scene import scene_model
from lbf_sim.settings import Settings
from lbf_sim.start_pose import initial_layout, level_at
from lbf_sim.terrain import terrain_boxes
from lbf_sim.true_depth import TrueDepth
from lbf_skills.catalogue import load_catalogue
from lbf_skills.sensed import heading, turn

PUSH_FORCE = 35.0  # N on the torso: about the robot's weight
PUSH_TICKS = 10


class RefusedError(Exception):
    """A command that the robot did not take. The message says why."""


class World:
    """Ticks count from 1. In each: read `sensed` and `frame`, `command`, `judge`, then `step`."""

    def __init__(self, settings: Settings) -> None:
        # A stream each, so that cameras or a push change nothing else about a seed.
        streams = np.random.default_rng(settings.seed).spawn(7)
        placing, starting, physics, lenses, textures, self._pushes, zeros = streams
        self.conditions = Conditions.parse(settings.conditions).drawn(placing.spawn(1)[0])
        self.robot = load_robot(settings.robot)
        catalogue = load_catalogue(settings.skills)
        course = load_course(
            settings.course, catalogue.terrains, settings.start, settings.goal, settings.seed
        )
        self.obstacles, start = initial_layout(course, catalogue, placing, starting)
        # In odom, which begins under the robot and points the way that it first faces.
        self.goal: Array | None = None
        if course.goal:
            self.goal = turn(np.subtract(course.goal.at, start[:2]), -start.heading)
        if start.posture is not None and settings.robot_model:
            raise InputError("--robot-model can only begin standing; begin the course on the floor")
        self.referee = Referee(self.obstacles, settings.time_limit, course.goal, start[:3])
        model_file = Path(settings.robot_model) if settings.robot_model else None
        boxes = terrain_boxes(self.obstacles)
        self.plant = Plant(self.robot, boxes, physics, model_file, self.conditions)
        self.plant.place(*start, level_at(start, self.referee.ground))
        if start.posture is None and self.plant.inside_terrain():
            raise start.refusal("is inside an obstacle")

        self.frames: Frames | None = None
        self.scene = None  # the model that the cameras see
        if settings.cameras != "off":
            places = [xy for o in self.obstacles if not o.in_line for xy in o.corners()]
            places += [place.at for place in (course.start, course.goal) if place]
            self.scene = scene_model(self.robot, boxes, textures, self.conditions.surfaces, places)
            source = TrueDepth if settings.cameras == "truth" else StereoCameras
            cameras = partial(source, self.scene, lenses, self.conditions)
            self.frames = Frames(cameras, settings.depth_rate, settings.cameras == "blind")

        self.faults, self._seed = Faults.parse(settings.fault), settings.seed
        self._last_images: tuple[Array, ...] = ()
        if self.faults and not settings.emulated:
            raise InputError("faults happen to the driver; use `lbf sim --through-driver`")
        self.devices: EmulatedRobot | None = None
        if settings.emulated:
            self.devices = EmulatedRobot(Path(settings.emulated), self.robot, zeros)
            self.devices.buses.prompt = True

        self.enabled, self.stopped = True, False
        self._applied = self._latest = (
            self.robot.home if start.posture is None else start.posture[7:]
        )
        first = max(1, round(settings.push_time * RATE_HZ))
        self._push_ticks = range(first, first + PUSH_TICKS if settings.push_time >= 0 else 0)
        self._push: Array = np.zeros(3)
        self.tick = 1
        self._observe()

    @property
    def time(self) -> float:
        return self.tick / RATE_HZ

    @property
    def clock(self) -> int:
        """In ticks, as the robot's stamps give it."""
        return self.faults.clock(self.tick)

    def command(self, names: Sequence[str], positions: Sequence[float]) -> None:
        """Set the targets, which the servos get one tick later. A refusal keeps the last ones."""
        try:
            targets = in_joint_order(names, positions)
        except ValueError as error:
            raise RefusedError(str(error)) from error
        self._latest = targets.clip(self.robot.lower, self.robot.upper)

    def enable(self, on: bool) -> None:
        """Switch torque. It comes on holding the measured pose."""
        if on and self.stopped:
            raise RefusedError("the emergency stop is latched; start the simulation again")
        if on and not self.enabled:
            self._applied = self._latest = self.sensed.joints[0]
        self.enabled = on

    def estop(self) -> None:
        self.enabled, self.stopped = False, True

    def judge(self, skill: str, autonomous: bool, halted: str) -> None:
        plant = self.plant
        truth = Truth(self.time, self.qpos[:3], plant.attitude, plant.head_force, plant.touches)
        self.referee.observe(truth, skill, autonomous, halted)

    def step(self) -> None:
        if self.tick == self._push_ticks.start:
            self._push = self._aim_push()
        push = self._push if self.tick in self._push_ticks else None
        if self.devices:
            self.plant.step(self.devices.drive(self.plant, as_of_last_read=True), push)
        else:
            self.plant.step(self._applied if self.enabled else None, push)
        self._applied = self._latest
        self.tick += 1
        self._observe()

    def close(self) -> None:
        if self.frames:
            self.frames.close()
        if self.devices:
            self.devices.close()

    def _observe(self) -> None:
        self.qpos, self.sensed = self.plant.qpos, self.plant.sense()
        if self.devices:
            self.devices.suffer(self.faults, self.tick, self._seed)
            self.devices.show(self.sensed)
        self.frame = self.frames.update(self.tick, self.qpos) if self.frames else None
        if self.frame and self.faults.at(self.frame.tick, "camera_frozen"):
            self.frame = self.frame._replace(images=self._last_images)
        elif self.frame:
            self._last_images = self.frame.images

    def _aim_push(self) -> Array:
        """Any way if upright; sideways on all fours, where a shove along the spine only slides."""
        angle = self._pushes.uniform(-np.pi, np.pi)
        if self.plant.attitude[2, 2] < UPRIGHT:
            angle = np.copysign(np.pi / 2, angle)
        return turn(np.array([PUSH_FORCE, 0.0, 0.0]), heading(self.plant.attitude) + angle)
