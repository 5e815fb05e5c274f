"""What MJCF and URDF have in common."""

import numpy as np
from numpy.typing import ArrayLike


def numbers(values: ArrayLike) -> str:
    """An attribute's value: numbers with spaces between them."""
    return " ".join(f"{value:.8g}" for value in np.ravel(values))
