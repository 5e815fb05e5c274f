"""Chooses the next skill and brings the robot to where it starts."""
