"""Naming an IMU's turn from gravity."""

import re

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lbf_common.errors import InputError
from lbf_driver.mounting import UP, check_mounts

STOCK, BOTH = [(0, 0, 0)], ["upright", "face_down"]


def ups(turn, poses, rng):
    """What one sensor on that mount reads, of a torso that is held a few degrees off."""
    held = Rotation.from_rotvec(rng.uniform(-0.1, 0.1, (len(poses), 3))).apply(
        [UP[p] for p in poses]
    )
    return turn.inv().apply(held)[None]


def cure(*arguments):
    try:
        check_mounts(*arguments)
    except InputError as error:
        return [int(angle) for angle in re.search(r"\[(.*)\]", str(error))[1].split(",")]
    return [0, 0, 0]


def test_two_poses_name_each_of_the_24_square_mounts():
    rng = np.random.default_rng(0)
    for turn in Rotation.create_group("O"):
        named = Rotation.from_euler("xyz", cure(ups(turn, BOTH, rng), BOTH, STOCK), degrees=True)
        assert named.approx_equal(turn, 1e-6)


def test_one_pose_names_a_turn_that_tilts_and_misses_one_about_the_vertical():
    rng = np.random.default_rng(1)
    for angles, named in [([90, 0, 0],) * 2, ([0, -90, 0],) * 2, ([0, 0, 90], [0, 0, 0])]:
        seen = ups(Rotation.from_euler("xyz", angles, degrees=True), ["upright"], rng)
        assert cure(seen, ["upright"], STOCK) == named


def test_a_slanted_mount_passes_only_once_it_is_declared():
    seen = ups(Rotation.from_euler("y", 45, degrees=True), BOTH, np.random.default_rng(2))
    with pytest.raises(InputError, match="no quarter turn"):
        check_mounts(seen, BOTH, STOCK)
    assert check_mounts(seen, BOTH, [(0, 45, 0)]) < 10
