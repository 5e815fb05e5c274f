# What geometry finds in one depth image.

std_msgs/Header header  # stamp: when the image was captured; frame: odom
Edge[] edges            # nearest first
float64 free            # m of path ahead of the torso that the robot fits through as it is;
                        # +Inf if nothing is in the way; NaN if the cameras look elsewhere
