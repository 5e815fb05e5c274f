"""What the driver says on `driver/mode`."""

from enum import Enum


class Mode(str, Enum):
    LIMP = "limp"
    ON = "on"
    STOPPING = "stopping"  # still following the policy, which is to come to rest
    LOWERING = "lowering"
    HOLDING = "holding"
    SOFTENING = "softening"


FOLLOWING = (Mode.ON, Mode.STOPPING)  # it takes the policy's commands
STOPPING_SECONDS = 30  # for a skill to end; robot.launch.py and compose.yaml must wait longer
