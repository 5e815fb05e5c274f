# What the classifier makes of one depth image.

std_msgs/Header header  # stamp: when the image was captured
string[] skills
float32[] scores        # probabilities, one per skill; empty if the image was unusable
float32 nearest         # m; robust extremes of the depth image, which confirm a fall
float32 farthest        # m; both are NaN if the image was unusable
