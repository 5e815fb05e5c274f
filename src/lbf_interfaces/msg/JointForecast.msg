# The targets that the policy expects to send next. The driver follows them while commands are
# late or readings are missing. A gait's ends with all its limbs down.

std_msgs/Header header  # stamp: the joint state that the latest command answered
float32[] positions     # rad; 30 for each later tick, in the order of the policy's joint_commands
