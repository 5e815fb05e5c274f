# What one depth image changed in the map, whose cells are 2 cm square.

std_msgs/Header header  # stamp: when the image was captured; frame: odom
string fault            # why the image could not be used; empty if it could
float32 ground          # m: the height in the map of what the robot stands on

# One value in each for every cell that the image showed.
int32[] x               # the cell's middle is at (x + 0.5) * 0.02 m
int32[] y
float32[] floor         # m: the top of the lowest solid; NaN if that has not been seen
float32[] ceiling       # m: the underside of the next solid; +Inf if none has been seen
float32[] face          # how much of the lowest solid was seen, in cells: most where it has a side
float32[] range         # m from the cameras
