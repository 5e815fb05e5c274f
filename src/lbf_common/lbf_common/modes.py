"""What the driver says on `driver/mode`."""

from enum import Enum


class Mode(str, Enum):
    LIMP = "limp"
    ON = "on"
    STOPPING = "stopping"  # still following the policy, which is to come to rest
    HOLDING = "holding"  # with no policy, following its last forecast to the end
    LOWERING = "lowering"
    SOFTENING = "softening"


FOLLOWING = (Mode.ON, Mode.STOPPING)  # it takes the policy's commands
PASSING_SECONDS = 0.3  # the longest fault that is ridden through, by default
STOPPING_SECONDS = 30  # for a skill to end
SHUTDOWN_SECONDS = 45  # and for the robot to be lowered too; docker/compose.yaml must wait longer
