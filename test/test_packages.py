"""What each package declares, installs and imports."""

import configparser
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from dependencies import ROSDEP_KEYS, needed_keys
from runs import ROOT

PACKAGES = {file.parent.name: file.parent for file in sorted(ROOT.glob("src/*/setup.py"))}
OFF_THE_ROBOT = {"lbf_cli", "lbf_eval", "lbf_motion", "lbf_sim", "lbf_training"}


def declared(name):
    manifest = ElementTree.parse(PACKAGES[name] / "package.xml")
    return {element.text for element in manifest.iter("exec_depend")}


def loaded_by(modules):
    script = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("name", PACKAGES)
def test_package_xml_declares_what_the_source_imports(name):
    assert needed_keys(PACKAGES[name]) - declared(name) == set()


def test_python_libraries_are_declared_by_keys_that_rosdep_knows():
    keys = {key for name in PACKAGES for key in declared(name) if key.startswith("python3-")}
    assert keys - {*ROSDEP_KEYS.values()} == set()


@pytest.mark.parametrize("name", PACKAGES)
def test_data_files_are_installed(name):
    setup, source = configparser.ConfigParser(), PACKAGES[name] / name
    setup.read(PACKAGES[name] / "setup.cfg")
    patterns = setup.get("options.package_data", name, fallback="").replace(",", " ").split()
    installed = {file for pattern in patterns for file in source.glob(pattern)}
    data = {file for file in source.rglob("*.*") if file.suffix not in (".py", ".pyc")}
    assert data - installed == set()


@pytest.mark.parametrize("name", ["lbf_cli", "lbf_eval"])
def test_modules_do_not_import_each_other_in_a_circle(name):
    imports = {
        f"{name}.{file.stem}": re.findall(
            rf"from ({name}\.\w+)", file.read_text().replace(" import ", ".")
        )
        for file in (PACKAGES[name] / name).glob("*.py")
    }
    assert any(imports.values())
    TopologicalSorter(imports).prepare()  # raises, and names the circle


def test_the_robot_side_needs_no_simulator_and_no_torch():
    names = sorted(PACKAGES.keys() - OFF_THE_ROBOT)
    assert not OFF_THE_ROBOT & set().union(*map(declared, names))
    files = [(name, file) for name in names for file in (PACKAGES[name] / name).glob("[!_]*.py")]
    # They need `launch`, `tf2_msgs` and `nav2_msgs`, which have no wheels.
    optional = ("launching", "tf_node", "navigate_server")
    files = [(name, file) for name, file in files if file.stem not in optional]
    loaded = loaded_by(f"{name}.{file.stem}" for name, file in files)
    assert "lbf_policy.node" in loaded
    assert not loaded & {"mujoco", "torch", *OFF_THE_ROBOT}
    assert "onnxruntime" not in loaded  # only `import_onnxruntime` may, once it has checked


def test_the_robots_launch_file_needs_no_library_that_only_our_environment_has():
    """`ros2 launch` runs on the system's Python, which on a Jetson has ROS and an old numpy."""
    files = [ROOT / f"launch/{name}.launch.py" for name in ("robot", "autonomy")]
    files.append(PACKAGES["lbf_bringup"] / "lbf_bringup/launching.py")
    modules = re.findall(r"^from (lbf_[\w.]+) import", "".join(map(Path.read_text, files)), re.M)
    loaded = loaded_by(modules)
    assert "lbf_driver.settings" in loaded
    assert not loaded & {"cv2", "pydantic", "rich", "ruamel", "scipy"}


def test_simulating_and_scoring_need_no_training_library():
    modules = ["lbf_cli.sim", "lbf_cli.eval_courses", "lbf_eval.runner", "lbf_sim.node"]
    modules += ["lbf_eval.skills"]
    assert not loaded_by(modules) & {"mink", "onnx", "torch"}
