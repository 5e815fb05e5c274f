"""A run as a video file: the scene, the left camera, depth, scores and the current skill."""

import math
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import cv2
import imageio_ffmpeg
import mujoco
import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import OutputError
from lbf_common.files import replacing
from lbf_description.robot import RATE_HZ
from lbf_operator.thinning import BLANK
from lbf_sim.opengl import needing_opengl
from lbf_sim.panels import EYE_OFFSET, PANEL, Snapshot, camera_panel, depth_panel

TICKS_PER_FRAME = 2
SCENE = (960, 3 * PANEL[1])  # px, with the three panels in a column beside it
BANNER = 76  # px
WHITE, GREY, AMBER = (240, 240, 240), (125, 132, 146), (250, 190, 60)
SEE_THROUGH = 0.15  # opacity of what would hide the robot
SIGHT_LINES = np.array([[-0.15, 0, 0], [0, 0, 0], [0.15, 0, 0]])  # m from the camera's focus
CLEAR_SHARE = 0.85  # of the way there; what is nearer the robot is what it crosses
CONTAINERS = {".mp4": "mp4", ".mkv": "matroska", ".mov": "mov"}


@contextmanager
def encoding(path: Path, size: tuple[int, int]) -> Iterator[Callable[[Array], None]]:
    """Gives a function that takes RGB frames. If ffmpeg fails, it drops the rest, and the end
    raises an OutputError. (imageio's own writer does not tell whether the file was finished.)
    """
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-f", "rawvideo"]
    command += ["-pix_fmt", "rgb24", "-s", "{}x{}".format(*size)]
    command += ["-r", str(RATE_HZ / TICKS_PER_FRAME), "-i", "-", "-c:v", "libx264", "-crf", "25"]
    command += ["-preset", "veryfast", "-pix_fmt", "yuv420p", "-f", CONTAINERS[path.suffix.lower()]]
    with replacing(path) as partial:
        ffmpeg = subprocess.Popen(
            [*command, partial],
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            restore_signals=False,  # so that a limit on a file's size is an error that it names
            start_new_session=True,  # so that after Ctrl-C it still finishes the file
        )

        def add(frame: Array) -> None:
            assert ffmpeg.stdin
            with suppress(BrokenPipeError):
                ffmpeg.stdin.write(frame.tobytes())

        try:
            yield add
        finally:
            complaints = ffmpeg.communicate()[1].decode(errors="replace").strip()
        if complaints or ffmpeg.returncode:
            cause = complaints.partition("\n")[0].rpartition(": ")[2] or ffmpeg.returncode
            raise OutputError(f"{path}: ffmpeg could not write it: {cause}")


class Video:
    def __init__(self, path: Path, model: mujoco.MjModel) -> None:
        self._model = model
        model.vis.global_.offwidth, model.vis.global_.offheight = SCENE
        with needing_opengl(f"{path}: a video needs"):
            self._renderer = mujoco.Renderer(model, SCENE[1], SCENE[0], model.ngeom + model.nsite)
        self._data, self._camera = mujoco.MjData(model), mujoco.MjvCamera()
        self._camera.distance = distance = float(np.linalg.norm(EYE_OFFSET))
        self._camera.azimuth = math.degrees(math.atan2(-EYE_OFFSET[1], -EYE_OFFSET[0]))
        self._camera.elevation = -math.degrees(math.asin(EYE_OFFSET[2] / distance))
        self._path, self._file = path, ExitStack()
        self._add: Callable[[Array], None] | None = None

    def draw(self, snapshot: Snapshot) -> None:
        if (snapshot.tick - 1) % TICKS_PER_FRAME and not snapshot.referee.ending:
            return
        panels = [
            _titled(camera_panel(snapshot.camera), "left camera"),
            _titled(depth_panel(snapshot.depth), "stereo depth"),
            _titled(_scores(snapshot), "skill scores"),
        ]
        if not self._add:  # only now, so that a run that never starts leaves the old file
            size = SCENE[0] + PANEL[0], SCENE[1]
            self._add = self._file.enter_context(encoding(self._path, size))
        self._add(np.hstack([self._scene(snapshot), np.vstack(panels)]))

    def close(self) -> None:
        self._renderer.close()
        self._file.close()

    def _scene(self, snapshot: Snapshot) -> Array:
        self._data.qpos = snapshot.qpos
        mujoco.mj_kinematics(self._model, self._data)
        mujoco.mj_camlight(self._model, self._data)
        self._camera.lookat += (snapshot.focus - self._camera.lookat) * (
            1.0 if snapshot.tick == 1 else 0.1  # smooths out the sway of each step
        )
        hiding = in_the_way(self._model, self._data, self._camera.lookat)
        self._model.geom_rgba[hiding, 3] = SEE_THROUGH
        self._renderer.update_scene(self._data, self._camera)
        self._model.geom_rgba[hiding, 3] = 1.0
        image = self._renderer.render()
        image[:BANNER] //= 4
        _write(image, snapshot.skill or "no skill", (16, 34), 1.0, AMBER)
        _write(image, snapshot.caption, (16, 62), 0.55)
        _write(image, snapshot.progress, (SCENE[0] - 370, 30), 0.6)
        return image


def in_the_way(model: mujoco.MjModel, data: mujoco.MjData, focus: Array) -> list[int]:
    """The terrain's geoms between the video's camera and its focus, such as a room's wall."""
    eye, hit, found = focus + EYE_OFFSET, np.zeros(1, np.int32), []
    for aside in SIGHT_LINES:
        sight = focus + aside - eye
        while 0 <= mujoco.mj_ray(model, data, eye, sight, None, True, -1, hit) < CLEAR_SHARE:
            if model.geom_bodyid[hit[0]]:  # the robot itself
                break
            found.append(int(hit[0]))
            model.geom_rgba[hit[0], 3] = 0.0  # so that the next ray passes through it
    model.geom_rgba[found, 3] = 1.0
    return found


def _scores(snapshot: Snapshot) -> Array:
    panel = np.full((*PANEL[::-1], 3), BLANK, np.uint8)
    row = min(32, (PANEL[1] - 36) // max(len(snapshot.scores), 1))
    for i, (name, score) in enumerate(snapshot.scores.items()):
        y, colour = 48 + i * row, AMBER if name == snapshot.skill else GREY
        _write(panel, name, (10, y), 0.45)
        cv2.rectangle(panel, (140, y - 10), (140 + round(125 * score), y), colour, cv2.FILLED)
        _write(panel, f"{score:.2f}", (276, y), 0.45)
    return panel


def _titled(panel: Array, title: str) -> Array:
    panel[:24] //= 3
    _write(panel, title, (10, 17), 0.5)
    return panel


def _write(
    image: Array, text: str, at: tuple[int, int], size: float, colour: tuple[int, ...] = WHITE
) -> None:
    cv2.putText(image, text, at, cv2.FONT_HERSHEY_DUPLEX, size, colour, 1, cv2.LINE_AA)
