"""What sets up one simulated run: the bridge's parameters, and the flags of `lbf sim`."""

from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from lbf_common.errors import InputError

VIDEO_SUFFIXES = (".mp4", ".mkv", ".mov")

Value = TypeVar("Value", bool, int, float, str)


def _setting(
    default: Value,
    description: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> Value:
    about = {"description": description, "limits": limits, "choices": choices}
    return field(default=default, metadata=about)


@dataclass(frozen=True)
class Settings:
    course: str = _setting("paper1", "a built-in name, a list such as wall,chair, or a YAML file")
    seed: int = _setting(0, "varies start, placement, physics, noise and textures", (0, 2**31 - 1))
    robot: str = _setting("2xc", "the ToddlerBot variant", choices=("2xc", "2xm"))
    robot_model: str = _setting("", "ToddlerBot's own MJCF file, to use as the plant")
    cameras: str = _setting(
        "on", "blind: black images; off: none, and no OpenGL", choices=("on", "blind", "off")
    )
    depth_rate: float = _setting(10.0, "stereo frames a second; each is one period late", (1, 30))
    push_time: float = _setting(-1.0, "knock the robot over at this second; -1: never", (-1, 1e5))
    time_limit: float = _setting(0.0, "seconds under autonomy; 0: to suit the course", (0, 1e5))
    realtime: bool = _setting(False, "run no faster than the wall clock")
    patience: float = _setting(60.0, "wall seconds to wait for a node's answer", (0.1, 1e5))
    # ROS has been seen to take 3.4 s to find another process.
    listen: float = _setting(4.0, "wall seconds to listen for a real robot first", (0, 60))
    view: bool = _setting(False, "serve a live web page on 127.0.0.1, in real time")
    video: str = _setting("", "record the run to this .mp4, .mkv or .mov file")
    json: str = _setting("", "write the report to this file")
    quiet: bool = _setting(False, "print neither the skill switches nor the verdict")

    def check_outputs(self) -> None:
        """Refuse now what could not be written once the run is over."""
        if self.video and Path(self.video).suffix.lower() not in VIDEO_SUFFIXES:
            raise InputError(f"{self.video}: a video's name ends in {', '.join(VIDEO_SUFFIXES)}")
        taken = [Path(name) for name in (self.course, self.robot_model) if name]
        for path in map(Path, filter(None, (self.video, self.json))):
            check_output(path)
            if path.resolve() in map(Path.resolve, taken):
                raise InputError(f"{path}: this run already uses that file; choose another name")
            taken.append(path)


def check_output(path: Path) -> None:
    """Make the folder, and make sure that a file can be created or replaced at `path`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is not a plain file; give a file's name")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        problem = f"cannot write there ({error.strerror}); choose another folder"
        raise InputError(f"{path}: {problem}") from error
