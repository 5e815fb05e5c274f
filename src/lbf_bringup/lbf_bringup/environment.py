"""The variables that must be set before ROS, numpy and MuJoCo load."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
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


def discovery_within(reach: str) -> dict[str, str | None]:
    """The variables that limit ROS's discovery, with those that would overrule the limit unset."""
    overruling = dict.fromkeys(("ROS_LOCALHOST_ONLY", "ROS_STATIC_PEERS"))
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": reach, **overruling}


@contextmanager
def changed_environment(variables: Mapping[str, str | None]) -> Iterator[None]:
    """Sets variables for a while. A value of None unsets one."""
    before = {name: os.environ.get(name) for name in variables}
    _set(variables)
    try:
        yield
    finally:
        _set(before)


def _set(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
