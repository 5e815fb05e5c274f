# The policy node's report on one tick.

uint8 IDLE=0
uint8 RUNNING=1
uint8 SUCCEEDED=2
uint8 FAILED=3

std_msgs/Header header        # stamp: the joint state that this answers; frame: odom
string skill                  # the skill in control; empty while the joints only hold
float32 progress              # 0 to 1 through a one-shot skill or a gait cycle
builtin_interfaces/Time goal  # `start` of the latest goal to take effect or be refused
uint8 status                  # of that goal

string pose                   # the recognised pose; empty if none fits
bool still                    # the gait has stopped and the torso is at rest
float32 tilt_error            # rad between gravity as measured and as the skill expects it
geometry_msgs/Pose torso      # as on odom; z is the height above the floor where odom began
float64[2] neck               # rad: measured yaw and pitch
float32 rise                  # m from the lower foot up to the lower hand
bool held                     # the driver is not taking commands, or wants the robot at rest
bool stepping                 # a gait is lifting its limbs
bool room_ahead               # the floor is known to be clear for getting down onto all fours
float32 height                # m from the robot's lowest point up to the torso
