"""Makes one wheel of the workspace, laid out as ROS's own wheels are. pip calls this."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = {"train": ["tools", "train"], "tools": ["tools"], "ray": ["ray"], "imu": ["imu"]}


def requirements(*names: str) -> list[str]:
    texts = [(ROOT / "requirements" / f"{name}.txt").read_text() for name in names]
    lines = [line.partition("#")[0].strip() for text in texts for line in text.splitlines()]
    return [line for line in lines if line and not line.startswith("-r")]


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["dependencies"] = requirements("ros-wheels", "robot", "sim")
        metadata["optional-dependencies"] = {k: requirements(*names) for k, names in EXTRAS.items()}


class Build(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return ["cmake", "ninja", *requirements("ros-wheels", "ros-wheels-build")]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("lbf has no editable wheel; ./lbf uses a clone's files in place")
        self._scratch = TemporaryDirectory()
        prefix = _build_messages(Path(self._scratch.name))
        packages = [*prefix.glob("lib/python3*/*-packages/lbf_interfaces")]
        packages += [setup.parent / setup.parent.name for setup in ROOT.glob("src/*/setup.py")]
        build_data["pure_python"], build_data["infer_tag"] = False, True
        build_data["force_include"] |= {str(package): package.name for package in packages}
        build_data["shared_data"] |= {str(source): target for source, target in _data(prefix)}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _data(prefix: Path) -> Iterator[tuple[Path, str]]:
    """Each file or folder, and its place under the environment's prefix."""
    index = "share/ament_index/resource_index/packages"
    for pattern in ("lib/*.so", f"{index}/*", "share/*/msg/*.msg", "share/*/action/*.action"):
        yield from ((file, str(file.relative_to(prefix))) for file in prefix.glob(pattern))
    yield from ((file, f"{index}/{file.name}") for file in ROOT.glob("src/*/resource/*"))
    yield from ((file, f"share/lbf_bringup/config/{file.name}") for file in ROOT.glob("config/*"))


def _build_messages(scratch: Path) -> Path:
    ament = find_spec("ament_package")
    assert ament and ament.origin
    ros = Path(ament.origin).parents[4]  # above lib/python3.x/site-packages/ament_package
    environ = os.environ | {"AMENT_PREFIX_PATH": str(ros), "LD_LIBRARY_PATH": str(ros / "lib")}
    settings = {
        "CMAKE_INSTALL_PREFIX": scratch / "install",
        "CMAKE_PREFIX_PATH": ros,
        "Python3_EXECUTABLE": sys.executable,
    }
    meta = json.loads((ROOT / "colcon.meta").read_text())["names"]["lbf_interfaces"]
    source, build = str(ROOT / "src" / "lbf_interfaces"), str(scratch / "build")
    for arguments in (
        [
            "-S",
            source,
            "-B",
            build,
            "-GNinja",
            *meta["cmake-args"],
            *(f"-D{key}={value}" for key, value in settings.items()),
        ],
        ["--build", build, "--target", "install"],
    ):
        subprocess.run(["cmake", *arguments], env=environ, check=True)
    return scratch / "install"
