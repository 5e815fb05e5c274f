"""The quick filters, against slower ways to the same answer."""

import numpy as np
import pytest
from scipy import ndimage

from lbf_planner.filters import distance_to, within, without_specks


@pytest.mark.parametrize("share", [0.0, 0.002, 0.3])
def test_specks_go_and_patches_stay(share):
    mask = np.random.default_rng(0).random((90, 70)) < share
    patches, _ = ndimage.label(mask, np.ones((3, 3)))
    assert (without_specks(mask, 4) == mask & (np.bincount(patches.ravel()) >= 4)[patches]).all()


@pytest.mark.parametrize("metres", [0.08, 0.11, 0.13, 0.2])
@pytest.mark.parametrize("share", [0.0, 0.002])
def test_within_agrees_with_the_distances(share, metres):
    mask = np.random.default_rng(0).random((90, 70)) < share
    assert (within(mask, metres) == (distance_to(mask) < metres)).all()
