"""A dataset on disk: RUN/SKILL/STAMP.png, with a run.json in each RUN.

Images are 16-bit millimetres: 0 is unknown, 1 too near and 65535 too far.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from lbf_common.arrays import Array
from lbf_common.errors import InputError
from lbf_common.files import Section, read_yaml, write_atomic

MANIFEST = "run.json"
UNKNOWN, TOO_NEAR, TOO_FAR = 0, 1, 65535


class Manifest(Section):
    version: Literal[1]
    backend: str
    damage: str = ""


def write_frame(run: Path, skill: str, stamp: int, depth: Array) -> None:
    millimetres = np.nan_to_num(1000 * depth, nan=UNKNOWN, neginf=TOO_NEAR, posinf=TOO_FAR)
    pixels = millimetres.round().clip(max=TOO_FAR).astype(np.uint16)
    write_atomic(run / skill / f"{stamp}.png", cv2.imencode(".png", pixels)[1].tobytes())


def find_runs(dataset: Path) -> list[Path]:
    """Those that have frames."""
    runs = [file.parent for file in sorted(dataset.glob(f"[!.]*/{MANIFEST}"))]
    if not (runs := [run for run in runs if frame_files(run)]):
        raise InputError(f"{dataset}: no runs here; make them with `lbf dataset BAG --out DIR`")
    return runs


def frame_files(run: Path) -> list[Path]:
    return sorted(run.glob("[!.]*/[!.]*.png"))


def read_run(run: Path) -> Iterator[tuple[Array, str]]:
    """Depth as on `depth/image`, and its label."""
    read_yaml(run / MANIFEST, Manifest)
    for file in frame_files(run):
        pixels = cv2.imread(str(file), cv2.IMREAD_UNCHANGED)
        if pixels is None or pixels.dtype != np.uint16 or pixels.ndim != 2:
            raise InputError(f"{file}: not a 16-bit depth image; remove it")
        codes = [pixels == code for code in (UNKNOWN, TOO_NEAR, TOO_FAR)]
        depth = np.select(codes, [np.nan, -np.inf, np.inf], pixels / 1000)
        yield depth.astype(np.float32), file.parent.name
