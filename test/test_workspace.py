"""When `./lbf` sets up again, and when it need not. pip and colcon are stood in for."""

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import module_from_spec, spec_from_file_location
from time import sleep

import pytest
from runs import ROOT

# Sorted, since the second install and the build run at once.
EVERYTHING = ["building", "creating", "installing", "installing"]


class Clone:
    def __init__(self, root):
        self.root, self.steps, self.outcomes, self.commands = root, [], {}, {}
        for folder in ("tools", "requirements", "src/lbf_interfaces"):
            shutil.copytree(ROOT / folder, root / folder)
        shutil.copy(ROOT / "colcon.meta", root)

    def workspace(self, environ):
        spec = spec_from_file_location("workspace", self.root / "tools/workspace.py")
        spec.loader.exec_module(module := module_from_spec(spec))
        return module.Workspace(environ)

    def prepare(self, *needs, environ=None):
        """The steps that it took."""
        workspace, before = self.workspace(environ or {}), len(self.steps)
        workspace._run = lambda title, *more: self.pretend(workspace, title.split()[0], more[0])
        workspace.prepare(["sim", *needs])
        return sorted(self.steps[before:])

    def pretend(self, workspace, step, command):
        self.steps.append(step)
        self.commands[step] = " ".join(command)
        workspace.log.touch()
        sleep(0.02)
        if step == "creating":
            shutil.rmtree(workspace.venv, ignore_errors=True)
            workspace.python.parent.mkdir(parents=True)
            workspace.python.touch()
        return self.outcomes[step].pop(0) if self.outcomes.get(step) else 0


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "my clone")


def test_only_what_changed_is_redone(clone):
    assert clone.prepare() == EVERYTHING
    assert clone.prepare() == []
    assert clone.prepare("train") == ["installing"]
    assert clone.prepare() == clone.prepare("train") == []
    (clone.root / "src/lbf_interfaces/msg/New.msg").write_text("bool flag")
    assert clone.prepare() == ["building"]
    (clone.root / "colcon.meta").write_text("{}")
    assert clone.prepare() == ["building"]


def test_a_package_comes_and_goes_and_the_messages_are_not_built_again(clone):
    def leave_files_of(name):
        places = ["build/{}/x", "install/lib/{}/node", "install/share/index/{}"]
        files = [clone.root / ".lbf/wheels" / place.format(name) for place in places]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        return files

    clone.prepare("test")
    kept = leave_files_of("lbf_interfaces")
    for _ in range(2):
        (package := clone.root / "src/lbf_new").mkdir()
        (package / "package.xml").touch()
        assert clone.prepare("test") == ["building"]
        assert "--packages-skip lbf_interfaces --" in clone.commands["building"]
        stale = leave_files_of("lbf_new")
        shutil.rmtree(package)
        assert clone.prepare() == ["building"]
        assert all(file.exists() for file in kept) and not any(file.exists() for file in stale)


def test_a_moved_clone_is_set_up_again(clone, tmp_path):
    clone.prepare()
    clone.root = clone.root.rename(tmp_path / "moved")
    assert clone.prepare() == EVERYTHING


def test_only_the_tests_need_every_package_built(clone):
    (package := clone.root / "src/lbf_new").mkdir()
    (package / "package.xml").touch()
    clone.prepare()
    assert "--packages-ignore lbf_new --" in clone.commands["building"]
    assert clone.prepare("test") == ["building", "installing"]
    assert "lbf_new" not in clone.commands["building"]
    assert clone.prepare() == clone.prepare("test") == []


def test_with_a_ros_of_ones_own_every_package_is_built_after_the_libraries(clone):
    (package := clone.root / "src/lbf_new").mkdir()
    (package / "package.xml").touch()
    clone.prepare(environ={"ROS_VERSION": "2"})
    assert clone.steps == ["creating", "installing", "building"]
    assert "lbf_new" not in clone.commands["building"]


def test_a_build_that_fails_beside_the_install_is_tried_again_alone(clone):
    clone.outcomes["building"] = [1]
    assert clone.prepare() == ["building", *EVERYTHING]
    assert clone.steps[-1] == "building" and clone.prepare() == []


@pytest.mark.parametrize(
    ("step", "codes", "redone"),
    [
        ("installing", [1], ["building", "installing", "installing"]),
        ("installing", [0, 1], ["installing"]),
        ("installing", [-signal.SIGKILL], EVERYTHING),
        ("installing", [0, -signal.SIGKILL], EVERYTHING),
        ("building", [-signal.SIGKILL] * 2, ["building"]),
    ],
)
def test_a_step_that_did_not_end_well_is_redone(clone, step, codes, redone):
    clone.outcomes[step] = list(codes)
    with pytest.raises(Exception, match=r"setup\.log"):
        clone.prepare()
    assert clone.prepare() == redone


def test_failing_to_add_a_library_leaves_the_simulator_usable(clone):
    clone.prepare()
    clone.outcomes["installing"] = [1]
    with pytest.raises(Exception, match="failed"):
        clone.prepare("train")
    assert clone.prepare() == []


def test_commands_started_together_set_up_once(clone):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: clone.prepare(), range(3)))
    assert sorted(clone.steps) == EVERYTHING


def test_where_bytecode_is_unwanted_it_is_kept_out_of_the_users_folders(clone, tmp_path):
    (mine := tmp_path / "mine").mkdir()
    (mine / "script.py").touch()
    environ = clone.workspace({"PYTHONDONTWRITEBYTECODE": "1"}).environment()
    subprocess.run([sys.executable, "-c", "import script"], cwd=mine, env=environ, check=True)
    assert [file.name for file in mine.iterdir()] == ["script.py"]
    assert list((clone.root / ".lbf").rglob("script.*.pyc"))


def test_a_missing_compiler_is_named(clone, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Exception, match=r"apt install g\+\+"):
        clone.prepare()
