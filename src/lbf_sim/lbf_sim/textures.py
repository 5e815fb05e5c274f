"""What the floor, the walls and the obstacles look like to the cameras: seamless RGB tiles."""

import colorsys
from collections.abc import Callable

import numpy as np

from lbf_common.arrays import Array

TEXELS = 512  # along a side
BOARDS, TILES = 8, 4  # across a texture, which covers about a metre of floor
JOINT = 2  # texels between boards or tiles
FAINT = 0.004  # the contrast of paint: under one grey level, and so under the cameras' noise

Texture = Callable[[np.random.Generator], Array]


def mottled(rng: np.random.Generator) -> Array:
    """Detail at every scale, between carpet and cork."""
    pattern = _noise(rng, grain=rng.uniform(0.6, 1.6))
    return _tinted(rng.uniform(0.55, 0.75) * (1 + rng.uniform(0.13, 0.25) * pattern), rng)


def wood(rng: np.random.Generator) -> Array:
    """Boards whose grain runs along them, and so gives stereo little in that direction."""
    grain = np.sin(3 * _noise(rng, grain=0.2)) / 2 + _noise(rng, grain=0.25) / 2
    boards = np.split(1 + rng.uniform(0.06, 0.12) * grain, BOARDS)
    for board in boards:
        board *= rng.uniform(0.88, 1.12)
        board[:JOINT] = board[:, rng.integers(TEXELS)] = 0.55
        board[:] = np.roll(board, rng.integers(TEXELS), axis=1)
    return _tinted(rng.uniform(0.6, 0.8) * np.vstack(boards), rng, (0.06, 0.11), (0.35, 0.55))


def tiles(rng: np.random.Generator) -> Array:
    """Plain squares with dark grout, all much alike."""
    side = TEXELS // TILES
    shade = np.kron(rng.uniform(0.98, 1.02, (TILES, TILES)), np.ones((side, side)))
    grout = np.arange(TEXELS) % side < JOINT
    shade[grout] = shade[:, grout] = rng.uniform(0.5, 0.7)
    return _tinted(rng.uniform(0.6, 0.85) * shade * (1 + FAINT * _noise(rng)), rng)


def paint(rng: np.random.Generator) -> Array:
    return _tinted(rng.uniform(0.55, 0.85) * (1 + FAINT * _noise(rng)), rng)


# By the condition `surfaces`: the floor's texture, and that of walls and obstacles.
TEXTURES: dict[str, tuple[Texture, Texture]] = {
    "mottled": (mottled, mottled),
    "wood": (wood, wood),
    "tiles": (tiles, mottled),
    "painted": (mottled, paint),
    "plain": (paint, paint),
}


def _noise(rng: np.random.Generator, grain: float = 1.0) -> Array:
    """With a standard deviation of 1. A `grain` under 1 draws it out along the rows."""
    frequency = np.hypot(np.fft.fftfreq(TEXELS)[:, None] * grain, np.fft.rfftfreq(TEXELS) / grain)
    amplitude = (frequency + 0.01) ** -rng.uniform(1.0, 1.3)
    pattern = np.fft.irfft2(amplitude * np.exp(2j * np.pi * rng.random(frequency.shape)))
    return np.asarray(pattern / pattern.std())


def _tinted(
    shade: Array,
    rng: np.random.Generator,
    hue: tuple[float, float] = (0.0, 1.0),
    saturation: tuple[float, float] = (0.05, 0.35),
) -> Array:
    tint = colorsys.hsv_to_rgb(rng.uniform(*hue), rng.uniform(*saturation), 255.0)
    return np.asarray(shade.clip(0, 1)[..., None] * tint, dtype=np.uint8)
