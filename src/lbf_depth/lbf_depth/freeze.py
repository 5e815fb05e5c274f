"""Noticing a camera that sends old frames as new ones."""

import zlib
from collections import deque

import numpy as np

from lbf_common.arrays import Array

MEMORY = 8  # frames; a stuck driver may go round its ring of buffers, usually of four


class FreezeWatch:
    """One eye. Sensor noise makes every true frame differ, however still the scene."""

    def __init__(self) -> None:
        self._recent: deque[tuple[int, int]] = deque(maxlen=MEMORY)

    def frozen(self, stamp: int, image: Array) -> bool:
        """Whether these pixels came lately under another stamp. Under the same one, it is a retry.

        A blank image, as from a covered lens, repeats without being frozen.
        """
        checksum = zlib.crc32(np.ascontiguousarray(image).data)
        repeated = any(old == checksum and then != stamp for then, old in self._recent)
        self._recent.append((stamp, checksum))
        return repeated and bool(image.min() < image.max())
