"""sim.launch.py under launch_testing."""

import json
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pytest
from ament_index_python import get_package_share_directory
from runs import SEED, TIMEOUT, UNCHECKED, assert_same_as_reference

launch_testing = pytest.importorskip("launch_testing", reason="ROS 2's `launch` is not installed")
from launch.actions import GroupAction, IncludeLaunchDescription, SetEnvironmentVariable  # noqa: E402

from launch import LaunchDescription  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    folder = TemporaryDirectory()
    arguments = {
        "seed": str(SEED),
        "course": "chair",
        "namespace": f"test_{uuid4().hex}",
        "json": f"{folder.name}/report.json",
    }
    file = Path(get_package_share_directory("lbf_bringup"), "launch", "sim.launch.py")
    simulation = IncludeLaunchDescription(str(file), launch_arguments=arguments.items())
    variables = [SetEnvironmentVariable(*item) for item in UNCHECKED.items()]
    actions = [GroupAction([*variables, simulation]), launch_testing.actions.ReadyToTest()]
    return LaunchDescription(actions), {"folder": folder}


class TestWhileItRuns(unittest.TestCase):
    def test_the_bridge_reaches_a_verdict(self, proc_output):
        proc_output.assertWaitFor("FINISHED", timeout=TIMEOUT, stream="stdout")


@launch_testing.post_shutdown_test()
class TestAfterwards(unittest.TestCase):
    def test_every_node_ended_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_run_is_the_same_as_in_one_process(self, folder):
        with folder:
            assert_same_as_reference(json.loads(Path(folder.name, "report.json").read_text()))
