"""The keyframe editor."""
