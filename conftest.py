"""The environment of the tests, and of the processes that they start."""

import os
import sys

import pytest

from lbf_bringup.environment import default_environment

# Before any test imports ROS or MuJoCo.
os.environ.update(
    default_environment(),
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    ROS_PYTHON_CHECK_FIELDS="1",  # or an int in a float field is silently sent as garbage
)


@pytest.fixture
def unchecked(monkeypatch):
    """For long runs in this process, which the checks of messages' fields more than double."""
    for name, module in list(sys.modules.items()):
        if ".msg._" in name:
            monkeypatch.setattr(module, "ros_python_check_fields", "0", raising=False)
