# The planner's answer to one tick; sent again when it has taken in a depth image.

std_msgs/Header header         # stamp: the tick that this answers
builtin_interfaces/Time frame  # capture time of the latest depth image taken in

bool autonomous
bool has_goal
string state                   # travel, approach, execute, cross, recover, arrived, halted or paused
string skill
string reason                  # for the last switch
string halted                  # why the robot is being held still; empty if it is not
string[] skills
float32[] scores               # smoothed, one per skill
string proposal                # while not autonomous: the skill that it would choose, if any
bool in_place                  # that skill may start from here; if not, `reason` says why
float32 free                   # m ahead of the torso that it has seen to be free
string[] fitting               # while not autonomous: the one-shot skills that the ground here fits
float64[] obstacle             # as measured for those; see ExecuteSkill

# What the policy follows from the next tick while `autonomous`. The same values go out on
# cmd_vel and gaze, but a Twist has no stamp, so it cannot be tied to a tick.
geometry_msgs/Twist velocity
float64[2] gaze                # rad: neck yaw and pitch
builtin_interfaces/Time goal   # `start` of the latest goal sent
