"""What a skill is: catalogue, poses, file formats, observation and action."""
