"""Keyframes to a motion that physics can follow."""
