"""For the person beside the robot: a gamepad, and a recorder."""
