"""Fisheye rectification and stereo matching."""
