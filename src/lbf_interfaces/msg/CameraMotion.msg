# How the left camera moved between two frames, by the images alone. Every frame gets one.

std_msgs/Header header         # stamp: the later capture; frame: camera_left_optical
builtin_interfaces/Time since  # the earlier capture
geometry_msgs/Pose pose        # the optical frame now, in the optical frame as it was then
float64[9] covariance          # m², of the position, row by row
bool found                     # false if the images do not tell; the rest then means nothing
