"""The fisheye pair: capture and calibration."""
