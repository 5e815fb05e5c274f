"""Set before any test imports ROS or MuJoCo, and inherited by the processes that tests start."""

import os

from lbf_bringup.environment import default_environment

os.environ.update(
    default_environment(),
    ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST",
    ROS_PYTHON_CHECK_FIELDS="1",  # or an int in a float field is silently sent as garbage
)
