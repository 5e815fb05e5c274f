"""The web page for a live run, a replay and the robot, made from topics alone."""
