"""How the cameras are set."""

from dataclasses import dataclass

from lbf_common.settings import setting

LONGEST_EXPOSURE = 33.0  # ms: a frame, at 30 Hz


@dataclass(frozen=True)
class Shutter:
    """A parameter of the camera node, and a flag of the commands that open the cameras."""

    # ToddlerBot's own figure. Left to themselves, cameras expose for long enough to blur a step.
    exposure_ms: float = setting(
        3.0,
        "the left camera's exposure, which the right one follows; 0: each chooses its own",
        (0, LONGEST_EXPOSURE),
    )
