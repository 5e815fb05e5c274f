"""The variables that must be set before ROS, numpy and MuJoCo load."""

import os
import sys
from ctypes.util import find_library


def default_environment(**more: str) -> dict[str, str]:
    """Our values and `more`, for the variables that the user has not set."""
    defaults = {
        "OPENBLAS_NUM_THREADS": "1",  # our matrices are small, and idle threads spin
        "OMP_WAIT_POLICY": "PASSIVE",  # or on a busy machine, PyTorch's wait for each other
        # MuJoCo's default needs a display, and naming an absent library fails its import.
        "MUJOCO_GL": "egl" if find_library("EGL") else "disable",
        "AMENT_PREFIX_PATH": sys.prefix,  # where pip puts ROS's wheels and ours
        **more,
    }
    return {name: value for name, value in defaults.items() if name not in os.environ}
