"""What an owner sets up: a Jetson's requirements, the build, the RViz layout and the container."""

import os
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_prefix
from runs import ROOT

# ROS_DISTRO -> Python, glibc, and the numpy that Ubuntu installs.
JETPACKS = {"humble": ("3.10", "2_35", "1.21.5"), "jazzy": ("3.12", "2_39", "1.26.4")}
FROM_SOURCE = ("adafruit-extended-bus", "empy")  # plain Python, with no wheel


def pip_arguments(distro, tmp_path):
    """Those that `./lbf doctor` gives to `pip install`, where that ROS is sourced."""
    spec = spec_from_file_location("workspace", ROOT / "tools/workspace.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    workspace, commands = module.Workspace({"ROS_VERSION": "2", "ROS_DISTRO": distro}), []
    workspace.home = workspace.venv = tmp_path
    workspace._create = workspace._build = lambda *_, **__: 0
    workspace._run = lambda _, command: commands.append(command) or 0
    workspace.prepare(module.NEEDS["doctor"])
    return commands[0][commands[0].index("--no-compile") + 1 :]


@pytest.mark.slow
@pytest.mark.parametrize("distro", JETPACKS)
def test_the_robots_requirements_resolve_to_wheels_for_a_jetson(distro, tmp_path):
    python, glibc, numpy = JETPACKS[distro]
    (wanted := tmp_path / "wanted.txt").write_text("\n".join(pip_arguments(distro, tmp_path)))
    (found := tmp_path / "found.txt").write_text(f"numpy=={numpy}")  # kept if it can be
    command = [sys.executable, "-m", "uv", "pip", "compile", wanted, "--output-file", found]
    command += [f"--python-version={python}", f"--python-platform=aarch64-manylinux_{glibc}"]
    command += [f"--python={sys.executable}", "--no-python-downloads", "--only-binary=:all:"]
    command += [f"--no-binary={name}" for name in FROM_SOURCE]
    ran = subprocess.run(command, capture_output=True, text=True)
    if "Failed to fetch" in ran.stderr:
        pytest.skip("the package index cannot be reached")
    assert ran.returncode == 0, ran.stderr
    assert "numpy==1.26.4" in found.read_text().split()


def test_the_build_takes_its_settings_from_colcon_meta():
    cache = (
        Path(get_package_prefix("lbf_interfaces")).parent / "build/lbf_interfaces/CMakeCache.txt"
    )
    assert "CMAKE_BUILD_TYPE:STRING=Release" in cache.read_text()


def test_the_rviz_layout_can_be_turned_with_the_mouse():
    tools = yaml.safe_load((ROOT / "config/lbf.rviz").read_text())["Visualization Manager"]["Tools"]
    assert tools[0]["Class"] == "rviz_default_plugins/MoveCamera"


def enter_container(tmp_path, *arguments, uid=1234):
    """What the Jetson image's entry point would run, if the host's user had that ID."""
    for name, body in {"setpriv": 'echo "$@"', "stat": f"echo {uid}"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    script = "source() { :; }\n" + (ROOT / "docker/jetson-entrypoint.sh").read_text()
    environ = {"HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.defpath}"}
    command = ["bash", "-c", script, "entrypoint", *arguments]
    return subprocess.run(command, env=environ, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        ([], "--noninteractive lbf_bringup robot.launch.py"),
        (["gamepad:=true", "robot:=2xm"], "robot.launch.py gamepad:=true robot:=2xm"),
        (["lbf", "doctor"], "/lbf-data lbf doctor"),
    ],
)
def test_the_container_runs_as_the_hosts_user_and_takes_launch_arguments(
    tmp_path, arguments, ending
):
    command = enter_container(tmp_path, *arguments).stdout.strip()
    assert command.startswith("--reuid=1234 ") and command.endswith(ending)


def test_the_container_will_not_run_the_robot_as_root(tmp_path):
    ran = enter_container(tmp_path, uid=0)
    assert (ran.returncode, ran.stdout) == (2, "") and "sudo" in ran.stderr
