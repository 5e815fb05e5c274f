# A straight, level edge across the robot's path.

uint8 NEAR=0      # where an obstacle begins
uint8 FAR=1       # where it ends; unless overhead, the brink of a drop
uint8 side

float64 x         # m; the middle of the edge, or the point ahead of the robot if width is NaN
float64 y
float64 heading   # rad; the direction that crosses the edge squarely; NaN if not measured
float64 width     # m between its ends (a chair: between the legs); NaN unless both were seen
float64 height    # m: of the top, the underside if overhead, or a drop; NaN if not seen
bool overhead     # there is room underneath
