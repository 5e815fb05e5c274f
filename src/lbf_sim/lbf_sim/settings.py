"""What sets up one simulated run: the bridge's parameters, and the flags of `lbf sim`."""

from dataclasses import dataclass
from pathlib import Path

from lbf_common.errors import InputError
from lbf_common.files import check_result
from lbf_common.settings import SKILLS, setting
from lbf_sim.conditions import Conditions
from lbf_sim.faults import Faults

VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")


@dataclass(frozen=True)
class Settings:
    course: str = setting("paper1", "a built-in name, a list such as wall,chair, or a YAML file")
    start: str = setting("", "X,Y,YAW_DEG, in place of the course's; write --start=-1,2,90")
    goal: str = setting("", "X,Y, in place of the course's; write --goal=-1,2")
    seed: int = setting(0, "varies start, placement, physics, noise and textures", (0, 2**31 - 1))
    skills: str = setting("", SKILLS)
    robot: str = setting("2xc", "the ToddlerBot variant", choices=("2xc", "2xm"))
    robot_model: str = setting("", "ToddlerBot's own MJCF file, to use as the plant")
    cameras: str = setting(
        "on",
        "truth: true depth with noise, for quick trials; blind: black images; off: no OpenGL",
        choices=("on", "truth", "blind", "off"),
    )
    depth_rate: float = setting(10.0, "stereo frames a second; each is one period late", (1, 30))
    no_scores: bool = setting(False, "plan by the map alone, without the classifier's scores")
    conditions: str = setting("", "harsh, or a list such as delay=2,friction=0.4")
    fault: str = setting("", "with the driver: KIND@START+SECONDS, such as policy_late@5+0.2")
    push_time: float = setting(-1.0, "knock the robot over at this second; -1: never", (-1, 1e5))
    time_limit: float = setting(0.0, "seconds under autonomy; 0: to suit the course", (0, 1e5))
    realtime: bool = setting(False, "run no faster than the wall clock")
    patience: float = setting(60.0, "wall seconds to wait for a node's answer", (0.1, 1e5))
    # ROS has been seen to take 3.4 s to find another process.
    listen: float = setting(4.0, "wall seconds to listen for a real robot first", (0, 60))
    view: bool = setting(False, "serve a web page on 127.0.0.1 until Ctrl-C, and run in real time")
    video: str = setting("", "record the run to this .mp4, .mkv or .mov file")
    json: str = setting("", "write the report to this file")
    emulated: str = setting("", "serve emulated devices in this folder, for the driver to open")
    quiet: bool = setting(False, "print neither the skill switches nor the verdict")

    def __post_init__(self) -> None:
        Conditions.parse(self.conditions)  # so that a mistake is named before anything starts
        Faults.parse(self.fault)

    def check_outputs(self) -> None:
        """Refuse now what could not be written once the run is over."""
        if self.video and Path(self.video).suffix.lower() not in VIDEO_SUFFIXES:
            raise InputError(f"{self.video}: a video's name ends in {', '.join(VIDEO_SUFFIXES)}")
        taken = [Path(name) for name in (self.course, self.robot_model) if name]
        for path in map(Path, filter(None, (self.video, self.json))):
            check_result(path, taken)
            taken.append(path)
