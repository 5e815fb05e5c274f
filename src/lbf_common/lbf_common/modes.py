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
