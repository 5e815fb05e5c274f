"""For the person beside the robot: a gamepad, recordings and TF."""
