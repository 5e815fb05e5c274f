"""Sets up .lbf/ for the `lbf` script: a virtual environment and a colcon build.

Uses the standard library alone, since it runs before anything is installed.
"""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parents[1]
SOURCES = sorted(folder.parent for folder in ROOT.glob("src/*/setup.py"))
PACKAGES = sorted(file.parent.name for file in ROOT.glob("src/*/package.xml"))
# The command imports the other packages in place. They are built for `ros2`, and for the tests.
ALWAYS_BUILT = ("lbf_bringup", "lbf_interfaces")
CONSTRAINTS = ROOT / "requirements" / "constraints.txt"

# Verb -> its files in requirements/.
ON_A_ROBOT = ("robot", "imu")
NEEDS: dict[str, Sequence[str]] = {
    **dict.fromkeys(("calibrate", "doctor", "engine"), ON_A_ROBOT),
    **dict.fromkeys(("sim", "eval", "emulate"), ("robot", "sim")),
    **dict.fromkeys(("eval heights", "motion"), ("robot", "sim", "tools")),
    **dict.fromkeys(("eval classifier", "train", "bench"), ("robot", "sim", "tools", "train")),
    "python": ("robot", "sim", "tools", "train"),
    "ray": ("robot", "ray"),
    **dict.fromkeys(("dataset", "replay"), ("robot",)),
    "test": (*ON_A_ROBOT, "sim", "tools", "train", "ray", "test"),
}
# What a package's build depends on. Its modules, and the content of BUILD_NAMES, are used in place.
BUILD_FILES = ("package.xml", "setup.*", "CMakeLists.txt", "msg/*", "srv/*", "action/*")
BUILD_NAMES = ("config/*", "launch/*.py")
# What it leaves in the workspace.
BUILT = ("build/{}", "install/**/{}", "install/lib/lib{}__*")

Step = Callable[[], int]  # returns its command's exit code


class SetupError(Exception):
    """One line that says what to do."""


class Workspace:
    """Each step leaves a stamp of its inputs once it is complete, and is redone if they change."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.own_ros = environ.get("ROS_VERSION") == "2"
        self.home = ROOT / ".lbf" / (environ.get("ROS_DISTRO", "ros") if self.own_ros else "wheels")
        self.venv, self.install = self.home / "venv", self.home / "install"
        self.python, self.log = self.venv / "bin" / "python", self.home / "setup.log"
        self.environ = dict(environ)
        self.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)  # set by another venv's wheels
        # Libraries are compiled as they are first used. If that were not kept, as many containers
        # ask, every process would take seconds to start. So keep it, apart from the user's files.
        if self.environ.pop("PYTHONDONTWRITEBYTECODE", None):
            self.environ.setdefault("PYTHONPYCACHEPREFIX", str(self.home / "bytecode"))
        prepend(self.environ, PATH=[self.venv / "bin"], AMENT_PREFIX_PATH=[self.venv])
        # Several pins need numpy 2 or Python 3.11, which a ROS from apt may not allow.
        self._pinned = not self.own_ros and sys.version_info >= (3, 11)
        self._lock: IO[str]

    def prepare(self, needs: Sequence[str]) -> None:
        ros = ["own-ros"] if self.own_ros else ["ros-wheels", "ros-wheels-build"]
        for_build = [ROOT / "requirements" / f"{name}.txt" for name in ("build", *ros)]
        files = for_build + [ROOT / "requirements" / f"{name}.txt" for name in needs]
        whole = self.own_ros or "test" in needs
        packages = [name for name in PACKAGES if whole or name in ALWAYS_BUILT]
        built = {"colcon": " ".join(PACKAGES)} | {name: build_digest(name) for name in packages}
        build = partial(self._build, packages)
        # With pins, more libraries cannot change those that the build uses, so both run at once.
        first = for_build if self._pinned else files
        steps: list[tuple[dict[str, str], Step]] = [
            ({"venv": str(ROOT)}, self._create),
            (library_stamps(first), partial(self._add, first)),
            (library_stamps(files), partial(self._add_while_building, files, build, built)),
            (built, build),
        ]
        if all(self._done(stamps) for stamps, _ in steps):
            return
        self.home.mkdir(parents=True, exist_ok=True)
        with (self.home / "lock").open("w") as self._lock:
            try:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("waiting for another lbf to finish setting up")
                fcntl.flock(self._lock, fcntl.LOCK_EX)
            for stamps, step in steps:
                if not self._take(step, stamps):
                    ending = self.log.read_text(errors="replace").splitlines()[-15:]
                    print(*ending, sep="\n", file=sys.stderr)
                    raise SetupError(f"that failed; the whole output is in {self.log}")

    def environment(self) -> dict[str, str]:
        """What sourcing the build would give, without the time that takes."""
        environ = dict(self.environ)
        entry_points = [info.parent for info in self.home.glob("build/*/*.egg-info")]
        prepend(
            environ,
            PYTHONPATH=[*SOURCES, *entry_points, *self.install.glob("**/lib/python3*/*-packages")],
            LD_LIBRARY_PATH=[self.install / "lib"],
            AMENT_PREFIX_PATH=[self.install],
        )
        return environ

    def _take(self, step: Step, stamps: Mapping[str, str]) -> bool:
        """Runs the step unless it is done, and says whether it is done now."""
        if self._done(stamps):
            return True
        for name in stamps:
            if not self._done({name: stamps[name]}):
                self._stamp(name).unlink(missing_ok=True)
        if step() != 0:
            return False
        for name, value in stamps.items():
            self._stamp(name).write_text(value)
        return True

    def _stamp(self, name: str) -> Path:
        return self.venv / f"{name}.stamp"  # inside, so that a new environment starts with none

    def _done(self, stamps: Mapping[str, str]) -> bool:
        paths = {self._stamp(name): value for name, value in stamps.items()}
        return self.python.exists() and all(
            path.exists() and path.read_text() == value for path, value in paths.items()
        )

    def _create(self) -> int:
        check_system(self.own_ros)
        shared = ["--system-site-packages"] if self.own_ros else []
        command = [sys.executable, "-m", "venv", "--clear", *shared, str(self.venv)]
        return self._run(f"creating an environment in {self.home}", command)

    def _add(self, files: list[Path]) -> int:
        pins = ["-c", str(CONSTRAINTS)] if self._pinned else []
        command = [str(self.python), "-I", "-m", "pip", "install", "--no-compile", *pins]
        command += [f"--requirement={file}" for file in files]
        names = ", ".join(file.stem for file in files if not self._stamp(file.stem).exists())
        if "train" in names:
            say("PyTorch for CUDA takes several GB; docs/install.md says how to get the CPU build")
        # Cut short, pip leaves half a package that it later takes for whole: start afresh then.
        self._stamp("venv").unlink()
        code = self._run(f"installing libraries ({names})", command)
        if code >= 0:
            self._stamp("venv").write_text(str(ROOT))
        return code

    def _add_while_building(
        self, files: list[Path], build: Callable[..., int], built: Mapping[str, str]
    ) -> int:
        """This build keeps no log. If it fails, the next step does it again, alone and with one."""
        with ThreadPoolExecutor(1) as beside:
            beside.submit(self._take, partial(build, log=Path(os.devnull)), built)
            return self._add(files)

    def _build(self, packages: list[str], log: Path | None = None) -> int:
        """Only those of the packages that have changed, each from nothing."""
        current = [name for name in PACKAGES if self._stamp(name).exists()]
        if not current:
            remove(self.install)
        for name in {folder.name for folder in self.home.glob("build/lbf_*")} - set(current):
            self._stamp(name).unlink(missing_ok=True)  # of a package that is gone
            for path in find(self.home, [pattern.format(name) for pattern in BUILT]):
                remove(path)
        command = [str(self.python), "-m", "colcon", "--log-base", os.devnull, "build"]
        command += ["--base-paths", str(ROOT / "src"), "--metas", str(ROOT / "colcon.meta")]
        command += ["--merge-install", "--symlink-install", "--packages-skip", *current]
        command += ["--packages-ignore", *sorted({*PACKAGES} - {*packages, *current})]
        command += ["--cmake-args", "-GNinja"]
        if not self.own_ros:  # it has been tried on these generators only
            command += ["-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"]
        title = "building what has changed" if current else "building the workspace"
        code = self._run(title, command, log)
        for node in self.install.glob("lib/lbf_*/*"):  # a #! line cannot name a path with spaces
            node.write_text(re.sub(r'^#!".*', "#!/usr/bin/env python3", node.read_text()))
        return code

    def _run(self, title: str, command: list[str], log: Path | None = None) -> int:
        """The child shares the lock, which therefore outlasts us if we are killed."""
        say(title)
        with (log or self.log).open("w") as output:
            return subprocess.call(
                command,
                cwd=self.home,
                env=self.environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[self._lock.fileno()],
            )


def check_system(own_ros: bool) -> None:
    present = {
        "g++": shutil.which("cc") and shutil.which("c++"),
        "python3-dev": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "python3-venv": find_spec("ensurepip"),
    }
    if missing := [package for package, found in present.items() if not found]:
        raise SetupError(f"install first: sudo apt install {' '.join(missing)}")
    if own_ros and not find_spec("rclpy"):
        raise SetupError(f"{sys.executable} cannot import the sourced ROS 2; use ROS's own Python")
    if not own_ros and os.uname().machine != "x86_64":
        raise SetupError("ROS 2's wheels are for x86-64 only; install ROS 2 Jazzy and source it")


def find(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def library_stamps(files: Iterable[Path]) -> dict[str, str]:
    return {file.stem: digest([file, CONSTRAINTS]) for file in files}


def build_digest(package: str) -> str:
    folder = ROOT / "src" / package
    return digest([ROOT / "colcon.meta", *find(folder, BUILD_FILES)], find(folder, BUILD_NAMES))


def digest(files: Iterable[Path], names: Iterable[Path] = ()) -> str:
    contents = [(file.name, file.read_bytes()) for file in files]
    return hashlib.sha256(repr([contents, [path.name for path in names]]).encode()).hexdigest()


def prepend(environ: dict[str, str], **variables: list[Path]) -> None:
    for name, paths in variables.items():
        environ[name] = os.pathsep.join(filter(None, [*map(str, paths), environ.get(name)]))


def say(message: str) -> None:
    print(f"lbf: {message}\n", end="", file=sys.stderr, flush=True)  # in one piece, from any thread


def main(arguments: list[str]) -> int:
    """Become the lbf command, or return the code with which the set-up failed."""
    workspace = Workspace(os.environ)
    python = sys.executable  # enough to print the list of verbs
    try:
        if needs := NEEDS.get(" ".join(arguments[:2])) or NEEDS.get("".join(arguments[:1])):
            if "sim" in needs and sys.version_info < (3, 11):
                raise SetupError("simulation needs Python 3.11 to 3.13, as in `python3.12 lbf sim`")
            ray = any(argument.partition("=")[0] == "--ray" for argument in arguments)
            workspace.prepare([*needs, *["ray"] * ray])
            python = str(workspace.python)
        # As a file, since with -m one in the caller's folder could stand in for a module.
        os.execve(
            python, [python, str(ROOT / "tools" / "start.py"), *arguments], workspace.environment()
        )
    except (SetupError, OSError) as error:
        say(str(error))
    except KeyboardInterrupt:
        say("interrupted; run the same command to go on")
        return 130
    return 2
